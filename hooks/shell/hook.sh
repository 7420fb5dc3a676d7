# shellcheck shell=bash
# Sourced by bash and zsh, with afid's prefix and the folder of the compiler shims as arguments.
# It defines no function, alias or trap: shims/shell/shell.h tells why.

if [ -n "${ZSH_VERSION-}" ]; then
    module_path+=("$1/libexec/afid")
    zmodload -s libafid_shell
    eval 'module_path[-1]=()'
else
    enable -f "$1/libexec/afid/libafid_shell.so" afid_hook 2>/dev/null && enable -n afid_hook
fi

case :$PATH: in
*:"$2":*) ;;
*) export PATH="$2:$PATH" ;;
esac

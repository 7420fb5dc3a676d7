# shellcheck shell=bash
# Completion for bash. `afid --complete` knows the candidates.

_afid() {
    local line typed=${COMP_WORDS[COMP_CWORD]} own=()
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
        :files) compopt -o default 2>/dev/null ;;
        :command\ *)
            if ((${line#* } == COMP_CWORD)); then
                # All the programs in PATH would bury afid's own commands.
                if ((${#own[@]} == 0)); then
                    compopt -o filenames 2>/dev/null
                    mapfile -t COMPREPLY < <(compgen -c -- "$typed")
                fi
            elif declare -F _command_offset >/dev/null; then
                _command_offset "${line#* }"
            else
                compopt -o default 2>/dev/null
            fi
            ;;
        *) own+=("${line%%$'\t'*}") ;;
        esac
    done < <(command afid --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    COMPREPLY+=("${own[@]}")
}

complete -F _afid afid

/* Wraps syscall() and prctl(), to see the program install a seccomp filter (own_filter.h). Other
 * system calls go on to library_syscall. */
#include "interpose.h"
#include "library.h"
#include "monitor.h"
#include "own_filter.h"

#include <dlfcn.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define TAKE_ARGUMENTS(arguments, first)                                                           \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    for (size_t i = 0; i < sizeof(arguments) / sizeof *(arguments); i++)                           \
        (arguments)[i] = va_arg(rest, long);                                                       \
    va_end(rest)

/* Leaves out the calls that are sure to fail, by which libseccomp probes the kernel's features. */
static bool may_install_filter(long number, const long *argument) {
    if (number == SYS_prctl)
        return (int)argument[0] == PR_SET_SECCOMP;
    return number == SYS_seccomp &&
           ((unsigned)argument[0] == SECCOMP_SET_MODE_STRICT
                ? (unsigned)argument[1] == 0
                : (unsigned)argument[0] == SECCOMP_SET_MODE_FILTER && argument[2] != 0);
}

static long install_filter(long number, const long *argument) {
    unsigned long flags = number == SYS_seccomp ? (unsigned)argument[1] : 0;
    monitor_ensure_started();
    own_filter_begin(flags & SECCOMP_FILTER_FLAG_TSYNC);
    long result = real_syscall(number, argument);
    /* Any other positive result names a thread for which TSYNC has failed. */
    own_filter_end(flags & SECCOMP_FILTER_FLAG_NEW_LISTENER ? result >= 0 : result == 0);
    return result;
}

REPLACE(long, syscall, (long number, ...)) {
    long arguments[6];
    TAKE_ARGUMENTS(arguments, number);
    return may_install_filter(number, arguments) ? install_filter(number, arguments)
                                                 : library_syscall(number, arguments);
}

/* A filter needs no_new_privs. If the filter is installed by an inline system call, setting that is
 * the last step that a wrapper sees. */
WRAP(int, prctl, (int option, ...)) {
    long argument[4];
    TAKE_ARGUMENTS(argument, option);
    bool is_inline = option == PR_SET_NO_NEW_PRIVS && !own_filter_is_installed() &&
                     inline_filter_is_in_module_of(__builtin_return_address(0));
    if (option == PR_SET_SECCOMP || is_inline) {
        monitor_ensure_started();
        own_filter_begin(is_inline);
    }
    int result = REAL(prctl)(option, argument[0], argument[1], argument[2], argument[3]);
    if (option == PR_SET_SECCOMP || is_inline)
        own_filter_end(result == 0);
    return result;
}

/* Foreign-function interfaces such as ctypes take prctl and syscall straight from libc, so they are
 * given the wrappers instead. Any other look-up must end in a tail call, because dlsym knows its
 * caller by the return address. */
WRAP(void *, dlsym, (void *library, const char *name)) {
    bool is_prctl = strcmp(name, "prctl") == 0;
    if (library == RTLD_NEXT || library == RTLD_DEFAULT ||
        (!is_prctl && strcmp(name, "syscall") != 0))
        return REAL(dlsym)(library, name);
    void *found = REAL(dlsym)(library, name);
    if (found != find_libc_symbol(name))
        return found;
    return is_prctl ? (void *)wrap_prctl : (void *)wrap_syscall;
}

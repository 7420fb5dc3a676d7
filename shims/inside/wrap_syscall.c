#include "interpose.h"
#include "library.h"

#include <stdarg.h>

WRAP(long, syscall, (long number, ...)) {
    long arguments[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    return library_syscall(number, arguments);
}

long syscall_pass_on(long number, const long *argument) {
    return REAL(syscall)(number, argument[0], argument[1], argument[2], argument[3], argument[4],
                         argument[5]);
}

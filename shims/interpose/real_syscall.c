/* Calls the syscall() that this library stands in front of. */
#include "interpose.h"

long real_syscall(long number, const long *argument) {
    static void *known;
    long (*next)(long, ...) = interpose_next(&known, "syscall");
    return next(number, argument[0], argument[1], argument[2], argument[3], argument[4],
                argument[5]);
}

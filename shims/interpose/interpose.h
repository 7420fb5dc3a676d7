/* Defines a function that stands in front of the next definition of the same symbol.
 *
 *     WRAP(int, close, (int fd)) { return REAL(close)(fd); }
 *
 * The next definition is looked up at the first call, which is safe anywhere (find_symbol.h). */
#pragma once

#include "find_symbol.h"

#include <stddef.h>
#include <sys/types.h>

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */

/* Like WRAP, for a function that does not call the next definition. The asm label avoids a conflict
 * with libc's prototype. */
#define REPLACE(type, name, parameters)                                                            \
    EXPORTED type wrap_##name parameters __asm__(#name);                                           \
    type wrap_##name parameters

#define WRAP(type, name, parameters)                                                               \
    static void *next_##name;                                                                      \
    REPLACE(type, name, parameters)

/* `arguments` is a list in parentheses. */
#define CALL_REAL(name, arguments) REAL(name) arguments

/* NOLINTEND(bugprone-macro-parentheses) */

static inline void *interpose_next(void **known, const char *name) {
    if (!*known)
        *known = find_next_symbol(name);
    return *known;
}

#define REAL(name) ((typeof(&wrap_##name))interpose_next(&next_##name, #name))

/* real_syscall.c: calls the next syscall() with six arguments. */
long real_syscall(long number, const long *argument);

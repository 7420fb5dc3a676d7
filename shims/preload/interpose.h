/* Defines a function that stands in front of the next definition of the same symbol.
 *
 *     WRAP(int, close, (int fd)) { return REAL(close)(fd); }
 *
 * All next definitions are looked up at once, at start-up or on the first call, because dlsym
 * takes a lock and must not run later in a signal handler or beside another thread's dlopen. */
#pragma once

#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
    const char *name;
    const char *version; /* to ask for by name, where dlsym may give an obsolete one */
    void **next;
} Interposed;

void interpose_resolve(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */

/* For a function that needs no next definition. The label keeps libc's prototypes out of the way.
 */
#define REPLACE(type, name, parameters)                                                            \
    EXPORTED type wrap_##name parameters __asm__(#name);                                           \
    type wrap_##name parameters

#define WRAP_VERSION(type, name, version, parameters)                                              \
    static type(*next_##name) parameters;                                                          \
    __attribute__((used, section("afid_interposed"),                                               \
                   aligned(8))) static Interposed interposed_##name = {#name, version,             \
                                                                       (void **)&next_##name};     \
    REPLACE(type, name, parameters)

/* `arguments` is a list in parentheses. */
#define CALL_REAL(name, arguments) REAL(name) arguments

/* NOLINTEND(bugprone-macro-parentheses) */

#define WRAP(type, name, parameters) WRAP_VERSION(type, name, NULL, parameters)

#define REAL(name) (next_##name ? next_##name : (interpose_resolve(), next_##name))

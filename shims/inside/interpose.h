/* Defines a function that stands in front of the next definition of the same symbol.
 *
 *     WRAP(int, close, (int fd)) { return REAL(close)(fd); }
 *
 * All next definitions are looked up at start-up, because dlsym takes a lock and must not run later
 * in a signal handler or beside another thread's dlopen. A call before that looks up only its own:
 * it may come from an allocator, and a look-up that fails allocates. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
    const char *name;
    const char *version; /* to ask for by name, where dlsym may give an obsolete one */
    void **next;
} Interposed;

void interpose_resolve(void);
void interpose_resolve_one(const Interposed *entry);

/* Of the calls on condition variables. */
#if defined(__x86_64__)
#define CONDITION_VERSION "GLIBC_2.3.2"
#else
#define CONDITION_VERSION NULL
#endif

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

#define REAL(name)                                                                                 \
    (next_##name ? next_##name : (interpose_resolve_one(&interposed_##name), next_##name))

/* libafid-throw.so tells afid-init of each C++ exception that is thrown, so that it can take the
 * stack before a test framework catches it (shims/sandbox/caught.c). The signal is one that is
 * ignored by default, so it does no harm to a child that afid-init does not trace. */
#include "base/sandbox_paths.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* std::type_info, as the Itanium C++ ABI lays it out. */
typedef struct {
    const void *virtual_table;
    char *mangled_name;
} TypeInfo;

typedef void Throw(void *exception, const TypeInfo *type, void (*destructor)(void *));

__attribute__((visibility("default"))) Throw announce_throw __asm__("__cxa_throw");

void announce_throw(void *exception, const TypeInfo *type, void (*destructor)(void *)) {
    pthread_sigqueue(pthread_self(), SANDBOX_THROW_SIGNAL,
                     (union sigval){.sival_ptr = type->mangled_name});
    Throw *real = (Throw *)dlsym(RTLD_NEXT, "__cxa_throw");
    if (real)
        real(exception, type, destructor);
    abort();
}

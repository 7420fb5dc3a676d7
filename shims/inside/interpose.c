#include "interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>

/* The linker marks both ends of the section. */
extern Interposed first_interposed[] __asm__("__start_afid_interposed");
extern Interposed end_of_interposed[] __asm__("__stop_afid_interposed");

static bool lie_together(const void *first, const void *second) {
    Dl_info a;
    Dl_info b;
    return dladdr(first, &a) && dladdr(second, &b) && a.dli_fbase == b.dli_fbase;
}

void interpose_resolve_one(const Interposed *entry) {
    int saved_errno = errno;
    void *nearest = dlsym(RTLD_NEXT, entry->name);
    void *current = entry->version ? dlvsym(RTLD_NEXT, entry->name, entry->version) : nearest;
    if (!nearest || !current)
        dlerror(); /* the program must not find our error there */
    /* Asking for a version passes over a sanitizer, whose definitions have none. */
    *entry->next = nearest != current && lie_together(nearest, current) ? current : nearest;
    errno = saved_errno;
}

void interpose_resolve(void) {
    for (const Interposed *entry = first_interposed; entry != end_of_interposed; entry++)
        if (!*entry->next)
            interpose_resolve_one(entry);
}

#include "interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>

/* The linker marks both ends of the section. */
extern Interposed first_interposed[] __asm__("__start_afid_interposed");
extern Interposed end_of_interposed[] __asm__("__stop_afid_interposed");

void interpose_resolve(void) {
    int saved_errno = errno;
    bool missed = false;
    for (Interposed *entry = first_interposed; entry != end_of_interposed; entry++) {
        if (!*entry->next && entry->version) {
            *entry->next = dlvsym(RTLD_NEXT, entry->name, entry->version);
            missed |= !*entry->next;
        }
        if (!*entry->next)
            *entry->next = dlsym(RTLD_NEXT, entry->name);
        missed |= !*entry->next;
    }
    if (missed)
        dlerror(); /* the program must not find our error there */
    errno = saved_errno;
}

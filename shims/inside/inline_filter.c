/* Finds code that installs a seccomp filter with a `syscall` instruction of its own, which no
 * wrapper sees. */
#include "own_filter.h"

#include <link.h>
#include <string.h>
#include <sys/syscall.h>

#if defined(__x86_64__)

enum {
    MOVE_TO_EAX = 0xb8, /* followed by a number of 4 bytes */
    MAX_DISTANCE = 64,  /* in bytes, from that to the `syscall` */
};

static bool has_inline_call(const char *code, size_t size, unsigned number) {
    const char move[] = {(char)MOVE_TO_EAX, (char)number, (char)(number >> 8), 0, 0};
    const char *end = code + size;
    for (const char *at = code; (at = memmem(at, (size_t)(end - at), move, sizeof move)); at++)
        if (memmem(at, end - at < MAX_DISTANCE ? (size_t)(end - at) : MAX_DISTANCE, "\x0f\x05", 2))
            return true;
    return false;
}

/* 0 goes on to the next module; the others are 1 for no and 2 for yes. */
static int search_module(struct dl_phdr_info *module, size_t size, void *caller) {
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)caller - (module->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R) || offset >= segment->p_filesz)
            continue;
        const char *code = (const char *)caller - offset;
        return 1 + (has_inline_call(code, segment->p_filesz, SYS_seccomp) ||
                    has_inline_call(code, segment->p_filesz, SYS_prctl));
    }
    return 0;
}

bool inline_filter_is_in_module_of(void *caller) {
    return dl_iterate_phdr(search_module, caller) == 2;
}

#else

bool inline_filter_is_in_module_of(void *caller) {
    (void)caller;
    return false;
}

#endif

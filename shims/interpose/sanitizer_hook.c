#include "sanitizer_hook.h"

#include "base/sys.h"

#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)

enum {
    ALIGNMENT = 16
};

/* A return, and the assembler's padding up to the next function. */
static const unsigned char empty[ALIGNMENT] = {0xc3, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0,
                                               0,    0,    0,    0x0f, 0x1f, 0x44, 0, 0};

void hook_empty_function(void *function, const void *target) {
    if (!function || (uintptr_t)function % ALIGNMENT != 0 ||
        memcmp(function, empty, sizeof empty) != 0)
        return;
    const struct __attribute__((packed)) {
        unsigned char load_rax[2];
        const void *target;
        unsigned char jump_to_rax[2];
    } jump = {{0x48, 0xb8}, target, {0xff, 0xe0}};
    size_t size = getauxval(AT_PAGESZ);
    uintptr_t page = (uintptr_t)function & ~(size - 1);
    if (sys_call(SYS_mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        return;
    memcpy(function, &jump, sizeof jump);
    sys_call(SYS_mprotect, page, size, PROT_READ | PROT_EXEC);
}

#else

/* An empty function has no room for a jump here. */
void hook_empty_function(void *function, const void *target) {
    (void)function;
    (void)target;
}

#endif

/* Finds code that installs a seccomp filter with a `syscall` instruction of its own, which no
 * wrapper sees. It looks for the instructions that load the numbers of such a call. */
#include "own_filter.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if defined(__x86_64__)

enum {
    SYSCALL = 0x050f,   /* the instruction's 2 bytes */
    MOVE_TO_EAX = 0xb8, /* followed by a number of 4 bytes. The next 7 load other registers */
    MOVE_SIZE = 5,
    MAX_DISTANCE = 64,       /* in bytes, between the instructions of one call */
    MAX_PROGRAM = 256 << 10, /* bytes of code. Searching them adds 0.1 ms to each start */
};

typedef struct {
    const unsigned char *start;
    const unsigned char *end;
} Code;

static bool loads(const unsigned char *at, uint32_t number) {
    uint32_t value;
    __builtin_memcpy(&value, at + 1, sizeof value);
    return value == number && (*at & ~7) == MOVE_TO_EAX;
}

static bool has_load(Code code, uint32_t number) {
    for (const unsigned char *at = code.start; at + MOVE_SIZE <= code.end; at++)
        if (loads(at, number))
            return true;
    return false;
}

static bool has_syscall(Code code) {
    for (const unsigned char *at = code.start; at + 1 < code.end; at++)
        if ((at[0] | at[1] << 8) == SYSCALL)
            return true;
    return false;
}

static Code code_near(Code code, const unsigned char *at) {
    return (Code){at - code.start > MAX_DISTANCE ? at - MAX_DISTANCE : code.start,
                  code.end - at > MAX_DISTANCE ? at + MAX_DISTANCE : code.end};
}

static bool is_call(Code code, const unsigned char *at, uint32_t number) {
    return *at == MOVE_TO_EAX && loads(at, number) &&
           has_syscall((Code){at, code_near(code, at).end});
}

/* Two tests of the code around a load of prctl's number. The first takes any prctl that is made on
 * the spot. The second takes only one that prepares a filter, but its `syscall` instruction may be
 * far away, in a function that is given the numbers. */
typedef bool PrctlTest(Code code, const unsigned char *at);

static bool is_any_prctl(Code code, const unsigned char *at) {
    return is_call(code, at, SYS_prctl);
}

static bool is_prctl_for_filter(Code code, const unsigned char *at) {
    return has_load(code_near(code, at), PR_SET_NO_NEW_PRIVS) ||
           has_load(code_near(code, at), PR_SET_SECCOMP);
}

/* Whether the code seems to call seccomp, or to make a prctl that passes the test. */
static bool may_install_filter(Code code, PrctlTest *test) {
    for (const unsigned char *at = code.start; at + MOVE_SIZE <= code.end; at++) {
        if (at[1] != (SYS_prctl & 0xff) && at[1] != (SYS_seccomp & 0xff))
            continue;
        if (is_call(code, at, SYS_seccomp) || (loads(at, SYS_prctl) && test(code, at)))
            return has_syscall(code);
    }
    return false;
}

static Code code_of(const ElfW(Phdr) * segment, uintptr_t base) {
    const unsigned char *start = (const unsigned char *)(base + segment->p_vaddr);
    bool is_code =
        segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && (segment->p_flags & PF_X);
    return (Code){start, start + (is_code ? segment->p_filesz : 0)};
}

/* A callback of dl_iterate_phdr. Returns 0 for a module that does not hold `caller`. Otherwise
 * returns 2 if the module makes such a call, and 1 if not. */
static int search_module(struct dl_phdr_info *module, size_t size, void *caller) {
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        Code code = code_of(&module->dlpi_phdr[i], module->dlpi_addr);
        if ((uintptr_t)caller - (uintptr_t)code.start < (uintptr_t)(code.end - code.start))
            return 1 + may_install_filter(code, is_any_prctl);
    }
    return 0;
}

bool inline_filter_is_in_module_of(void *caller) {
    return dl_iterate_phdr(search_module, caller) == 2;
}

bool inline_filter_is_in_program(void) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    /* A program with an interpreter lists its table of segments first. */
    if (segments[0].p_type != PT_PHDR)
        return false;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        Code code = code_of(&segments[i], (uintptr_t)segments - segments[0].p_vaddr);
        if (code.end - code.start <= MAX_PROGRAM && may_install_filter(code, is_prctl_for_filter))
            return true;
    }
    return false;
}

#else

bool inline_filter_is_in_module_of(void *caller) {
    (void)caller;
    return false;
}

bool inline_filter_is_in_program(void) {
    return false;
}

#endif

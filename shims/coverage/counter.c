/* Counts coverage in the programs that `afid locate` rebuilds, into which it is linked. The
 * compiler calls it at the start of each basic block, and before each comparison.
 *
 * The counts are in a shared mapping of a file, so none is lost however the program ends. It needs
 * no libc, and each executable and library has its own copy and its own file. */
#include "analysis/locate/coverage_format.h"
#include "base/sys.h"

#include <sys/mman.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the toolchain's names */
#define OWN __attribute__((visibility("hidden")))
OWN extern const unsigned char __ehdr_start[];
OWN __attribute__((weak)) void __sanitizer_cov_trace_pc(void);

static CoverageCount *counts;

static void map_counts(void) {
    char path[COVERAGE_PATH_SIZE];
    coverage_path(__ehdr_start, path);
    long fd = sys_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    long address =
        sys_call(SYS_ftruncate, fd, COVERAGE_SIZE) < 0
            ? -1
            : sys_call(SYS_mmap, 0, COVERAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    sys_call(SYS_close, fd);
    if (address > 0)
        counts = (CoverageCount *)address;
}

/* Maps early, because a library's first block may run after the program has installed a seccomp
 * filter. */
__attribute__((constructor)) static void map_counts_early(void) {
    if (!counts)
        map_counts();
}

static CoverageCount *cell_of(const void *caller) {
    uintptr_t cell = ((uintptr_t)caller - (uintptr_t)__ehdr_start) / COVERAGE_SPACING;
    if (!counts)
        map_counts();
    return counts && cell < COVERAGE_CELLS ? &counts[cell] : NULL;
}

void __sanitizer_cov_trace_pc(void) {
    CoverageCount *cell = cell_of(__builtin_return_address(0));
    if (cell && *cell < COVERAGE_MAX_COUNT)
        ++*cell;
}

/* A sanitizer's runtime has the plain names too, so the linker is told to wrap them. */
#define HOOK(name, target)                                                                         \
    OWN __attribute__((weak, alias(#target))) __typeof__(target) __wrap___sanitizer_cov_trace_##name

#define COMPARER(bytes, Type)                                                                      \
    static void compare_##bytes(Type first, Type second) {                                         \
        Type edge = (Type)(first - second + 1);                                                    \
        CoverageCount *cell = edge < COVERAGE_EDGES ? cell_of(__builtin_return_address(0)) : NULL; \
        if (cell)                                                                                  \
            *cell |= (CoverageCount)(1U << edge);                                                  \
    }                                                                                              \
    HOOK(cmp##bytes, compare_##bytes);                                                             \
    HOOK(const_cmp##bytes, compare_##bytes)

COMPARER(1, uint8_t);
COMPARER(2, uint16_t);
COMPARER(4, uint32_t);
COMPARER(8, uint64_t);

static void ignore(void) {
}
HOOK(cmpf, ignore);
HOOK(cmpd, ignore);
HOOK(switch, ignore);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

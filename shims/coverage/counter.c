/* Linked into what `afid locate` rebuilds. The compiler calls it at the start of each basic block.
 *
 * The counts are in a shared mapping of a file, so none is lost however the program ends. It needs
 * no libc, and each executable and library has a copy and a file of its own. */
#include "coverage_format.h"
#include "sys.h"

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

void __sanitizer_cov_trace_pc(void) {
    uintptr_t cell =
        ((uintptr_t)__builtin_return_address(0) - (uintptr_t)__ehdr_start) / COVERAGE_SPACING;
    if (!counts)
        map_counts();
    if (counts && cell < COVERAGE_CELLS && counts[cell] < COVERAGE_MAX_COUNT)
        counts[cell]++;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The file in which a rebuilt executable or library counts how often each of its basic blocks ran.
 *
 * Each block starts with a call of the counter. The block's cell is the return address of that
 * call, as an offset from the ELF header, divided by COVERAGE_SPACING. The file is sparse.
 *
 * Each comparison of integers gets a cell in the same way. It has one bit for each of three edge
 * cases: the first operand was one less than the second, equal to it, or one more. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COVERAGE_COUNTER "__sanitizer_cov_trace_pc"
#define COVERAGE_COMPARERS "__wrap___sanitizer_cov_trace_" /* how their names start */
#define COVERAGE_PREFIX "/dev/shm/.afid-coverage-"

typedef uint8_t CoverageCount;

enum {
    COVERAGE_SPACING = 4, /* no call is shorter */
    COVERAGE_CELLS = 48 << 20,
    COVERAGE_SIZE = COVERAGE_CELLS * sizeof(CoverageCount),
    COVERAGE_MAX_COUNT = UINT8_MAX,
    COVERAGE_EDGES = 3,
    COVERAGE_HEAD = 1024, /* a module is identified by so many bytes, which hold its build ID */
    COVERAGE_DIGITS = 16,
    COVERAGE_PATH_SIZE = sizeof COVERAGE_PREFIX + COVERAGE_DIGITS,
};

static inline void coverage_path(const unsigned char *head, char path[COVERAGE_PATH_SIZE]) {
    uint64_t hash = 0;
    for (size_t i = 0; i < COVERAGE_HEAD; i++)
        hash = (hash ^ head[i]) * UINT64_C(0x100000001b3);
    size_t length = 0;
    for (; COVERAGE_PREFIX[length]; length++)
        path[length] = COVERAGE_PREFIX[length];
    for (int i = 0; i < COVERAGE_DIGITS; i++, hash >>= 4)
        path[length++] = (char)('a' + (hash & 0xf));
    path[length] = '\0';
}

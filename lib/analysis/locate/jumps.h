/* Decodes the targets of calls and conditional jumps, on x86-64 and AArch64. Nothing is
 * disassembled, so any bytes may look like a jump. */
#pragma once

#include <stdint.h>

enum {
#if defined(__x86_64__)
    CALL_SIZE = 5,
    CALL_ALIGNMENT = 1,
#else
    CALL_SIZE = 4,
    CALL_ALIGNMENT = 4,
#endif
};

/* Where a direct call at that address would lead, or 0. */
uint64_t call_target(const uint8_t *code, uint64_t address);

/* Where a conditional jump that ends at that address would lead, or 0. */
uint64_t branch_target(const uint8_t *end, uint64_t address);

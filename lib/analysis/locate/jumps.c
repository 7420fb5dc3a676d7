#include "analysis/locate/jumps.h"

#include <string.h>

#if defined(__x86_64__)
uint64_t call_target(const uint8_t *code, uint64_t address) {
    int32_t distance;
    memcpy(&distance, code + 1, sizeof distance);
    return code[0] == 0xe8 ? address + CALL_SIZE + (uint64_t)(int64_t)distance : 0;
}

uint64_t branch_target(const uint8_t *end, uint64_t address) {
    int32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    if (end[-6] == 0x0f && end[-5] >> 4 == 0x8)
        return address + (uint64_t)(int64_t)distance;
    return end[-2] >> 4 == 0x7 ? address + (uint64_t)(int64_t)(int8_t)end[-1] : 0;
}
#else
uint64_t call_target(const uint8_t *code, uint64_t address) {
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return word >> 26 == 0x25 ? address + (uint64_t)((int64_t)(int32_t)(word << 6) / 16) : 0;
}

uint64_t branch_target(const uint8_t *end, uint64_t address) {
    uint32_t word;
    memcpy(&word, end - sizeof word, sizeof word);
    int bits = word >> 24 == 0x54 || (word >> 25 & 0x3f) == 0x1a ? 19 /* b.cond, cbz */
               : (word >> 25 & 0x3f) == 0x1b                     ? 14 /* tbz */
                                                                 : 0;
    int64_t distance = bits ? (int32_t)(word >> 5 << (32 - bits)) / (1 << (30 - bits)) : 0;
    return bits ? address - sizeof word + (uint64_t)distance : 0;
}
#endif

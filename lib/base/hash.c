#include "base/hash.h"

static const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

static inline uint64_t add_word(uint64_t hash, const unsigned char *at) {
    uint64_t word;
    __builtin_memcpy(&word, at, 8);
    hash = (hash ^ word) * odd;
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t hash = (seed ^ length) * odd;
    for (; length >= 8; at += 8, length -= 8)
        hash = add_word(hash, at);
    for (; length > 0; at++, length--)
        hash = (hash ^ *at) * odd;
    return hash ^ (hash >> 32);
}

/* The four parts are independent, so the processor can work on them in parallel. */
uint64_t hash_long_bytes(const void *bytes, size_t length) {
    uint64_t parts[4] = {length};
    const unsigned char *at = bytes;
    for (; length >= sizeof parts; length -= sizeof parts)
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++, at += 8)
            parts[i] = add_word(parts[i], at);
    return hash_bytes(hash_bytes(0, parts, sizeof parts), at, length);
}

static uint64_t scramble(uint64_t value) {
    for (int round = 0; round < 3; round++) {
        value = (value + 1) * odd;
        value ^= value >> 32;
    }
    return value;
}

uint64_t hash_mix(uint64_t first, uint64_t second) {
    return scramble(scramble(first) ^ second);
}

/* Fast hashes that are not cryptographic. Safe in a signal handler. Their values are stored, in
 * cases and in the names of files, so the algorithms must not change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length);

/* A different hash, which is faster on long inputs such as whole files. */
uint64_t hash_long_bytes(const void *bytes, size_t length);

/* Hashes two numbers. Each bit of the result depends on every bit of both. */
uint64_t hash_mix(uint64_t first, uint64_t second);

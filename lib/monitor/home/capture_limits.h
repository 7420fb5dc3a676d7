/* The two settings that the monitor needs while a command runs.
 *
 * The wrapper cannot afford to load a key-file parser, so the recorder leaves it the values in a
 * small file, marked with the version of the settings file that they came from. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t max_size;
    int64_t max_input;
} CaptureLimits;

#define CAPTURE_DEFAULT_MAX_SIZE (INT64_C(256) << 20)
#define CAPTURE_DEFAULT_MAX_INPUT (INT64_C(16) << 20)

/* Returns false, with the defaults in `limits`, if the settings file has changed since the limits
 * were saved. */
bool capture_limits_load(int home, CaptureLimits *limits);
void capture_limits_save(int home, const CaptureLimits *limits);

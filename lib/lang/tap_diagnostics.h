/* Finds the place and the message of a failed test in TAP's diagnostics: a block of YAML, or lines
 * that start with #. */
#pragma once

#include "model/failure.h"

/* Test::More and libtap write their diagnostics to stderr. Each starts with "Failed test". */
typedef struct TapErrors TapErrors;
TapErrors *tap_errors_read(const char *errors);
void tap_errors_free(TapErrors *errors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TapErrors, tap_errors_free)

/* `diagnostics` are those on stdout. Call it for the failed tests in their order, because those
 * with one description take their parts of `errors` in turn. */
void tap_describe_failure(Failure *failure, const char *diagnostics, TapErrors *errors,
                          const char *description);

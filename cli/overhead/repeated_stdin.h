/* Gives each of many runs the same stdin.
 *
 * A file is rewound. A pipe stays a pipe: each run gets a new one, which is filled first with what
 * earlier runs have taken from ours, and then with more. So a stream that never ends, or stays
 * empty, blocks only a command that it would block anyway. A terminal becomes /dev/null. */
#pragma once

#include "util/util.h"

#include <poll.h>

typedef struct RepeatedStdin RepeatedStdin;

/* Keeps what came through a pipe in a file below `folder`. */
RepeatedStdin *repeated_stdin_new(int folder, GError **error);
void repeated_stdin_free(RepeatedStdin *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RepeatedStdin, repeated_stdin_free)

/* Starts over. Returns the next run's stdin, which the caller must not close, or -1. */
int repeated_stdin_rewind(RepeatedStdin *input, GError **error);

/* During the run: what to wait for before repeated_stdin_advance. The descriptor may be -1. */
struct pollfd repeated_stdin_pollfd(const RepeatedStdin *input);
bool repeated_stdin_advance(RepeatedStdin *input, GError **error);

/* Gives each of many runs the same stdin.
 *
 * A file is rewound. A pipe stays a pipe: each run gets a new one, which is filled first with what
 * earlier runs have taken from ours, and then with more. So a stream that never ends, or never
 * speaks, holds up no command that it would not hold up anyway. A terminal becomes /dev/null. */
#pragma once

#include "util/util.h"

#include <poll.h>

typedef struct Feed Feed;

/* Keeps what came through a pipe in a file below `folder`. */
Feed *feed_new(int folder, GError **error);
void feed_free(Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feed, feed_free)

/* Starts over. Returns the next run's stdin, which stays the feed's, or -1. */
int feed_rewind(Feed *feed, GError **error);

/* During the run: what to wait for before feed_advance. The descriptor may be -1. */
struct pollfd feed_awaits(const Feed *feed);
bool feed_advance(Feed *feed, GError **error);

/* Chooses the cases to replay next, and runs each replay as a job. The queue is in the store, so it
 * survives the daemon. Each case goes through its builds in order. */
#pragma once

#include "worker.h"

typedef struct {
    Worker *worker;
    GPtrArray *running;
} Replays;

void replays_init(Replays *replays, Worker *worker);

/* Starts as many as there is room for, unless they would slow down the developer's command. */
void replays_start(Replays *replays, GError **error);

/* Ends all replays at once. Their cases stay in the queue. */
void replays_stop(Replays *replays);

/* Whether some case is due to be confirmed, or to be replayed on a build. */
bool replays_are_due(const Replays *replays, GError **error);
/* The same, or some replay that met its time bound is to be retried with a longer one. */
bool replays_or_retries_are_due(const Replays *replays, GError **error);

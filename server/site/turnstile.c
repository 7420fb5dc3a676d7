#include "turnstile.h"

#include "util/util.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

struct Turnstile {
    GMutex lock;
    unsigned places; /* that are free */
    GQueue waiting;  /* of sem_t, each on its thread's stack */
};

Turnstile *turnstile_new(unsigned places) {
    Turnstile *turnstile = g_new0(Turnstile, 1);
    g_mutex_init(&turnstile->lock);
    turnstile->places = places;
    return turnstile;
}

void turnstile_free(Turnstile *turnstile) {
    g_mutex_clear(&turnstile->lock);
    g_free(turnstile);
}

void turnstile_enter(Turnstile *turnstile) {
    sem_t turn;
    g_mutex_lock(&turnstile->lock);
    sem_init(&turn, 0, turnstile->places > 0);
    if (turnstile->places > 0)
        turnstile->places--;
    else
        g_queue_push_tail(&turnstile->waiting, &turn);
    g_mutex_unlock(&turnstile->lock);
    TEMP_FAILURE_RETRY(sem_wait(&turn));
    sem_destroy(&turn);
}

void turnstile_leave(Turnstile *turnstile) {
    g_mutex_lock(&turnstile->lock);
    sem_t *next = g_queue_pop_head(&turnstile->waiting);
    turnstile->places += !next;
    g_mutex_unlock(&turnstile->lock);
    if (next)
        sem_post(next);
}

#include "site/fair_semaphore.h"

#include "util/util.h"

#include <semaphore.h>

struct FairSemaphore {
    GMutex lock;
    unsigned places; /* that are free */
    GQueue waiting;  /* of sem_t, each on its thread's stack */
};

FairSemaphore *fair_semaphore_new(unsigned places) {
    FairSemaphore *semaphore = g_new0(FairSemaphore, 1);
    g_mutex_init(&semaphore->lock);
    semaphore->places = places;
    return semaphore;
}

void fair_semaphore_free(FairSemaphore *semaphore) {
    g_mutex_clear(&semaphore->lock);
    g_free(semaphore);
}

void fair_semaphore_acquire(FairSemaphore *semaphore) {
    sem_t turn;
    g_mutex_lock(&semaphore->lock);
    sem_init(&turn, 0, semaphore->places > 0);
    if (semaphore->places > 0)
        semaphore->places--;
    else
        g_queue_push_tail(&semaphore->waiting, &turn);
    g_mutex_unlock(&semaphore->lock);
    TEMP_FAILURE_RETRY(sem_wait(&turn));
    sem_destroy(&turn);
}

void fair_semaphore_release(FairSemaphore *semaphore) {
    g_mutex_lock(&semaphore->lock);
    sem_t *next = g_queue_pop_head(&semaphore->waiting);
    semaphore->places += !next;
    g_mutex_unlock(&semaphore->lock);
    if (next)
        sem_post(next);
}

/* The calls that make threads, and take and release locks. */
#include "disturb.h"
#include "interpose.h"
#include "wrap_values.h"

static void greet_thread(void) {
    disturb(POINT_STARTED);
}

static ThreadStart prepare(void *(*routine)(void *), void *argument) {
    disturb_note_thread();
    random_reach_into_v8();
    return lane_prepare((ThreadStart){routine, argument}, greet_thread);
}

WRAP(int, pthread_create,
     (void *thread, const void *attributes, void *(*routine)(void *), void *argument)) {
    ThreadStart start = prepare(routine, argument);
    /* A sanitizer notes the stack of this call, which shows no frame of ours after a jump. */
    if (!disturb_is_active())
        return REAL(pthread_create)(thread, attributes, start.routine, start.argument);
    int result = REAL(pthread_create)(thread, attributes, start.routine, start.argument);
    disturb(POINT_CREATED);
    return result;
}

WRAP(int, thrd_create, (void *thread, void *(*routine)(void *), void *argument)) {
    ThreadStart start = prepare(routine, argument);
    int result = REAL(thrd_create)(thread, start.routine, start.argument);
    disturb(POINT_CREATED);
    return result;
}

#define WRAP_BETWEEN(name, before, after)                                                          \
    WRAP(int, name, (void *object)) {                                                              \
        if (!disturb_is_active())                                                                  \
            return REAL(name)(object);                                                             \
        disturb(before);                                                                           \
        int result = REAL(name)(object);                                                           \
        disturb(after);                                                                            \
        return result;                                                                             \
    }

#define WRAP_ACQUIRE(name) WRAP_BETWEEN(name, POINT_ACQUIRING, POINT_ACQUIRED)
#define WRAP_RELEASE(name) WRAP_BETWEEN(name, POINT_RELEASING, POINT_RELEASED)

WRAP_ACQUIRE(pthread_mutex_lock)
WRAP_ACQUIRE(pthread_mutex_trylock)
WRAP_ACQUIRE(pthread_rwlock_rdlock)
WRAP_ACQUIRE(pthread_rwlock_wrlock)
WRAP_ACQUIRE(pthread_spin_lock)
WRAP_ACQUIRE(pthread_barrier_wait)
WRAP_ACQUIRE(sem_wait)
WRAP_ACQUIRE(mtx_lock)

WRAP_RELEASE(pthread_mutex_unlock)
WRAP_RELEASE(pthread_rwlock_unlock)
WRAP_RELEASE(pthread_spin_unlock)
WRAP_RELEASE(pthread_cond_signal)
WRAP_RELEASE(pthread_cond_broadcast)
WRAP_RELEASE(sem_post)
WRAP_RELEASE(mtx_unlock)
WRAP_RELEASE(cnd_signal)
WRAP_RELEASE(cnd_broadcast)

#define WRAP_CONDITION_WAIT(name)                                                                  \
    WRAP(int, name, (void *condition, void *mutex)) {                                              \
        if (!disturb_is_active())                                                                  \
            return REAL(name)(condition, mutex);                                                   \
        disturb(POINT_ACQUIRING);                                                                  \
        int result = REAL(name)(condition, mutex);                                                 \
        disturb(POINT_ACQUIRED);                                                                   \
        return result;                                                                             \
    }

WRAP_CONDITION_WAIT(pthread_cond_wait)
WRAP_CONDITION_WAIT(cnd_wait)

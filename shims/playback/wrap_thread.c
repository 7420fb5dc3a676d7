/* Wraps the calls that make threads and that take and release locks, to delay them (delays.h). */
#include "delays.h"
#include "interpose.h"
#include "monitor.h"
#include "wrap_values.h"

static void delay_new_thread(void) {
    delay_at(POINT_STARTED);
}

static ThreadStart prepare(void *(*routine)(void *), void *argument) {
    monitor_ensure_started();
    delays_note_thread();
    random_hook_v8();
    return thread_label_prepare((ThreadStart){routine, argument}, delay_new_thread);
}

WRAP(int, pthread_create,
     (void *thread, const void *attributes, void *(*routine)(void *), void *argument)) {
    ThreadStart start = prepare(routine, argument);
    /* A sanitizer records the stack of this call. A tail call keeps this library's frame out of
     * it. */
    if (!delays_are_active())
        return REAL(pthread_create)(thread, attributes, start.routine, start.argument);
    int result = REAL(pthread_create)(thread, attributes, start.routine, start.argument);
    delay_at(POINT_CREATED);
    return result;
}

WRAP(int, thrd_create, (void *thread, void *(*routine)(void *), void *argument)) {
    ThreadStart start = prepare(routine, argument);
    int result = REAL(thrd_create)(thread, start.routine, start.argument);
    delay_at(POINT_CREATED);
    return result;
}

#define WRAP_BETWEEN(name, parameters, arguments, before, after)                                   \
    WRAP(int, name, parameters) {                                                                  \
        if (!delays_are_active())                                                                  \
            return CALL_REAL(name, arguments);                                                     \
        delay_at(before);                                                                          \
        int result = CALL_REAL(name, arguments);                                                   \
        delay_at(after);                                                                           \
        return result;                                                                             \
    }

#define WRAP_ACQUIRE(name)                                                                         \
    WRAP_BETWEEN(name, (void *object), (object), POINT_ACQUIRING, POINT_ACQUIRED)
#define WRAP_RELEASE(name)                                                                         \
    WRAP_BETWEEN(name, (void *object), (object), POINT_RELEASING, POINT_RELEASED)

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

WRAP_BETWEEN(pthread_cond_wait, (void *condition, void *mutex), (condition, mutex), POINT_ACQUIRING,
             POINT_ACQUIRED)
WRAP_BETWEEN(cnd_wait, (void *condition, void *mutex), (condition, mutex), POINT_ACQUIRING,
             POINT_ACQUIRED)

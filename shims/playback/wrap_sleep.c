/* Wraps the calls that wait for a length of time or until a deadline. The kernel knows only the
 * real time, so deadlines are moved to it. The time waited is added to the program's clocks. */
#include "base/stamp.h"
#include "clocks.h"
#include "delays.h"
#include "interpose.h"
#include "monitor.h"

#include <errno.h>
#include <sys/time.h>
#include <threads.h>

static Deadline move_deadline(clockid_t clock, const struct timespec *given) {
    monitor_ensure_started();
    return clocks_deadline(clock, given);
}

#define WRAP_SLEEP(type, name, parameters, arguments, length)                                      \
    WRAP(type, name, parameters) {                                                                 \
        type result = CALL_REAL(name, arguments);                                                  \
        if (result == 0)                                                                           \
            clocks_note_sleep(length);                                                             \
        return result;                                                                             \
    }

static int64_t length_of(const struct timespec *length) {
    return length ? timespec_to_ns(*length) : 0;
}

WRAP_SLEEP(unsigned, sleep, (unsigned seconds), (seconds), (seconds * NS_PER_S))
WRAP_SLEEP(int, usleep, (unsigned length), (length), ((int64_t)length * NS_PER_US))
WRAP_SLEEP(int, nanosleep, (const struct timespec *length, void *rest), (length, rest),
           length_of(length))
WRAP_SLEEP(int, thrd_sleep, (const struct timespec *length, void *rest), (length, rest),
           length_of(length))
WRAP_SLEEP(int, poll, (void *fds, unsigned long count, int length), (fds, count, length),
           (length * NS_PER_MS))
WRAP_SLEEP(int, __poll_chk, (void *fds, unsigned long count, int length, size_t capacity),
           (fds, count, length, capacity), (length * NS_PER_MS))
WRAP_SLEEP(int, ppoll, (void *fds, unsigned long count, const struct timespec *length, void *mask),
           (fds, count, length, mask), length_of(length))
WRAP_SLEEP(int, pselect,
           (int count, void *in, void *out, void *odd, const struct timespec *length, void *mask),
           (count, in, out, odd, length, mask), length_of(length))
WRAP_SLEEP(int, epoll_wait, (int fd, void *events, int count, int length),
           (fd, events, count, length), (length * NS_PER_MS))
WRAP_SLEEP(int, epoll_pwait, (int fd, void *events, int count, int length, void *mask),
           (fd, events, count, length, mask), (length * NS_PER_MS))

/* select overwrites `length` with the time that is left, so it is copied first. */
WRAP(int, select, (int count, void *in, void *out, void *odd, struct timeval *length)) {
    struct timeval whole = length ? *length : (struct timeval){0};
    int result = REAL(select)(count, in, out, odd, length);
    if (result == 0)
        clocks_note_sleep(whole.tv_sec * NS_PER_S + whole.tv_usec * NS_PER_US);
    return result;
}

WRAP(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *time, void *rest)) {
    Deadline deadline = flags & TIMER_ABSTIME && clock != CLOCK_UNNAMED ? move_deadline(clock, time)
                                                                        : (Deadline){.given = time};
    int result = REAL(clock_nanosleep)(clock, flags, deadline_real(&deadline), rest);
    if (result == 0)
        clocks_note_sleep(flags & TIMER_ABSTIME ? deadline.wait : length_of(time));
    return result;
}

/* Wraps a call with a deadline named `time`. Its `arguments` must pass `until`, the moved deadline,
 * instead. */
#define WRAP_UNTIL(type, name, parameters, arguments, clock, is_late)                              \
    WRAP(type, name, parameters) {                                                                 \
        delay_at(POINT_ACQUIRING);                                                                 \
        Deadline deadline = move_deadline(clock, time);                                            \
        const struct timespec *until = deadline_real(&deadline);                                   \
        type result = CALL_REAL(name, arguments);                                                  \
        if (is_late)                                                                               \
            clocks_note_sleep(deadline.wait);                                                      \
        else                                                                                       \
            delay_at(POINT_ACQUIRED);                                                              \
        return result;                                                                             \
    }

#define BY_RESULT (result == ETIMEDOUT)
#define BY_ERRNO (result < 0 && errno == ETIMEDOUT)
#define BY_C11 (result == thrd_timedout)

#define WRAP_TIMED(name, is_late)                                                                  \
    WRAP_UNTIL(int, name, (void *object, const struct timespec *time), (object, until),            \
               CLOCK_REALTIME, is_late)
#define WRAP_CLOCKED(name, is_late)                                                                \
    WRAP_UNTIL(int, name, (void *object, clockid_t clock, const struct timespec *time),            \
               (object, clock, until), clock, is_late)
#define WRAP_TIMED_PAIR(name, clock, is_late)                                                      \
    WRAP_UNTIL(int, name, (void *object, void *other, const struct timespec *time),                \
               (object, other, until), clock, is_late)
#define WRAP_CLOCKED_PAIR(name)                                                                    \
    WRAP_UNTIL(int, name,                                                                          \
               (void *object, void *other, clockid_t clock, const struct timespec *time),          \
               (object, other, clock, until), clock, BY_RESULT)

WRAP_TIMED(pthread_mutex_timedlock, BY_RESULT)
WRAP_TIMED(pthread_rwlock_timedrdlock, BY_RESULT)
WRAP_TIMED(pthread_rwlock_timedwrlock, BY_RESULT)
WRAP_TIMED(sem_timedwait, BY_ERRNO)
WRAP_TIMED(mtx_timedlock, BY_C11)
WRAP_CLOCKED(pthread_mutex_clocklock, BY_RESULT)
WRAP_CLOCKED(pthread_rwlock_clockrdlock, BY_RESULT)
WRAP_CLOCKED(pthread_rwlock_clockwrlock, BY_RESULT)
WRAP_CLOCKED(sem_clockwait, BY_ERRNO)
WRAP_TIMED_PAIR(pthread_cond_timedwait, CLOCK_UNNAMED, BY_RESULT)
WRAP_TIMED_PAIR(pthread_timedjoin_np, CLOCK_REALTIME, BY_RESULT)
WRAP_TIMED_PAIR(cnd_timedwait, CLOCK_REALTIME, BY_C11)
WRAP_CLOCKED_PAIR(pthread_cond_clockwait)
WRAP_CLOCKED_PAIR(pthread_clockjoin_np)
WRAP_UNTIL(ssize_t, mq_timedreceive,
           (int queue, void *bytes, size_t size, void *priority, const struct timespec *time),
           (queue, bytes, size, priority, until), CLOCK_REALTIME, BY_ERRNO)
WRAP_UNTIL(int, mq_timedsend,
           (int queue, void *bytes, size_t size, unsigned priority, const struct timespec *time),
           (queue, bytes, size, priority, until), CLOCK_REALTIME, BY_ERRNO)

/* timerfd's flag has the value of TIMER_ABSTIME. */
#define WRAP_TIMER(name, Timer)                                                                    \
    WRAP(int, name, (Timer timer, int flags, const struct itimerspec *setting, void *old)) {       \
        if (!setting || !(flags & TIMER_ABSTIME))                                                  \
            return REAL(name)(timer, flags, setting, old);                                         \
        Deadline first = move_deadline(CLOCK_UNNAMED, &setting->it_value);                         \
        return REAL(name)(timer, flags,                                                            \
                          &(struct itimerspec){setting->it_interval, *deadline_real(&first)},      \
                          old);                                                                    \
    }

WRAP_TIMER(timerfd_settime, int)
WRAP_TIMER(timer_settime, timer_t)

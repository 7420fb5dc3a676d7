/* Plays back the calls that are made through syscall(), as runtimes do where libc may be too old to
 * have a function. */
#include "base/sys.h"
#include "clocks.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"
#include "pids.h"
#include "playback.h"
#include "wrap_path.h"
#include "wrap_values.h"

#include <errno.h>
#include <linux/futex.h>

/* Rust and C++ wait for deadlines in this way. */
static long wait_on_futex(long *argument) {
    int operation = (int)argument[1] & FUTEX_CMD_MASK;
    const struct timespec *time = (const struct timespec *)argument[3];
    Deadline deadline = {.given = time};
    if (operation == FUTEX_WAIT_BITSET)
        deadline = clocks_deadline(
            argument[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
    argument[3] = (long)deadline_real(&deadline);
    long result = real_syscall(SYS_futex, argument);
    if (result < 0 && errno == ETIMEDOUT)
        clocks_note_sleep(operation == FUTEX_WAIT && time ? timespec_to_ns(*time) : deadline.wait);
    return result;
}

/* Returns how many of the call's first arguments are process ids. */
static int count_pids(long number) {
    switch (number) {
    case SYS_tgkill:
    case SYS_rt_tgsigqueueinfo:
        return 2;
    case SYS_kill:
    case SYS_tkill:
    case SYS_rt_sigqueueinfo:
    case SYS_pidfd_open:
    case SYS_prlimit64:
    case SYS_sched_getaffinity:
    case SYS_sched_setaffinity:
    case SYS_sched_getattr:
    case SYS_sched_setattr:
        return 1;
    default:
        return 0;
    }
}

long library_syscall(long number, long *argument) {
    if (number == SYS_futex || number == SYS_read)
        monitor_ensure_started();
    if (number == SYS_futex)
        return wait_on_futex(argument);
    for (int i = 0; i < count_pids(number); i++)
        argument[i] = library_real_pid((pid_t)argument[i]);
    if (number == SYS_openat || number == SYS_statx)
        argument[1] = (long)REAL_PATH((const char *)argument[1]);
    long result = real_syscall(number, argument);
    if (number == SYS_statx && result == 0)
        path_adjust_statx((struct statx *)argument[4]);
    if (number == SYS_read)
        playback_note_read((int)argument[0],
                           &(struct iovec){(void *)argument[1], (size_t)argument[2]}, result);
    clocks_after_syscall(number, argument, result);
    random_after_syscall(number, argument, result);
    return number == SYS_getpid || number == SYS_gettid ? library_seen_pid((pid_t)result) : result;
}

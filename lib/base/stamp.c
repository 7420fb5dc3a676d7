#include "base/stamp.h"

#include "base/sys.h"

Stamp stamp_of_path(int dir, const char *path, int flags) {
    struct stat st;
    sys_stat(dir, path, &st, flags);
    return stamp_from_stat(&st);
}

Stamp stamp_of_fd(int fd) {
    struct stat st;
    sys_fstat(fd, &st);
    return stamp_from_stat(&st);
}

int64_t clock_now(clockid_t clock) {
    struct timespec now = {0};
    sys_call(SYS_clock_gettime, clock, &now);
    return timespec_to_ns(now);
}

bool stamp_is_racy(const Stamp *stamp) {
    /* A timestamp moves once per kernel tick, or every two seconds on the coarsest file systems. */
    int64_t tick = stamp->ctime % (10 * NS_PER_MS) == 0 ? 2 * NS_PER_S : 20 * NS_PER_MS;
    return clock_now(CLOCK_REALTIME) - stamp->ctime <= tick;
}

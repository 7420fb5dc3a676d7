#include "effort.h"

#include "stamp.h"
#include "text.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

Allowance *allowance_start(Effort effort, GError **error) {
    g_autoptr(Allowance) allowance = g_new0(Allowance, 1);
    *allowance = (Allowance){effort, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
                             epoll_create1(EPOLL_CLOEXEC)};
    struct itimerspec budget = {.it_value = timespec_from_ns(MAX(effort.budget, 1))};
    struct epoll_event readable = {.events = EPOLLIN};
    bool is_started =
        (timerfd_settime(allowance->timer, 0, &budget, NULL) == 0 &&
         epoll_ctl(allowance->over_fd, EPOLL_CTL_ADD, allowance->timer, &readable) == 0 &&
         epoll_ctl(allowance->over_fd, EPOLL_CTL_ADD, effort.cancel_fd, &readable) == 0) ||
        FAIL_ERRNO(error, "cannot start a timer");
    return is_started ? g_steal_pointer(&allowance) : NULL;
}

Allowance *allowance_share(const Allowance *whole, int parts, int64_t most, GError **error) {
    struct itimerspec timer = {0};
    timerfd_gettime(whole->timer, &timer);
    int64_t left = timer.it_value.tv_sec * NS_PER_S + timer.it_value.tv_nsec;
    return allowance_start((Effort){whole->over_fd, MIN(left / parts, most), whole->effort.report},
                           error);
}

void allowance_free(Allowance *allowance) {
    fd_clear(&allowance->over_fd);
    fd_clear(&allowance->timer);
    g_free(allowance);
}

static bool is_readable(int fd) {
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0;
}

bool allowance_has_run_out(const Allowance *allowance) {
    return is_readable(allowance->timer);
}

bool allowance_remains(const Allowance *allowance, GError **error) {
    if (is_readable(allowance->effort.cancel_fd))
        return FAIL(error, "it was interrupted");
    return !allowance_has_run_out(allowance) || FAIL(error, "its time budget ran out");
}

void allowance_report(const Allowance *allowance, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = text_printable_format(format, arguments);
    va_end(arguments);
    if (allowance->effort.report)
        allowance->effort.report(step);
}

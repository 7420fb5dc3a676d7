#include "util/budget.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

Budget *budget_start(Effort effort, GError **error) {
    g_autoptr(Budget) budget = g_new0(Budget, 1);
    *budget = (Budget){effort, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
                       epoll_create1(EPOLL_CLOEXEC)};
    struct itimerspec limit = {.it_value = timespec_from_ns(MAX(effort.time_limit, 1))};
    struct epoll_event readable = {.events = EPOLLIN};
    bool is_started =
        (timerfd_settime(budget->timer, 0, &limit, NULL) == 0 &&
         epoll_ctl(budget->over_fd, EPOLL_CTL_ADD, budget->timer, &readable) == 0 &&
         epoll_ctl(budget->over_fd, EPOLL_CTL_ADD, effort.cancel_fd, &readable) == 0) ||
        FAIL_ERRNO(error, "cannot start a timer");
    return is_started ? g_steal_pointer(&budget) : NULL;
}

Budget *budget_share(const Budget *whole, int parts, int64_t most, GError **error) {
    struct itimerspec timer = {0};
    timerfd_gettime(whole->timer, &timer);
    int64_t left = timer.it_value.tv_sec * NS_PER_S + timer.it_value.tv_nsec;
    return budget_start((Effort){whole->over_fd, MIN(left / parts, most), whole->effort.report},
                        error);
}

void budget_free(Budget *budget) {
    fd_clear(&budget->over_fd);
    fd_clear(&budget->timer);
    g_free(budget);
}

static bool is_readable(int fd) {
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0;
}

bool budget_has_run_out(const Budget *budget) {
    return is_readable(budget->timer);
}

bool budget_remains(const Budget *budget, GError **error) {
    if (is_readable(budget->effort.cancel_fd))
        return FAIL(error, "it was interrupted");
    return !budget_has_run_out(budget) || FAIL(error, "its time budget ran out");
}

void budget_report(const Budget *budget, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = text_printable_format(format, arguments);
    va_end(arguments);
    if (budget->effort.report)
        budget->effort.report(step);
}

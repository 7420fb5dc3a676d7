#include "inquiry.h"

#include "text.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

/* One descriptor that is readable once the work is cancelled or out of time. */
static bool start_clock(Inquiry *inquiry) {
    struct itimerspec budget = {.it_value = timespec_from_ns(MAX(inquiry->effort.budget, 1))};
    struct epoll_event readable = {.events = EPOLLIN};
    int either = inquiry->site.cancel_fd = epoll_create1(EPOLL_CLOEXEC);
    inquiry->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    return timerfd_settime(inquiry->timer, 0, &budget, NULL) == 0 &&
           epoll_ctl(either, EPOLL_CTL_ADD, inquiry->timer, &readable) == 0 &&
           epoll_ctl(either, EPOLL_CTL_ADD, inquiry->effort.cancel_fd, &readable) == 0;
}

Inquiry *inquiry_new(int home, const char *home_path, int64_t fault, Effort effort,
                     GError **error) {
    Store *store = store_open(home_path, STORE_READ, error);
    if (!store)
        return NULL;
    g_autoptr(Inquiry) inquiry = g_new0(Inquiry, 1);
    *inquiry =
        (Inquiry){.court = {home, home_path, store},
                  .site = {home, home_path, store, .revised = table_new(NULL), .cancel_fd = -1},
                  .effort = effort,
                  .timer = -1,
                  .fault = store_fault(store, fault),
                  .cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_row_free)};
    inquiry->project = inquiry->fault ? store_project(store, inquiry->fault->project) : NULL;
    if (!store_check(store, error) || !inquiry->project) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "the fault is no longer in the store");
        return NULL;
    }
    inquiry->site.settings = settings_load(inquiry->project->root);
    inquiry->site.history = history_open(home_path, inquiry->project->id, HISTORY_READ, error);
    if (!inquiry->site.history ||
        !(start_clock(inquiry) || FAIL_ERRNO(error, "cannot start a timer")))
        return NULL;
    g_autoptr(BuildRow) last = store_last_build(store, inquiry->project->id);
    g_hash_table_unref(inquiry_tree(inquiry, last ? last->id : 0));
    return g_steal_pointer(&inquiry);
}

void inquiry_free(Inquiry *inquiry) {
    g_ptr_array_unref(inquiry->cases);
    fault_free(inquiry->fault);
    project_free(inquiry->project);
    g_hash_table_unref(inquiry->site.revised);
    g_clear_pointer(&inquiry->site.history, history_close);
    if (inquiry->site.settings)
        settings_free((Settings *)inquiry->site.settings);
    store_close(inquiry->court.store);
    fd_clear(&inquiry->site.cancel_fd);
    fd_clear(&inquiry->timer);
    g_clear_error(&inquiry->error);
    g_free(inquiry);
}

static bool is_readable(int fd) {
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0;
}

bool inquiry_has_stopped(Inquiry *inquiry) {
    if (is_readable(inquiry->effort.cancel_fd))
        error_set(&inquiry->error, AFID_ERROR_FAILED, 0, "it was interrupted");
    if (is_readable(inquiry->timer))
        error_set(&inquiry->error, AFID_ERROR_FAILED, 0, "its time budget ran out");
    return !store_check(inquiry->court.store, &inquiry->error) || inquiry->error;
}

const char *inquiry_interruption(const Inquiry *inquiry) {
    return inquiry->error ? inquiry->error->message : NULL;
}

void inquiry_report(const Inquiry *inquiry, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = text_printable_format(format, arguments);
    va_end(arguments);
    if (inquiry->effort.report)
        inquiry->effort.report(step);
}

Tree *inquiry_tree(Inquiry *inquiry, int64_t build) {
    g_autoptr(BuildRow) row = store_build(inquiry->court.store, build);
    Tree *tree = row ? history_tree(inquiry->site.history, row->revision, &inquiry->error) : NULL;
    if (!tree) {
        error_set(&inquiry->error, AFID_ERROR_FAILED, 0, "a build is missing from the store");
        return tree_new();
    }
    FOR_EACH_ENTRY (path, void, file, tree)
        set_add(inquiry->site.revised, path);
    return tree;
}

Recipe *inquiry_recipe(const Inquiry *inquiry, const GArray *artifacts) {
    return recipe_new(inquiry->court.store, inquiry->project->root, artifacts);
}

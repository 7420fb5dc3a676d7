#include "cli.h"

#include "analysis/reduce/reducer.h"
#include "faults/control/control.h"
#include "store/blobs.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

static bool catch_up(const Labour *labour, GError **error) {
    g_auto(Context) context = {0};
    progress_show("waiting for the daemon to catch up");
    return context_open(&context, OPEN_HOME, error) &&
           ask_daemon(&context, CONTROL_WAIT "\n",
                      MAX(labour->deadline, labour->deadline - labour->budget + NS_PER_S),
                      error) == EXIT_DONE;
}

static bool set_budget(Labour *labour, double seconds, GError **error) {
    if (!(seconds > 0 && seconds <= CLI_MAX_TIMEOUT_S))
        return FAIL(error, "--timeout takes a number of seconds above 0 and up to %d",
                    CLI_MAX_TIMEOUT_S);
    labour->budget = (int64_t)(seconds * (double)NS_PER_S);
    labour->deadline = progress_restart() + labour->budget;
    return true;
}

static void take_signals(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    progress_catch_signals();
}

bool labour_start(Labour *labour, double seconds, GError **error) {
    take_signals();
    return set_budget(labour, seconds, error) && context_open(&labour->context, OPEN_HOME, error);
}

bool labour_open(Labour *labour, double seconds, GError **error) {
    if (!set_budget(labour, seconds, error) || !catch_up(labour, error))
        return false;
    take_signals();
    if (!context_open(&labour->context, OPEN_PROJECT, error))
        return false;
    blobs_hold(labour->context.home); /* until the process ends */
    return true;
}

bool labour_choose(Labour *labour, const char *id, GError **error) {
    if (labour->fault)
        labour->deadline = clock_now(CLOCK_MONOTONIC) + labour->budget;
    fault_free(labour->fault);
    return (labour->fault = context_fault(&labour->context, id, error)) != NULL;
}

bool labour_begin(Labour *labour, const char *id, double seconds, GError **error) {
    return labour_open(labour, seconds, error) && labour_choose(labour, id, error);
}

Effort labour_effort(const Labour *labour) {
    return (Effort){progress_cancel_fd(), labour->deadline - clock_now(CLOCK_MONOTONIC),
                    progress_show};
}

Effort labour_last_effort(int seconds) {
    struct pollfd cancelled = {progress_cancel_fd(), POLLIN, 0};
    if (poll(&cancelled, 1, 0) > 0)
        eventfd_read(progress_cancel_fd(), &(eventfd_t){0});
    return (Effort){progress_cancel_fd(), seconds * NS_PER_S, progress_show};
}

FaultJob *labour_inquire(const Labour *labour, GError **error) {
    return fault_job_new(labour->context.home, labour->context.home_path, labour->fault->id,
                         labour_effort(labour), error);
}

Exit labour_failure(const Labour *labour, const GError *error) {
    bool is_late = clock_now(CLOCK_MONOTONIC) >= labour->deadline;
    return is_late || g_error_matches(error, AFID_ERROR, AFID_ERROR_FLAKY) ? EXIT_NO : EXIT_TROUBLE;
}

void labour_blame(const Labour *labour, const char *what, GError **error) {
    g_prefix_error(error, "fault %" G_GINT64_FORMAT " cannot be %s: ", labour->fault->number, what);
}

Exit labour_inquire_steady(const Labour *labour, const char *what, FaultJob **job, GError **error) {
    if (!fault_is_steady(labour->fault, error)) {
        labour_blame(labour, what, error);
        return EXIT_NO;
    }
    return (*job = labour_inquire(labour, error)) ? EXIT_DONE : EXIT_TROUBLE;
}

bool labour_submit(Labour *labour, const StoreUpdate *update, GError **error) {
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, labour->fault->number);
    labour_end(labour);
    return ask_to_update(update, error) && context_open(&labour->context, OPEN_PROJECT, error) &&
           (labour->fault = context_fault(&labour->context, id, error));
}

void labour_end(Labour *labour) {
    progress_clear();
    g_clear_pointer(&labour->fault, fault_free);
    context_clear(&labour->context);
    labour->context = (Context){0};
}

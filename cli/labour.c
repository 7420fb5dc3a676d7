#include "cli.h"

#include "blobs.h"
#include "control.h"
#include "reducer.h"
#include "text.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t interruption;
static int cancel_fd = -1;
static int64_t started;
static bool has_progress;

static void on_signal(int number) {
    interruption = number;
    eventfd_write(cancel_fd, 1); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is one write */
}

int labour_catch_signals(void) {
    started = started ? started : clock_now(CLOCK_MONOTONIC);
    cancel_fd = cancel_fd < 0 ? eventfd(0, EFD_CLOEXEC) : cancel_fd;
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], on_signal) == SIG_IGN)
            (void)signal(interruptions[i], SIG_IGN);
    return cancel_fd;
}

void labour_release_signals(void) {
    labour_pause();
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], SIG_DFL) == SIG_IGN)
            (void)signal(interruptions[i], SIG_IGN);
}

void labour_show_progress(const char *step) {
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0)
        return;
    g_autofree char *line = g_strdup_printf(
        "[%d s] %s", (int)((clock_now(CLOCK_MONOTONIC) - started) / NS_PER_S), step);
    (void)fprintf(stderr, CLEAR_LINE "%.*s", size.ws_col > 1 ? size.ws_col - 1 : OUTPUT_MAX_WIDTH,
                  line);
    has_progress = true;
}

void labour_pause(void) {
    if (has_progress)
        (void)fputs(CLEAR_LINE, stderr);
    has_progress = false;
}

static bool catch_up(const Labour *labour, GError **error) {
    g_auto(Context) context = {0};
    labour_show_progress("waiting for the daemon to catch up");
    return context_open(&context, OPEN_HOME, error) &&
           ask_daemon(&context, CONTROL_WAIT "\n", MAX(labour->deadline, started + NS_PER_S),
                      error) == EXIT_DONE;
}

static bool set_budget(Labour *labour, double seconds, GError **error) {
    if (!(seconds > 0 && seconds <= CLI_MAX_TIMEOUT_S))
        return FAIL(error, "--timeout takes a number of seconds above 0 and up to %d",
                    CLI_MAX_TIMEOUT_S);
    started = clock_now(CLOCK_MONOTONIC);
    labour->budget = (int64_t)(seconds * (double)NS_PER_S);
    labour->deadline = started + labour->budget;
    return true;
}

static void take_signals(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    labour_catch_signals();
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
    return (Effort){cancel_fd, labour->deadline - clock_now(CLOCK_MONOTONIC), labour_show_progress};
}

Effort labour_last_effort(int seconds) {
    struct pollfd cancelled = {cancel_fd, POLLIN, 0};
    if (poll(&cancelled, 1, 0) > 0)
        eventfd_read(cancel_fd, &(eventfd_t){0});
    return (Effort){cancel_fd, seconds * NS_PER_S, labour_show_progress};
}

bool labour_was_interrupted(void) {
    return interruption != 0;
}

Inquiry *labour_inquire(const Labour *labour, GError **error) {
    return inquiry_new(labour->context.home, labour->context.home_path, labour->fault->id,
                       labour_effort(labour), error);
}

Exit labour_failure(const Labour *labour, const GError *error) {
    bool is_late = clock_now(CLOCK_MONOTONIC) >= labour->deadline;
    return is_late || g_error_matches(error, AFID_ERROR, AFID_ERROR_FLAKY) ? EXIT_NO : EXIT_TROUBLE;
}

void labour_blame(const Labour *labour, const char *what, GError **error) {
    g_prefix_error(error, "fault %" G_GINT64_FORMAT " cannot be %s: ", labour->fault->number, what);
}

Exit labour_inquire_steady(const Labour *labour, const char *what, Inquiry **inquiry,
                           GError **error) {
    if (!fault_is_steady(labour->fault, error)) {
        labour_blame(labour, what, error);
        return EXIT_NO;
    }
    return (*inquiry = labour_inquire(labour, error)) ? EXIT_DONE : EXIT_TROUBLE;
}

bool labour_submit(Labour *labour, const Amendment *amendment, GError **error) {
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, labour->fault->number);
    labour_end(labour);
    return ask_to_amend(amendment, error) && context_open(&labour->context, OPEN_PROJECT, error) &&
           (labour->fault = context_fault(&labour->context, id, error));
}

void labour_end(Labour *labour) {
    labour_pause();
    g_clear_pointer(&labour->fault, fault_free);
    context_clear(&labour->context);
    labour->context = (Context){0};
}

void labour_yield_to_signal(void) {
    if (interruption) {
        (void)signal(interruption, SIG_DFL);
        (void)raise(interruption);
    }
}

bool labour_confirm(const char *question) {
    labour_pause();
    (void)fflush(stdout);
    g_autofree char *printable = text_printable(question);
    (void)fprintf(stderr, "%s [y/N] ", printable);
    char answer[256] = "";
    struct pollfd ready[] = {{STDIN_FILENO, POLLIN, 0}, {cancel_fd, POLLIN, 0}};
    if (poll(ready, 2, -1) <= 0 || ready[1].revents ||
        read(STDIN_FILENO, answer, sizeof answer - 1) <= 0)
        (void)fputc('\n', stderr);
    g_strstrip(answer);
    return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

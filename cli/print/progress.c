#include "print/progress.h"

#include "print/output.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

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

int progress_start(void) {
    if (cancel_fd < 0) {
        started = clock_now(CLOCK_MONOTONIC);
        cancel_fd = eventfd(0, EFD_CLOEXEC);
    }
    return cancel_fd;
}

/* A signal that was ignored, as under nohup, stays ignored. */
int progress_catch_signals(void) {
    progress_start();
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], on_signal) == SIG_IGN)
            (void)signal(interruptions[i], SIG_IGN);
    return cancel_fd;
}

void progress_release_signals(void) {
    progress_clear();
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        if (signal(interruptions[i], SIG_DFL) == SIG_IGN)
            (void)signal(interruptions[i], SIG_IGN);
}

void progress_show(const char *step) {
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0)
        return;
    g_autofree char *line = g_strdup_printf(
        "[%d s] %s", (int)((clock_now(CLOCK_MONOTONIC) - started) / NS_PER_S), step);
    (void)fprintf(stderr, CLEAR_LINE "%.*s", size.ws_col > 1 ? size.ws_col - 1 : OUTPUT_MAX_WIDTH,
                  line);
    has_progress = true;
}

void progress_clear(void) {
    if (has_progress)
        (void)fputs(CLEAR_LINE, stderr);
    has_progress = false;
}

bool progress_was_interrupted(void) {
    return interruption != 0;
}

void progress_die_if_interrupted(void) {
    if (interruption) {
        (void)signal(interruption, SIG_DFL);
        (void)raise(interruption);
    }
}

bool progress_confirm(const char *question) {
    progress_clear();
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

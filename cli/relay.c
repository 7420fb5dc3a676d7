/* The sandbox never gets the developer's terminal, on which it could type. It gets one of its own,
 * and the bytes are passed between the two. */
#include "cli.h"

#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    ReplayRequest request;
    ReplayOutcome *outcome;
    GError *error;
    int done;
} Session;

static gpointer run_session(gpointer data) {
    Session *session = data;
    session->outcome = replay_run(&session->request, &session->error);
    eventfd_write(session->done, 1);
    return NULL;
}

static bool pass_on(int from, int to) {
    char bytes[1 << 12];
    ssize_t count = read(from, bytes, sizeof bytes);
    return count > 0 && file_write_all(to, bytes, (size_t)count);
}

static void copy_size(int master) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(master, TIOCSWINSZ, &size);
}

static void attend_to_signal(const Session *session, int signals, int master) {
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGWINCH)
        eventfd_write(session->request.cancel_fd, 1);
    copy_size(master);
}

static void relay(const Session *session, int master, int signals) {
    enum {
        KEYS,
        SCREEN,
        SIGNALS,
        DONE
    };
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0},
                               {master, POLLIN, 0},
                               {signals, POLLIN, 0},
                               {session->done, POLLIN, 0}};
    while (poll(sources, G_N_ELEMENTS(sources), -1) < 0 || !sources[DONE].revents ||
           (sources[SCREEN].revents & POLLIN)) {
        if (sources[KEYS].revents && !pass_on(STDIN_FILENO, master)) {
            sources[KEYS].fd = -1;
            file_write_all(master, "\4", 1);
        }
        if (sources[SCREEN].revents && !pass_on(master, STDOUT_FILENO)) {
            sources[SCREEN].fd = -1;
            eventfd_write(session->request.cancel_fd, 1);
        }
        if (sources[SIGNALS].revents)
            attend_to_signal(session, signals, master);
    }
}

bool relay_is_interactive(void) {
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

static int catch_signals(void) {
    static const int numbers[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&set, numbers[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    return signalfd(-1, &set, SFD_CLOEXEC);
}

ReplayOutcome *relay_run(const ReplayRequest *request, GError **error) {
    g_auto(Fd) master = -1;
    g_auto(Fd) slave = -1;
    g_auto(Fd) signals = catch_signals();
    g_auto(Fd) done = eventfd(0, EFD_CLOEXEC);
    g_auto(Fd) cancel = eventfd(0, EFD_CLOEXEC);
    struct termios own;
    bool is_interactive = relay_is_interactive() && tcgetattr(STDIN_FILENO, &own) == 0;
    if (openpty(&master, &slave, NULL, is_interactive ? &own : NULL, NULL) < 0) {
        error_set(error, AFID_ERROR_FAILED, errno, "cannot make a terminal");
        return NULL;
    }
    /* The side that a person does not look at adds nothing to the bytes. */
    struct termios plain;
    int plain_side = is_interactive ? STDIN_FILENO : slave;
    tcgetattr(plain_side, &plain);
    if (is_interactive)
        cfmakeraw(&plain);
    plain.c_lflag &= ~(tcflag_t)ECHO;
    plain.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(plain_side, TCSADRAIN, &plain);
    copy_size(master);

    Session session = {.request = *request, .done = done};
    session.request.terminal = slave;
    session.request.cancel_fd = cancel;
    GThread *thread = g_thread_new("debugger", run_session, &session);
    relay(&session, master, signals);
    g_thread_join(thread);
    if (is_interactive)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &own);
    if (session.error)
        g_propagate_error(error, session.error);
    return session.outcome;
}

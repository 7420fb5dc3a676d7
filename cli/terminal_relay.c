#include "terminal_relay.h"

#include <poll.h>
#include <pty.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

typedef struct {
    ReplayRequest request;
    ReplayOutcome *outcome;
    GError *error;
    int done; /* becomes readable when the replay has ended */
} ReplayThread;

static gpointer run_replay(gpointer data) {
    ReplayThread *replay = data;
    replay->outcome = replay_run(&replay->request, &replay->error);
    eventfd_write(replay->done, 1);
    return NULL;
}

static bool copy_bytes(int from, int to) {
    char bytes[1 << 12];
    ssize_t count = read(from, bytes, sizeof bytes);
    return count > 0 && file_write_all(to, bytes, (size_t)count);
}

static void copy_size(int master) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(master, TIOCSWINSZ, &size);
}

static void handle_signal(const ReplayThread *replay, int signals, int master) {
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo != SIGWINCH)
        eventfd_write(replay->request.cancel_fd, 1);
    copy_size(master);
}

static void relay(const ReplayThread *replay, int master, int signals) {
    enum {
        KEYS,
        SCREEN,
        SIGNALS,
        DONE
    };
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0},
                               {master, POLLIN, 0},
                               {signals, POLLIN, 0},
                               {replay->done, POLLIN, 0}};
    while (poll(sources, G_N_ELEMENTS(sources), -1) < 0 || !sources[DONE].revents ||
           (sources[SCREEN].revents & POLLIN)) {
        if (sources[KEYS].revents && !copy_bytes(STDIN_FILENO, master)) {
            sources[KEYS].fd = -1;
            file_write_all(master, "\4", 1);
        }
        if (sources[SCREEN].revents && !copy_bytes(master, STDOUT_FILENO)) {
            sources[SCREEN].fd = -1;
            eventfd_write(replay->request.cancel_fd, 1);
        }
        if (sources[SIGNALS].revents)
            handle_signal(replay, signals, master);
    }
}

bool terminal_relay_is_interactive(void) {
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

ReplayOutcome *terminal_relay_run(const ReplayRequest *request, GError **error) {
    g_auto(Fd) master = -1;
    g_auto(Fd) slave = -1;
    g_auto(Fd) signals = catch_signals();
    g_auto(Fd) done = eventfd(0, EFD_CLOEXEC);
    g_auto(Fd) cancel = eventfd(0, EFD_CLOEXEC);
    struct termios own;
    bool is_interactive = terminal_relay_is_interactive() && tcgetattr(STDIN_FILENO, &own) == 0;
    if (openpty(&master, &slave, NULL, is_interactive ? &own : NULL, NULL) < 0)
        return FAIL_ERRNO_WITH(NULL, error, "cannot make a terminal");
    /* Only one terminal may echo and translate newlines: the sandbox's if a person is typing, and
     * else neither. */
    struct termios raw;
    int raw_side = is_interactive ? STDIN_FILENO : slave;
    tcgetattr(raw_side, &raw);
    if (is_interactive)
        cfmakeraw(&raw);
    raw.c_lflag &= ~(tcflag_t)ECHO;
    raw.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(raw_side, TCSADRAIN, &raw);
    copy_size(master);

    ReplayThread replay = {.request = *request, .done = done};
    replay.request.terminal = slave;
    replay.request.cancel_fd = cancel;
    GThread *thread = g_thread_new("debugger", run_replay, &replay);
    relay(&replay, master, signals);
    g_thread_join(thread);
    if (is_interactive)
        tcsetattr(STDIN_FILENO, TCSADRAIN, &own);
    if (replay.error)
        g_propagate_error(error, replay.error);
    return replay.outcome;
}

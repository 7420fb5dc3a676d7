#include "group_signals.h"

#include "base/proc.h"
#include "monitor/supervisor/detach.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_AGAIN_MS = 50
};

typedef struct {
    int signal; /* to report on, or 0 */
    pid_t child;
} Query;

static bool take_signal(int signal) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    return sigtimedwait(&one, NULL, &(struct timespec){0}) == signal;
}

static _Noreturn void answer_queries(int socket, pid_t wrapper) {
    for (Query query; recv(socket, &query, sizeof query, 0) == sizeof query;) {
        bool seen = query.signal && take_signal(query.signal);
        if (query.signal)
            send(socket, &seen, sizeof seen, MSG_NOSIGNAL);
        while (query.child && poll(&(struct pollfd){socket, POLLIN, 0}, 1, LOOK_AGAIN_MS) == 0)
            if (proc_stat(query.child).state != 'T')
                kill(wrapper, SIGCONT);
    }
    _exit(0);
}

void group_signals_start(GroupSignals *group_signals) {
    pid_t wrapper = getpid();
    int ends[2] = {-1, -1};
    group_signals->pid =
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (group_signals->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        detach_helper("signal-witness", &ends[1], 1);
        answer_queries(ends[1], wrapper);
    }
    group_signals->socket = ends[0];
    close(ends[1]);
}

bool group_signals_take(const GroupSignals *group_signals, int signal) {
    if (group_signals->pid <= 0 ||
        send(group_signals->socket, &(Query){.signal = signal}, sizeof(Query), MSG_NOSIGNAL) < 0)
        return false;
    /* The helper may be stopped, if SIGSTOP went to the group and SIGCONT to the wrapper alone. */
    bool was_stopped = false;
    while (poll(&(struct pollfd){group_signals->socket, POLLIN, 0}, 1, LOOK_AGAIN_MS) == 0)
        if (proc_stat(group_signals->pid).state == 'T')
            was_stopped = kill(group_signals->pid, SIGCONT) == 0;
    bool seen = false;
    return recv(group_signals->socket, &seen, sizeof seen, 0) > 0 && seen &&
           !(was_stopped && signal == SIGCONT);
}

void group_signals_follow_child(const GroupSignals *group_signals, pid_t child) {
    send(group_signals->socket, &(Query){.child = child}, sizeof(Query), MSG_NOSIGNAL);
}

void group_signals_stop(const GroupSignals *group_signals) {
    if (group_signals->pid > 0)
        kill(group_signals->pid, SIGKILL);
}

void group_signals_reap(const GroupSignals *group_signals) {
    if (group_signals->pid > 0)
        waitpid(group_signals->pid, NULL, 0);
}

#include "witness.h"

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
    int signal; /* to answer for, or 0 */
    pid_t child;
} Question;

static bool take_signal(int signal) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal);
    return sigtimedwait(&one, NULL, &(struct timespec){0}) == signal;
}

static _Noreturn void attend(int socket, pid_t wrapper) {
    for (Question question; recv(socket, &question, sizeof question, 0) == sizeof question;) {
        bool seen = question.signal && take_signal(question.signal);
        if (question.signal)
            send(socket, &seen, sizeof seen, MSG_NOSIGNAL);
        while (question.child && poll(&(struct pollfd){socket, POLLIN, 0}, 1, LOOK_AGAIN_MS) == 0)
            if (proc_stat(question.child).state != 'T')
                kill(wrapper, SIGCONT);
    }
    _exit(0);
}

void witness_start(Witness *witness) {
    pid_t wrapper = getpid();
    int ends[2] = {-1, -1};
    witness->pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (witness->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        detach_helper("signal-witness", &ends[1], 1);
        attend(ends[1], wrapper);
    }
    witness->socket = ends[0];
    close(ends[1]);
}

bool witness_saw(const Witness *witness, int signal) {
    if (witness->pid <= 0 ||
        send(witness->socket, &(Question){.signal = signal}, sizeof(Question), MSG_NOSIGNAL) < 0)
        return false;
    /* SIGSTOP may have gone to the group, and SIGCONT to the wrapper alone. */
    bool was_stopped = false;
    while (poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, LOOK_AGAIN_MS) == 0)
        if (proc_stat(witness->pid).state == 'T')
            was_stopped = kill(witness->pid, SIGCONT) == 0;
    bool seen = false;
    return recv(witness->socket, &seen, sizeof seen, 0) > 0 && seen &&
           !(was_stopped && signal == SIGCONT);
}

void witness_wake_us_with(const Witness *witness, pid_t child) {
    send(witness->socket, &(Question){.child = child}, sizeof(Question), MSG_NOSIGNAL);
}

void witness_stop(const Witness *witness) {
    if (witness->pid > 0)
        kill(witness->pid, SIGKILL);
}

void witness_reap(const Witness *witness) {
    if (witness->pid > 0)
        waitpid(witness->pid, NULL, 0);
}

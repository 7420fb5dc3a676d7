/* The `seccomp-keeper` process, which keeps the listeners of all filters open.
 *
 * A filtered call fails once nobody holds its listener, and programs may outlive the wrapper. So
 * the keeper waits until the wrapper has ended, however that happens. It then lets every call pass,
 * until the last filtered process is gone. */
#include "monitor/supervisor/internal.h"

#include "monitor/calls/handover.h"
#include "monitor/supervisor/detach.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    WRAPPER_ALIVE,
    SOCKET,
    FIRST_LISTENER,
};

typedef struct {
    struct pollfd *fds;
    size_t count;
    size_t open;
} Keeper;

static void drop(Keeper *keeper, size_t index) {
    close(keeper->fds[index].fd);
    keeper->fds[index].fd = -1;
    keeper->open--;
    if (index >= FIRST_LISTENER)
        keeper->fds[index] = keeper->fds[--keeper->count];
}

static void add_listener(Keeper *keeper) {
    char byte = 0;
    int listener = handover_receive(keeper->fds[SOCKET].fd, &byte, 1);
    struct pollfd *grown =
        listener < 0 ? NULL : reallocarray(keeper->fds, keeper->count + 1, sizeof *grown);
    if (grown) {
        keeper->fds = grown;
        keeper->fds[keeper->count++] = (struct pollfd){.fd = listener};
        keeper->open++;
    } else if (keeper->fds[SOCKET].revents & POLLHUP) {
        drop(keeper, SOCKET);
    }
}

static _Noreturn void run_keeper(int wrapper_alive, int socket) {
    Keeper keeper = {calloc(FIRST_LISTENER, sizeof(struct pollfd)), FIRST_LISTENER, FIRST_LISTENER};
    if (!keeper.fds)
        _exit(1);
    keeper.fds[WRAPPER_ALIVE] = (struct pollfd){wrapper_alive, POLLIN, 0};
    keeper.fds[SOCKET] = (struct pollfd){socket, POLLIN, 0};
    while (keeper.open > 0) {
        for (size_t i = FIRST_LISTENER; i < keeper.count; i++)
            keeper.fds[i].events = keeper.fds[WRAPPER_ALIVE].fd < 0 ? POLLIN : 0;
        if (poll(keeper.fds, keeper.count, -1) <= 0)
            continue;
        for (size_t i = keeper.count; i-- > 0;) {
            Request request;
            if (i == SOCKET && keeper.fds[i].revents)
                add_listener(&keeper);
            else if (keeper.fds[i].revents & POLLHUP)
                drop(&keeper, i);
            else if ((keeper.fds[i].revents & POLLIN) &&
                     request_receive(keeper.fds[i].fd, &request))
                request_continue(&request);
        }
    }
    _exit(0);
}

bool keeper_start(Supervisor *supervisor) {
    int sockets[2] = {-1, -1};
    int wrapper_alive[2] = {-1, -1};
    int keeper = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0 &&
                         socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, wrapper_alive) == 0
                     ? fork()
                     : -1;
    if (keeper == 0) {
        setsid();
        eventlog_destroy(supervisor->log);
        detach_helper("seccomp-keeper", (int[]){wrapper_alive[0], sockets[0]}, 2);
        run_keeper(wrapper_alive[0], sockets[0]);
    }
    close(sockets[0]);
    close(wrapper_alive[0]);
    if (keeper < 0) {
        close(sockets[1]);
        close(wrapper_alive[1]);
        return false;
    }
    supervisor->keeper = keeper;
    supervisor->keeper_socket = sockets[1];
    supervisor->wrapper_alive = wrapper_alive[1];
    return true;
}

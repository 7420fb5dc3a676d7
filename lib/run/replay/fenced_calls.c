/* What namespaces would keep in, and Landlock does not in all of its versions: signals and other
 * calls on a process, sockets, and the kernel's shared objects. Each decision rests on registers
 * alone, which the program cannot change once the call is stopped. */
#include "run/replay/engine_parts.h"

#include "base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

enum {

    SOCKET_TYPE_MASK = 0xf,
};

static bool is_inside(const Redirect *redirect, int pid) {
    while (pid > 1 && (pid = proc_stat(pid).parent) != redirect->init) {
    }
    return pid == redirect->init;
}

typedef struct {
    int group;
    bool has_member;

} Census;

static void look_at_process(int pid, void *context) {
    Census *census = context;

    census->has_member |= proc_stat(pid).group == census->group;
}

/* The sandbox has sessions of its own, so a group with one member in it has no other outside. */
static bool is_inner_group(const Redirect *redirect, int group) {
    Census census = {.group = group};
    proc_each_descendant(redirect->init, look_at_process, &census);
    return census.has_member && group != redirect->init;
}

/* As kill reads it: a process, a group by its negative, or the caller's group. */
static bool is_inner_target(const Redirect *redirect, const Request *request, int target) {
    if (target > 0)
        return is_inside(redirect, target);
    return target != -1 && target != INT_MIN &&
           is_inner_group(redirect, target ? -target : proc_stat(request->thread).group);
}

/* A datagram names its receiver in memory, but a stream has to connect first. */
static bool is_stream(const Request *request) {
    int family = (int)request_argument(request, 0);
    int type = (int)request_argument(request, 1) & SOCKET_TYPE_MASK;
    int protocol = (int)request_argument(request, 2);
    if (family == AF_UNIX)
        return type == SOCK_STREAM || type == SOCK_SEQPACKET;
    return (family == AF_INET || family == AF_INET6) && type == SOCK_STREAM &&
           (protocol == 0 || protocol == IPPROTO_TCP);
}

static void allow_if(const Request *request, bool is_allowed, int error) {
    if (is_allowed)
        request_continue(request);
    else
        request_answer(request, -error);
}

void fenced_calls_answer(Redirect *redirect, const Request *request) {
    int first = (int)request_argument(request, 0);
    int second = (int)request_argument(request, 1);
    int third = (int)request_argument(request, 2);
    switch (request->call->action) {
    case ACTION_SIGNAL:
        /* Like process 1 of a namespace, afid-init takes no notice. */
        allow_if(request, is_inner_target(redirect, request, first),
                 first == redirect->init ? 0 : ESRCH);
        break;
    case ACTION_PROCESS:
        allow_if(request, first == 0 || is_inside(redirect, first), ESRCH);
        break;
    case ACTION_PRIORITY:
        allow_if(request,
                 first == request->call->flags && (second == 0 || is_inside(redirect, second)),
                 EPERM);
        break;
    case ACTION_SIGNAL_OWNER:
        allow_if(request,
                 second == F_SETOWN && (third == 0 || is_inner_target(redirect, request, third)),
                 ESRCH);
        break;
    case ACTION_GROUP:
        /* afid-init ends the replay group by group, and must not be in one of them. */
        allow_if(request, request_flags(request) != redirect->init, EPERM);
        break;
    case ACTION_SOCKET:
    case ACTION_SOCKET_PAIR:
        if (is_stream(request))
            request_continue(request);
        else
            redirect_refuse(redirect, request, EACCES);
        break;
    case ACTION_CONNECT:
    case ACTION_FAST_OPEN:
        request_answer(request, -ECONNREFUSED);
        break;
    case ACTION_BYPASS:
    case ACTION_UNAVAILABLE:
        redirect_refuse(redirect, request, ENOSYS);
        break;
    case ACTION_CONTROL:
        redirect_refuse(redirect, request, EPERM);
        break;
    default:
        redirect_give_up(redirect, request, "");
    }
}

/* What the redirect engine denies.
 *
 * Namespaces would confine signals and other calls on processes, sockets, and the kernel's shared
 * objects. Landlock does not in all of its versions, so those calls are decided here. Each decision
 * rests on registers alone, which the program cannot change once the call is stopped. */
#include "run/replay/engine_parts.h"

#include "base/proc.h"
#include "run/replay/outcome.h"

#include <netinet/in.h>

enum {
    SOCKET_TYPE_MASK = 0xf
};

void redirect_give_up(Redirect *redirect, const Request *request, const char *why) {
    ReplayOutcome *outcome = redirect->scratch->outcome;
    if (!outcome->unsupported) {
        outcome->unsupported = g_strdup_printf(
            "it calls %s%s, which the redirect engine cannot serve", request->call->name, why);
        g_debug("the replay shows nothing: %s", outcome->unsupported);
    }
    request_answer(request, -EPERM);
}

void redirect_refuse(const Redirect *redirect, const Request *request, int error) {
    outcome_note_refusal(redirect->scratch->outcome, "the redirect engine refused its call to ",
                         request->call->name);
    request_answer(request, -error);
}

static bool is_inside(const Redirect *redirect, int pid) {
    while (pid > 1 && (pid = proc_stat(pid).parent) != redirect->init) {
    }
    return pid == redirect->init;
}

typedef struct {
    int group;
    bool has_member;
} GroupSearch;

static void look_at_process(int pid, void *context) {
    GroupSearch *search = context;
    search->has_member |= proc_stat(pid).group == search->group;
}

/* The sandbox has sessions of its own, so a process group with one member inside has none
 * outside. */
static bool is_inner_group(const Redirect *redirect, int group) {
    GroupSearch search = {.group = group};
    proc_each_descendant(redirect->init, look_at_process, &search);
    return search.has_member && group != redirect->init;
}

/* `target` is as for kill: a process, the negative of a group, or 0 for the caller's group. */
static bool is_inner_target(const Redirect *redirect, const Request *request, int target) {
    if (target > 0)
        return is_inside(redirect, target);
    return target != -1 && target != INT_MIN &&
           is_inner_group(redirect, target ? -target : proc_stat(request->thread).group);
}

/* Only stream sockets are allowed. They have to connect, which is denied, while a datagram names
 * its receiver in memory, where it cannot be checked safely. */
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

void redirect_answer_confined(Redirect *redirect, const Request *request) {
    int first = (int)request_argument(request, 0);
    int second = (int)request_argument(request, 1);
    int third = (int)request_argument(request, 2);
    switch (request->call->action) {
    case ACTION_SIGNAL:
        /* A signal to afid-init succeeds without effect, as one to process 1 of a namespace
         * does. */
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

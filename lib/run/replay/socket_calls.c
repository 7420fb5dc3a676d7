/* Decodes the program's stopped calls on sockets, has sockets.c carry them out, and writes the
 * results back. */
#include "run/replay/virtual_network_parts.h"

#include "base/proc.h"
#include "run/replay/walk.h"

#include <netinet/in.h>
#include <poll.h>

enum {
    SOCKET_TYPE_MASK = 0xf,
    MAX_OPTION = 256, /* bytes */
    MAX_OPTIONS = 64, /* that one socket remembers */
};

static Socket *socket_of(const VirtualNetwork *vnet, const Request *request) {
    ProcPath link = proc_fd_path(request->thread, (int)request_argument(request, 0));
    Stamp stamp = stamp_of_path(AT_FDCWD, link.text, 0);
    return S_ISSOCK(stamp.mode) ? g_hash_table_lookup(vnet->sockets, &stamp.inode) : NULL;
}

/* Gives the program the socket, with `flags` as for accept4. Returns 0, or a negative errno with
 * the call still unanswered. */
static int hand_over(const Request *request, const Socket *socket, int flags) {
    fcntl(socket->fd, F_SETFL, flags & SOCK_NONBLOCK);
    return MIN(request_answer_with(request, socket->fd, -1, flags & SOCK_CLOEXEC), 0);
}

static bool answer_socket(VirtualNetwork *vnet, const Request *request) {
    int family = (int)request_argument(request, 0);
    int type = (int)request_argument(request, 1);
    int protocol = (int)request_argument(request, 2);
    bool is_tcp =
        (family == AF_INET || family == AF_INET6) && (protocol == 0 || protocol == IPPROTO_TCP);
    if ((type & SOCKET_TYPE_MASK) != SOCK_STREAM || !(is_tcp || family == AF_UNIX))
        return false;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const Socket *made = fd < 0 ? NULL : sockets_add(vnet, fd, family);
    int result = made ? hand_over(request, made, type) : -errno;
    if (result < 0)
        request_answer(request, result);
    return true;
}

/* Returns 0 or a negative errno. */
static int read_address(const Request *request, const Socket *socket, Address *address) {
    struct sockaddr_storage raw = {0};
    size_t size = (uint32_t)request_argument(request, 2);
    if (size > sizeof raw || size < sizeof raw.ss_family)
        return -EINVAL;
    if (request_read(request, request_argument(request, 1), &raw, size) != size)
        return -EFAULT;
    /* Linux takes a bind with no family as one to all addresses of the socket's family. */
    if (raw.ss_family == AF_UNSPEC && request->call->action == ACTION_BIND)
        raw.ss_family = (sa_family_t)socket->family;
    *address = address_from_socket(&raw, size);
    if (raw.ss_family != socket->family || address->family == AF_UNSPEC)
        return raw.ss_family != socket->family ? -EAFNOSUPPORT : -EINVAL;
    return 0;
}

static char *absolute_path(const VirtualNetwork *vnet, const Request *request,
                           const Address *address) {
    char real[PATH_MAX];
    if (!address_path(address) || !request_descriptor_path(request, AT_FDCWD, real))
        return NULL;
    g_autofree char *directory = walk_seen_path(vnet->scratch, real);
    return g_canonicalize_filename(address->bytes, directory);
}

/* Writes a value as getsockname and getsockopt do. `index` is that of the pointer to it. */
static int write_sized(const Request *request, int index, const void *value, socklen_t size,
                       bool tells_whole_size) {
    socklen_t space = 0;
    uint64_t space_address = request_argument(request, index + 1);
    if (request_read(request, space_address, &space, sizeof space) != sizeof space)
        return -EFAULT;
    if (space > INT32_MAX)
        return -EINVAL;
    space = MIN(space, size);
    return (space == 0 || request_write(request, request_argument(request, index), value, space)) &&
                   request_write(request, space_address, tells_whole_size ? &size : &space,
                                 sizeof size)
               ? 0
               : -EFAULT;
}

static int write_address(const Request *request, const Socket *socket, const Address *address) {
    struct sockaddr_storage raw;
    socklen_t size = address_to_socket(address, socket->family, &raw);
    return write_sized(request, 1, &raw, size, true);
}

/* Returns false, with the call unanswered, if no connection is waiting. */
static bool try_accept(VirtualNetwork *vnet, const Request *request, Socket *listener) {
    Socket *socket = socket_accept(vnet, listener);
    if (!socket) {
        bool is_empty = errno == EAGAIN;
        if (!is_empty)
            request_answer(request, -errno);
        return !is_empty;
    }
    int result = request_argument(request, 1) ? write_address(request, socket, &socket->peer) : 0;
    result = result < 0 ? result : hand_over(request, socket, request_flags(request));
    if (result < 0)
        request_answer(request, result);
    fd_clear(&socket->fd);
    vnet_note_progress(vnet);
    return true;
}

static void answer_accept(VirtualNetwork *vnet, const Request *request, Socket *listener) {
    if (!listener->is_listening) {
        request_answer(request, -EINVAL);
        return;
    }
    if (try_accept(vnet, request, listener))
        return;
    if (fcntl(listener->fd, F_GETFL) & O_NONBLOCK) {
        vnet->empty_accepts++;
        request_answer(request, -EAGAIN);
        return;
    }
    struct timeval limit = {0};
    getsockopt(listener->fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &(socklen_t){sizeof limit});
    int64_t timeout = MIN(limit.tv_sec, INT32_MAX) * NS_PER_S + limit.tv_usec * 1000;
    PendingAccept pending = {*request, listener->inode,
                             timeout ? clock_now(CLOCK_MONOTONIC) + timeout : 0};
    g_array_append_val(vnet->accepts, pending);
}

/* Returns whether the accept is over. A thread that waits for our answer goes from state S to D
 * when a signal comes, and its call must then be interrupted. */
static bool finish_accept(VirtualNetwork *vnet, const PendingAccept *pending) {
    const Request *request = &pending->request;
    Socket *listener = g_hash_table_lookup(vnet->sockets, &pending->listener);
    if (!request_is_waiting(request))
        return true;
    struct pollfd state = {listener ? listener->fd : -1, POLLRDHUP, 0};
    if (state.fd >= 0 && try_accept(vnet, request, listener))
        return true;
    if (state.fd < 0 || poll(&state, 1, 0) > 0)
        request_answer(request, -EINVAL); /* it has been shut down */
    else if (proc_stat(request->thread).state == 'D')
        request_interrupt(request);
    else if (pending->deadline && clock_now(CLOCK_MONOTONIC) >= pending->deadline)
        request_answer(request, -EAGAIN);
    else
        return false;
    return true;
}

void socket_calls_update(VirtualNetwork *vnet) {
    for (guint i = 0; i < vnet->accepts->len;)
        if (finish_accept(vnet, &g_array_index(vnet->accepts, PendingAccept, i)))
            g_array_remove_index(vnet->accepts, i);
        else
            i++;
}

/* Whether the option is one that the real Unix socket lacks, or would give the wrong value for. */
static bool is_emulated_option(const Socket *socket, int level, int name) {
    return socket->family != AF_UNIX &&
           (level != SOL_SOCKET || name == SO_REUSEPORT || name == SO_BINDTODEVICE ||
            name == SO_ZEROCOPY || name == SO_DOMAIN || name == SO_PROTOCOL);
}

static gpointer option_key(int level, int name) {
    return GUINT_TO_POINTER((unsigned)level << 16 ^ (unsigned)name);
}

static void set_option(Socket *socket, const Request *request, int level, int name) {
    int value = 0;
    request_read(request, request_argument(request, 3), &value,
                 MIN(sizeof value, (uint32_t)request_argument(request, 4)));
    if (!socket->options)
        socket->options = g_hash_table_new(NULL, NULL);
    if (g_hash_table_size(socket->options) < MAX_OPTIONS)
        g_hash_table_insert(socket->options, option_key(level, name), GINT_TO_POINTER(value));
}

static void answer_option(Socket *socket, const Request *request) {
    int level = (int)request_argument(request, 1);
    int name = (int)request_argument(request, 2);
    bool sets = request->call->action == ACTION_SET_OPTION;
    bool is_error = !sets && level == SOL_SOCKET && name == SO_ERROR && !socket->is_connected;
    int value[MAX_OPTION / sizeof(int)] = {0};
    if (!is_error && !is_emulated_option(socket, level, name)) {
        request_continue(request);
        return;
    }
    if (sets)
        set_option(socket, request, level, name);
    else if (is_error)
        value[0] = socket->error;
    else if (level == SOL_SOCKET && (name == SO_DOMAIN || name == SO_PROTOCOL))
        value[0] = name == SO_DOMAIN ? socket->family : IPPROTO_TCP;
    else if (socket->options)
        value[0] = GPOINTER_TO_INT(g_hash_table_lookup(socket->options, option_key(level, name)));
    socket->error = is_error ? 0 : socket->error;
    request_answer(request, sets ? 0 : write_sized(request, 3, value, sizeof value, false));
}

static int bind_or_connect(VirtualNetwork *vnet, Socket *socket, const Request *request) {
    Address address = {0};
    int result = read_address(request, socket, &address);
    g_autofree char *path = absolute_path(vnet, request, &address);
    return result < 0                             ? result
           : request->call->action == ACTION_BIND ? socket_bind(vnet, socket, address, path)
                                                  : socket_connect(vnet, socket, &address, path);
}

static void answer_own(VirtualNetwork *vnet, Socket *socket, const Request *request) {
    switch (request->call->action) {
    case ACTION_ACCEPT:
        answer_accept(vnet, request, socket);
        break;
    case ACTION_OWN_NAME:
        request_answer(request, write_address(request, socket, &socket->local));
        break;
    case ACTION_PEER_NAME:
        request_answer(request, socket->is_connected ? write_address(request, socket, &socket->peer)
                                                     : -ENOTCONN);
        break;
    case ACTION_SET_OPTION:
    case ACTION_GET_OPTION:
        answer_option(socket, request);
        break;
    case ACTION_LISTEN:
        request_answer(request, socket_listen(vnet, socket));
        vnet_note_progress(vnet);
        break;
    default:
        request_answer(request, bind_or_connect(vnet, socket, request));
        vnet_note_progress(vnet);
    }
}

/* No connect, listen or accept may continue to the kernel, even on a socket that is not ours. The
 * program could put one of ours behind that number after our check, and ours belong to this
 * process's network namespace. */
bool socket_calls_answer(VirtualNetwork *vnet, const Request *request) {
    const SystemCall *call = request->call;
    if (!system_call_is_for_network(call) || call->action == ACTION_BYPASS)
        return false;
    if (call->action == ACTION_SOCKET)
        return answer_socket(vnet, request);
    Socket *socket = socket_of(vnet, request);
    if (socket)
        answer_own(vnet, socket, request);
    else if (call->action == ACTION_CONNECT)
        request_answer(request, -ENETUNREACH);
    else if (call->action == ACTION_LISTEN || call->action == ACTION_ACCEPT)
        request_answer(request, -EOPNOTSUPP);
    else if (call->action == ACTION_BIND)
        return false;
    else
        request_continue(request);
    return true;
}

/* Takes the stopped calls on sockets apart, and gives the program their results. */
#include "run/replay/exchange_parts.h"

#include "base/proc.h"
#include "base/stamp.h"
#include "run/replay/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>

enum {
    SOCKET_TYPE_MASK = 0xf,
    MAX_OPTION = 256, /* bytes */
    MAX_OPTIONS = 64, /* that one socket remembers */
};

static Socket *socket_of(const Exchange *exchange, const Request *request) {
    ProcPath link = proc_fd_path(request->thread, (int)request_argument(request, 0));
    Stamp stamp = stamp_of_path(AT_FDCWD, link.text, 0);
    return S_ISSOCK(stamp.mode) ? g_hash_table_lookup(exchange->sockets, &stamp.inode) : NULL;
}

/* `flags` as for accept4. Returns 0 or a negative errno, with the call still waiting. */
static int hand_over(const Request *request, const Socket *socket, int flags) {
    fcntl(socket->fd, F_SETFL, flags & SOCK_NONBLOCK);
    return MIN(request_answer_with(request, socket->fd, -1, flags & SOCK_CLOEXEC), 0);
}

static bool answer_socket(Exchange *exchange, const Request *request) {
    int family = (int)request_argument(request, 0);
    int type = (int)request_argument(request, 1);
    int protocol = (int)request_argument(request, 2);
    bool is_tcp =
        (family == AF_INET || family == AF_INET6) && (protocol == 0 || protocol == IPPROTO_TCP);
    if ((type & SOCKET_TYPE_MASK) != SOCK_STREAM || !(is_tcp || family == AF_UNIX))
        return false;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const Socket *made = fd < 0 ? NULL : sockets_add(exchange, fd, family);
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
    /* Linux lets a program that has left the family out bind to all addresses. */
    if (raw.ss_family == AF_UNSPEC && request->call->action == ACTION_BIND)
        raw.ss_family = (sa_family_t)socket->family;
    *address = address_from_socket(&raw, size);
    if (raw.ss_family != socket->family || address->family == AF_UNSPEC)
        return raw.ss_family != socket->family ? -EAFNOSUPPORT : -EINVAL;
    return 0;
}

static char *absolute_path(const Exchange *exchange, const Request *request,
                           const Address *address) {
    char real[PATH_MAX];
    if (!address_path(address) || !request_descriptor_path(request, AT_FDCWD, real))
        return NULL;
    g_autofree char *directory = walk_seen_path(exchange->scratch, real);
    return g_canonicalize_filename(address->bytes, directory);
}

/* Writes a value as getsockname and getsockopt do. `index` is that of the pointer to it. */
static int write_sized(const Request *request, int index, const void *value, socklen_t size,
                       bool tells_whole_size) {
    socklen_t room = 0;
    uint64_t room_address = request_argument(request, index + 1);
    if (request_read(request, room_address, &room, sizeof room) != sizeof room)
        return -EFAULT;
    if (room > INT32_MAX)
        return -EINVAL;
    room = MIN(room, size);
    return (room == 0 || request_write(request, request_argument(request, index), value, room)) &&
                   request_write(request, room_address, tells_whole_size ? &size : &room,
                                 sizeof size)
               ? 0
               : -EFAULT;
}

static int write_address(const Request *request, const Socket *socket, const Address *address) {
    struct sockaddr_storage raw;
    socklen_t size = address_to_socket(address, socket->family, &raw);
    return write_sized(request, 1, &raw, size, true);
}

static bool try_accept(Exchange *exchange, const Request *request, Socket *listener) {
    Socket *socket = socket_accept(exchange, listener);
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
    exchange_note_move(exchange);
    return true;
}

static void answer_accept(Exchange *exchange, const Request *request, Socket *listener) {
    if (!listener->is_listening) {
        request_answer(request, -EINVAL);
        return;
    }
    if (try_accept(exchange, request, listener))
        return;
    if (fcntl(listener->fd, F_GETFL) & O_NONBLOCK) {
        exchange->empty_accepts++;
        request_answer(request, -EAGAIN);
        return;
    }
    struct timeval limit = {0};
    getsockopt(listener->fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &(socklen_t){sizeof limit});
    int64_t patience = MIN(limit.tv_sec, INT32_MAX) * NS_PER_S + limit.tv_usec * 1000;
    Accepting accepting = {*request, listener->inode,
                           patience ? clock_now(CLOCK_MONOTONIC) + patience : 0};
    g_array_append_val(exchange->accepting, accepting);
}

/* A held thread sleeps lightly until a signal comes, and deeply from then on. */
static bool end_accepting(Exchange *exchange, const Accepting *accepting) {
    const Request *request = &accepting->request;
    Socket *listener = g_hash_table_lookup(exchange->sockets, &accepting->listener);
    if (!request_is_waiting(request))
        return true;
    struct pollfd state = {listener ? listener->fd : -1, POLLRDHUP, 0};
    if (state.fd >= 0 && try_accept(exchange, request, listener))
        return true;
    if (state.fd < 0 || poll(&state, 1, 0) > 0)
        request_answer(request, -EINVAL); /* it has been shut down */
    else if (proc_stat(request->thread).state == 'D')
        request_interrupt(request);
    else if (accepting->deadline && clock_now(CLOCK_MONOTONIC) >= accepting->deadline)
        request_answer(request, -EAGAIN);
    else
        return false;
    return true;
}

void socket_calls_attend(Exchange *exchange) {
    for (guint i = 0; i < exchange->accepting->len;)
        if (end_accepting(exchange, &g_array_index(exchange->accepting, Accepting, i)))
            g_array_remove_index(exchange->accepting, i);
        else
            i++;
}

/* A Unix socket has all others too. */
static bool is_option_of_ours(const Socket *socket, int level, int name) {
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
    if (!is_error && !is_option_of_ours(socket, level, name)) {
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

static int bind_or_connect(Exchange *exchange, Socket *socket, const Request *request) {
    Address address = {0};
    int result = read_address(request, socket, &address);
    g_autofree char *path = absolute_path(exchange, request, &address);
    return result < 0 ? result
           : request->call->action == ACTION_BIND
               ? socket_bind(exchange, socket, address, path)
               : socket_connect(exchange, socket, &address, path);
}

static void answer_own(Exchange *exchange, Socket *socket, const Request *request) {
    switch (request->call->action) {
    case ACTION_ACCEPT:
        answer_accept(exchange, request, socket);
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
        request_answer(request, socket_listen(exchange, socket));
        exchange_note_move(exchange);
        break;
    default:
        request_answer(request, bind_or_connect(exchange, socket, request));
        exchange_note_move(exchange);
    }
}

/* The program could put one of our sockets behind the number before the kernel looks. Those belong
 * to the daemon's network, so nothing may go on that would connect one or make it listen. */
bool socket_calls_answer(Exchange *exchange, const Request *request) {
    const SystemCall *call = request->call;
    if (!system_call_is_for_network(call) || call->action == ACTION_BYPASS)
        return false;
    if (call->action == ACTION_SOCKET)
        return answer_socket(exchange, request);
    Socket *socket = socket_of(exchange, request);
    if (socket)
        answer_own(exchange, socket, request);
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

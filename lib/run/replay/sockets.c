/* What bind, listen, connect and accept do in a replay's network.
 *
 * Our descriptor for a socket shares its blocking mode with the program's. So a call is made on it
 * only when it cannot block: nobody else accepts, and no queue is let fill up. */
#include "run/replay/exchange_parts.h"

#include "base/stamp.h"
#include "run/replay/rest.h"
#include "run/replay/scratch_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_SOCKETS = 1 << 16,
    MAX_LOOSE = 128, /* older ones are taken to have been closed */
    MAX_LISTENING = 64,
    BACKLOG = 120,
    FIRST_PORT = 20000, /* below those that Linux gives out, and so below the recorded ones */
    PORTS = 12000,
    DOOR = 0,
};

static struct sockaddr_un real_name(const Exchange *exchange, uint64_t inode) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    (void)snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d/%" PRIu64,
                   exchange->folder, inode);
    return name;
}

static int listen_as(const Exchange *exchange, int fd, uint64_t inode) {
    struct sockaddr_un name = real_name(exchange, inode);
    return bind(fd, (struct sockaddr *)&name, sizeof name) < 0 || listen(fd, BACKLOG + 1) < 0
               ? -errno
               : 0;
}

/* The machine may allow shorter queues than BACKLOG. */
static int connect_to(const Exchange *exchange, int fd, uint64_t inode) {
    struct sockaddr_un name = real_name(exchange, inode);
    int flags = fcntl(fd, F_GETFL);
    fcntl(fd, F_SETFL, flags | O_NONBLOCK);
    int result = connect(fd, (struct sockaddr *)&name, sizeof name) < 0 ? -errno : 0;
    fcntl(fd, F_SETFL, flags);
    return result;
}

bool sockets_open_door(Exchange *exchange) {
    exchange->door = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return exchange->door >= 0 && listen_as(exchange, exchange->door, DOOR) == 0;
}

void socket_free(Socket *socket) {
    fd_clear(&socket->fd);
    g_clear_pointer(&socket->options, g_hash_table_unref);
    g_queue_clear_full(&socket->arrivals, g_free);
    g_free(socket->path);
    g_free(socket);
}

void sockets_forget_all(Exchange *exchange) {
    g_queue_clear(&exchange->loose);
    g_ptr_array_set_size(exchange->listening, 0);
    g_hash_table_remove_all(exchange->sockets);
    g_hash_table_remove_all(exchange->claimed);
    exchange->ports = 0;
}

Socket *sockets_add(Exchange *exchange, int fd, int family) {
    if (g_hash_table_size(exchange->sockets) >= MAX_SOCKETS) {
        close(fd);
        errno = ENFILE;
        return NULL;
    }
    Socket *socket = g_new0(Socket, 1);
    *socket = (Socket){.inode = stamp_of_fd(fd).inode, .fd = fd, .family = family};
    g_hash_table_insert(exchange->sockets, &socket->inode, socket);
    g_queue_push_tail(&exchange->loose, socket);
    if (exchange->loose.length > MAX_LOOSE)
        fd_clear(&((Socket *)g_queue_pop_head(&exchange->loose))->fd);
    return socket;
}

/* Our descriptor keeps a socket listening that the program has closed. */
static bool is_still_there(Exchange *exchange, Socket *listener) {
    if (rest_holds_socket(exchange->init, listener->inode))
        return true;
    g_ptr_array_remove(exchange->listening, listener);
    fd_clear(&listener->fd);
    listener->is_listening = false;
    return false;
}

static Socket *find_listener(Exchange *exchange, const Address *address, const char *path) {
    for (guint i = exchange->listening->len; i-- > 0;) {
        Socket *listener = exchange->listening->pdata[i];
        if ((path ? g_strcmp0(path, listener->path) == 0
                  : address_reaches(address, &listener->local)) &&
            is_still_there(exchange, listener))
            return listener;
    }
    return NULL;
}

static bool is_port_taken(const Exchange *exchange, uint16_t port) {
    for (const GList *link = exchange->loose.head; link; link = link->next)
        if (((const Socket *)link->data)->local.port == port)
            return true;
    return false;
}

static uint16_t new_port(Exchange *exchange) {
    return (uint16_t)(FIRST_PORT + exchange->ports++ % PORTS);
}

/* The failing run may have shown the port that it got. */
static uint16_t port_to_listen_on(Exchange *exchange) {
    FOR_EACH (const Listener, listener, exchange->network->listeners) {
        uint16_t port = address_from_text(listener->address).port;
        if (port && !listener->error && !g_hash_table_contains(exchange->claimed, listener) &&
            !is_port_taken(exchange, port))
            return port;
    }
    return new_port(exchange);
}

static int recorded_bind_error(Exchange *exchange, const Address *address) {
    FOR_EACH (Listener, listener, exchange->network->listeners) {
        Address recorded = address_from_text(listener->address);
        if (address_equal(&recorded, address) &&
            !g_hash_table_contains(exchange->claimed, listener)) {
            if (listener->error)
                g_hash_table_add(exchange->claimed, listener);
            return (int)listener->error;
        }
    }
    return 0;
}

int socket_bind(Exchange *exchange, Socket *socket, Address address, const char *path) {
    if (socket->is_bound || socket->is_connected)
        return -EINVAL;
    int error = recorded_bind_error(exchange, &address);
    if (!error && path)
        error = scratch_put_socket(exchange->scratch, path);
    if (error)
        return error == EEXIST ? -EADDRINUSE : -error;
    if (address_is_internet(&address) && address.port == 0)
        address.port = port_to_listen_on(exchange);
    socket->local = address;
    socket->path = g_strdup(path);
    socket->is_bound = true;
    return 0;
}

/* The one of that address; failing that, the next of its kind, as the address may have been edited.
 */
static int64_t claim_listener(Exchange *exchange, const Address *address) {
    for (int by_kind = 0; by_kind <= 1; by_kind++)
        FOR_EACH (Listener, listener, exchange->network->listeners) {
            Address recorded = address_from_text(listener->address);
            bool fits = by_kind ? address_is_internet(&recorded) == address_is_internet(address)
                                : address_equal(&recorded, address);
            if (fits && !listener->error && g_hash_table_add(exchange->claimed, listener))
                return listener_index + 1;
        }
    return 0;
}

int socket_listen(Exchange *exchange, Socket *socket) {
    if (socket->is_listening)
        return 0;
    if (socket->fd < 0 || (!socket->is_bound && socket->family == AF_UNIX))
        return -EINVAL;
    for (guint i = exchange->listening->len >= MAX_LISTENING ? MAX_LISTENING : 0; i-- > 0;)
        is_still_there(exchange, exchange->listening->pdata[i]);
    int result = exchange->listening->len < MAX_LISTENING
                     ? listen_as(exchange, socket->fd, socket->inode)
                     : -ENOBUFS;
    if (result < 0)
        return result;
    if (!socket->is_bound) {
        Address any = address_from_host(socket->family == AF_INET ? "0.0.0.0" : "::");
        socket_bind(exchange, socket, any, NULL);
    }
    socket->is_listening = true;
    socket->recorded = claim_listener(exchange, &socket->local);
    g_queue_remove(&exchange->loose, socket);
    g_ptr_array_add(exchange->listening, socket);
    return 0;
}

static int join_queue(const Exchange *exchange, Socket *listener, int fd, Arrival arrival) {
    int result = listener->arrivals.length < BACKLOG ? connect_to(exchange, fd, listener->inode)
                                                     : -ECONNREFUSED;
    if (result == 0)
        g_queue_push_tail(&listener->arrivals, g_memdup2(&arrival, sizeof arrival));
    return result;
}

int sockets_knock(void *context, Peer *peer) {
    const Exchange *exchange = context;
    const Connection *connection = peer_connection(peer);
    FOR_EACH (Socket, listener, exchange->listening) {
        if (listener->recorded != connection->listener)
            continue;
        g_auto(Fd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        Arrival arrival = {peer, address_from_text(connection->peer),
                           address_from_text(connection->local)};
        if (fd >= 0 && join_queue(exchange, listener, fd, arrival) == 0)
            return g_steal_fd(&fd);
    }
    return -1;
}

Socket *socket_accept(Exchange *exchange, Socket *listener) {
    errno = EAGAIN;
    int fd = listener->arrivals.length > 0 ? accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC) : -1;
    g_autofree Arrival *arrival = fd >= 0 ? g_queue_pop_head(&listener->arrivals) : NULL;
    Socket *socket = arrival ? sockets_add(exchange, fd, listener->family) : NULL;
    if (!socket)
        return NULL;
    g_queue_remove(&exchange->loose, socket);
    socket->local = arrival->to;
    socket->peer = arrival->from;
    socket->is_connected = true;
    if (arrival->peer)
        peers_open(exchange->peers, arrival->peer, -1, fd);
    return socket;
}

/* With our descriptor gone, the other end sees it when the program closes its own. */
static void let_go(Exchange *exchange, Socket *socket, const Address *peer) {
    g_queue_remove(&exchange->loose, socket);
    fd_clear(&socket->fd);
    socket->peer = *peer;
    socket->is_connected = socket->error == 0;
}

static int connect_to_peer(Exchange *exchange, Socket *socket, const Address *address, Peer *peer) {
    const Connection *connection = peer_connection(peer);
    bool is_delayed = connection->was_delayed && (fcntl(socket->fd, F_GETFL) & O_NONBLOCK);
    if (connection->error && !is_delayed) {
        peers_open(exchange->peers, peer, -1, -1);
        return (int)-connection->error;
    }
    /* One is left there if we ran out of descriptors. */
    for (int stale; (stale = accept4(exchange->door, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        close(stale);
    int result = connect_to(exchange, socket->fd, DOOR);
    int ours = result < 0 ? -1 : accept4(exchange->door, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (ours < 0)
        return result < 0 ? result : -errno;
    peers_open(exchange->peers, peer, ours, socket->fd);
    socket->local = address_from_text(connection->local);
    socket->error = (int)connection->error;
    socket->owes_success = is_delayed;
    let_go(exchange, socket, address);
    return is_delayed ? -EINPROGRESS : 0;
}

static int connect_within(Exchange *exchange, Socket *socket, Socket *listener,
                          const Address *address) {
    if (address_is_internet(address) && !socket->is_bound) {
        socket->local = *address;
        socket->local.port = new_port(exchange);
    }
    int result =
        join_queue(exchange, listener, socket->fd, (Arrival){NULL, socket->local, *address});
    if (result == 0)
        let_go(exchange, socket, address);
    exchange->has_inner = true;
    return result;
}

static int connect_again(Socket *socket) {
    int result = socket->error          ? -socket->error
                 : socket->owes_success ? 0
                 : socket->is_connected ? -EISCONN
                                        : -ECONNABORTED;
    socket->error = 0;
    socket->owes_success = false;
    return result;
}

int socket_connect(Exchange *exchange, Socket *socket, const Address *address, const char *path) {
    if (socket->fd < 0 || socket->is_listening)
        return socket->is_listening ? -EISCONN : connect_again(socket);
    Peer *peer = peers_find(exchange->peers, address);
    if (peer)
        return connect_to_peer(exchange, socket, address, peer);
    Socket *listener = find_listener(exchange, address, path);
    if (listener)
        return connect_within(exchange, socket, listener, address);
    /* libc asks for nscd by itself, and does without. */
    g_autofree char *text = address_to_text(address);
    if (!strstr(text, "/nscd/"))
        string_replace(&exchange->scratch->outcome->refused,
                       g_strdup_printf("its case has no further connection to %s", text));
    return address_path(address) ? -ENOENT : -ECONNREFUSED;
}

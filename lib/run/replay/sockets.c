/* What bind, listen, connect and accept do in a replay's network.
 *
 * Our descriptor for a socket shares its blocking mode with the program's. So we make a call on it
 * only when that cannot block: nobody else accepts, and no queue is allowed to fill up. */
#include "run/replay/virtual_network_parts.h"

#include "base/proc.h"
#include "run/replay/outcome.h"
#include "run/replay/scratch_parts.h"

enum {
    MAX_SOCKETS = 1 << 16,
    MAX_UNCONNECTED = 128, /* older ones are assumed to have been closed */
    MAX_LISTENING = 64,
    BACKLOG = 120,
    FIRST_PORT = 20000, /* below Linux's ephemeral ports, and so below the recorded ones */
    PORTS = 12000,
    PEER_LISTENER = 0, /* in place of an inode, in real_name */
};

/* The address that a listening socket really has: a file in our private folder. */
static struct sockaddr_un real_name(const VirtualNetwork *vnet, uint64_t inode) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    (void)snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d/%" PRIu64, vnet->folder,
                   inode);
    return name;
}

static int listen_as(const VirtualNetwork *vnet, int fd, uint64_t inode) {
    struct sockaddr_un name = real_name(vnet, inode);
    return bind(fd, (struct sockaddr *)&name, sizeof name) < 0 || listen(fd, BACKLOG + 1) < 0
               ? -errno
               : 0;
}

/* The connect must not block, although the machine may allow shorter queues than BACKLOG. */
static int connect_to(const VirtualNetwork *vnet, int fd, uint64_t inode) {
    struct sockaddr_un name = real_name(vnet, inode);
    int flags = fcntl(fd, F_GETFL);
    fcntl(fd, F_SETFL, flags | O_NONBLOCK);
    int result = connect(fd, (struct sockaddr *)&name, sizeof name) < 0 ? -errno : 0;
    fcntl(fd, F_SETFL, flags);
    return result;
}

bool sockets_open_peer_listener(VirtualNetwork *vnet) {
    vnet->peer_listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return vnet->peer_listener >= 0 && listen_as(vnet, vnet->peer_listener, PEER_LISTENER) == 0;
}

void socket_free(Socket *socket) {
    fd_clear(&socket->fd);
    g_clear_pointer(&socket->options, g_hash_table_unref);
    g_queue_clear_full(&socket->pending, g_free);
    g_free(socket->path);
    g_free(socket);
}

void sockets_forget_all(VirtualNetwork *vnet) {
    g_queue_clear(&vnet->unconnected);
    g_ptr_array_set_size(vnet->listening, 0);
    g_hash_table_remove_all(vnet->sockets);
    g_hash_table_remove_all(vnet->claimed);
    vnet->ports = 0;
}

Socket *sockets_add(VirtualNetwork *vnet, int fd, int family) {
    if (g_hash_table_size(vnet->sockets) >= MAX_SOCKETS) {
        close(fd);
        errno = ENFILE;
        return NULL;
    }
    Socket *socket = g_new0(Socket, 1);
    *socket = (Socket){.inode = stamp_of_fd(fd).inode, .fd = fd, .family = family};
    g_hash_table_insert(vnet->sockets, &socket->inode, socket);
    g_queue_push_tail(&vnet->unconnected, socket);
    if (vnet->unconnected.length > MAX_UNCONNECTED)
        fd_clear(&((Socket *)g_queue_pop_head(&vnet->unconnected))->fd);
    return socket;
}

typedef struct {
    uint64_t inode;
    bool is_held;
} SocketSearch;

static void search_process(int pid, void *context) {
    SocketSearch *search = context;
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, proc_path(pid, "fd").text);
    for (guint i = 0; i < names->len && !search->is_held; i++) {
        int fd = (int)g_ascii_strtoll(names->pdata[i], NULL, 10);
        Stamp stamp = stamp_of_path(AT_FDCWD, proc_fd_path(pid, fd).text, 0);
        search->is_held = S_ISSOCK(stamp.mode) && stamp.inode == search->inode;
    }
}

/* Whether the program still has the listener open. If not, it is closed here too, as our own
 * descriptor would keep it listening. */
static bool is_still_there(VirtualNetwork *vnet, Socket *listener) {
    SocketSearch search = {listener->inode, false};
    proc_each_descendant(vnet->init, search_process, &search);
    if (search.is_held)
        return true;
    g_ptr_array_remove(vnet->listening, listener);
    fd_clear(&listener->fd);
    listener->is_listening = false;
    return false;
}

static Socket *find_listener(VirtualNetwork *vnet, const Address *address, const char *path) {
    for (guint i = vnet->listening->len; i-- > 0;) {
        Socket *listener = vnet->listening->pdata[i];
        if ((path ? g_strcmp0(path, listener->path) == 0
                  : address_reaches(address, &listener->local)) &&
            is_still_there(vnet, listener))
            return listener;
    }
    return NULL;
}

static bool is_port_taken(const VirtualNetwork *vnet, uint16_t port) {
    for (const GList *link = vnet->unconnected.head; link; link = link->next)
        if (((const Socket *)link->data)->local.port == port)
            return true;
    return false;
}

static uint16_t new_port(VirtualNetwork *vnet) {
    return (uint16_t)(FIRST_PORT + vnet->ports++ % PORTS);
}

/* A bind to port 0 gets the port that the failing run got, because that may show in its output. */
static uint16_t port_to_listen_on(VirtualNetwork *vnet) {
    FOR_EACH (const Listener, listener, vnet->network->listeners) {
        uint16_t port = address_from_text(listener->address).port;
        if (port && !listener->error && !g_hash_table_contains(vnet->claimed, listener) &&
            !is_port_taken(vnet, port))
            return port;
    }
    return new_port(vnet);
}

static int recorded_bind_error(VirtualNetwork *vnet, const Address *address) {
    FOR_EACH (Listener, listener, vnet->network->listeners) {
        Address recorded = address_from_text(listener->address);
        if (address_equal(&recorded, address) && !g_hash_table_contains(vnet->claimed, listener)) {
            if (listener->error)
                g_hash_table_add(vnet->claimed, listener);
            return (int)listener->error;
        }
    }
    return 0;
}

int socket_bind(VirtualNetwork *vnet, Socket *socket, Address address, const char *path) {
    if (socket->is_bound || socket->is_connected)
        return -EINVAL;
    int error = recorded_bind_error(vnet, &address);
    if (!error && path)
        error = scratch_put_socket(vnet->scratch, path);
    if (error)
        return error == EEXIST ? -EADDRINUSE : -error;
    if (address_is_internet(&address) && address.port == 0)
        address.port = port_to_listen_on(vnet);
    socket->local = address;
    socket->path = g_strdup(path);
    socket->is_bound = true;
    return 0;
}

/* Returns 1 + the index of the recorded listener with that address. Failing that it takes the next
 * of the same kind, because the address may have been edited since. */
static int64_t claim_listener(VirtualNetwork *vnet, const Address *address) {
    for (int by_kind = 0; by_kind <= 1; by_kind++)
        FOR_EACH (Listener, listener, vnet->network->listeners) {
            Address recorded = address_from_text(listener->address);
            bool fits = by_kind ? address_is_internet(&recorded) == address_is_internet(address)
                                : address_equal(&recorded, address);
            if (fits && !listener->error && g_hash_table_add(vnet->claimed, listener))
                return listener_index + 1;
        }
    return 0;
}

int socket_listen(VirtualNetwork *vnet, Socket *socket) {
    if (socket->is_listening)
        return 0;
    if (socket->fd < 0 || (!socket->is_bound && socket->family == AF_UNIX))
        return -EINVAL;
    for (guint i = vnet->listening->len >= MAX_LISTENING ? MAX_LISTENING : 0; i-- > 0;)
        is_still_there(vnet, vnet->listening->pdata[i]);
    int result = vnet->listening->len < MAX_LISTENING ? listen_as(vnet, socket->fd, socket->inode)
                                                      : -ENOBUFS;
    if (result < 0)
        return result;
    if (!socket->is_bound) {
        Address any = address_from_host(socket->family == AF_INET ? "0.0.0.0" : "::");
        socket_bind(vnet, socket, any, NULL);
    }
    socket->is_listening = true;
    socket->recorded = claim_listener(vnet, &socket->local);
    g_queue_remove(&vnet->unconnected, socket);
    g_ptr_array_add(vnet->listening, socket);
    return 0;
}

static int join_queue(const VirtualNetwork *vnet, Socket *listener, int fd,
                      PendingConnection incoming) {
    int result =
        listener->pending.length < BACKLOG ? connect_to(vnet, fd, listener->inode) : -ECONNREFUSED;
    if (result == 0)
        g_queue_push_tail(&listener->pending, g_memdup2(&incoming, sizeof incoming));
    return result;
}

int sockets_connect_peer(void *context, Peer *peer) {
    const VirtualNetwork *vnet = context;
    const Connection *connection = peer_connection(peer);
    FOR_EACH (Socket, listener, vnet->listening) {
        if (listener->recorded != connection->listener)
            continue;
        g_auto(Fd) fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        PendingConnection incoming = {peer, address_from_text(connection->peer),
                                      address_from_text(connection->local)};
        if (fd >= 0 && join_queue(vnet, listener, fd, incoming) == 0)
            return g_steal_fd(&fd);
    }
    return -1;
}

Socket *socket_accept(VirtualNetwork *vnet, Socket *listener) {
    errno = EAGAIN;
    int fd = listener->pending.length > 0 ? accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC) : -1;
    g_autofree PendingConnection *incoming = fd >= 0 ? g_queue_pop_head(&listener->pending) : NULL;
    Socket *socket = incoming ? sockets_add(vnet, fd, listener->family) : NULL;
    if (!socket)
        return NULL;
    g_queue_remove(&vnet->unconnected, socket);
    socket->local = incoming->to;
    socket->peer = incoming->from;
    socket->is_connected = true;
    if (incoming->peer)
        peers_open(vnet->peers, incoming->peer, -1, fd);
    return socket;
}

/* Closes our descriptor of a connected socket, so that the other end notices when the program
 * closes its own. */
static void hand_off(VirtualNetwork *vnet, Socket *socket, const Address *peer) {
    g_queue_remove(&vnet->unconnected, socket);
    fd_clear(&socket->fd);
    socket->peer = *peer;
    socket->is_connected = socket->error == 0;
}

static int connect_to_peer(VirtualNetwork *vnet, Socket *socket, const Address *address,
                           Peer *peer) {
    const Connection *connection = peer_connection(peer);
    bool is_delayed = connection->was_delayed && (fcntl(socket->fd, F_GETFL) & O_NONBLOCK);
    if (connection->error && !is_delayed) {
        peers_open(vnet->peers, peer, -1, -1);
        return (int)-connection->error;
    }
    /* An earlier connection is still in the queue if we ran out of descriptors then. */
    for (int stale; (stale = accept4(vnet->peer_listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        close(stale);
    int result = connect_to(vnet, socket->fd, PEER_LISTENER);
    int ours =
        result < 0 ? -1 : accept4(vnet->peer_listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (ours < 0)
        return result < 0 ? result : -errno;
    peers_open(vnet->peers, peer, ours, socket->fd);
    socket->local = address_from_text(connection->local);
    socket->error = (int)connection->error;
    socket->owes_success = is_delayed;
    hand_off(vnet, socket, address);
    return is_delayed ? -EINPROGRESS : 0;
}

static int connect_within(VirtualNetwork *vnet, Socket *socket, Socket *listener,
                          const Address *address) {
    if (address_is_internet(address) && !socket->is_bound) {
        socket->local = *address;
        socket->local.port = new_port(vnet);
    }
    int result =
        join_queue(vnet, listener, socket->fd, (PendingConnection){NULL, socket->local, *address});
    if (result == 0)
        hand_off(vnet, socket, address);
    vnet->has_inner = true;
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

int socket_connect(VirtualNetwork *vnet, Socket *socket, const Address *address, const char *path) {
    if (socket->fd < 0 || socket->is_listening)
        return socket->is_listening ? -EISCONN : connect_again(socket);
    Peer *peer = peers_find(vnet->peers, address);
    if (peer)
        return connect_to_peer(vnet, socket, address, peer);
    Socket *listener = find_listener(vnet, address, path);
    if (listener)
        return connect_within(vnet, socket, listener, address);
    /* libc tries nscd by itself and does without it, so that is no refusal. */
    g_autofree char *text = address_to_text(address);
    if (!strstr(text, "/nscd/"))
        outcome_note_refusal(vnet->scratch->outcome, "its case has no further connection to ",
                             text);
    return address_path(address) ? -ENOENT : -ECONNREFUSED;
}

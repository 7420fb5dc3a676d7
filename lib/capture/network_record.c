/* Adds to a case what its programs received from outside it, and the hosts that they looked up. */
#include "capture/recording.h"

#include "model/address.h"

#include <arpa/inet.h>

enum {
    FIRST_DISPLAY_PORT = 6000,
    DISPLAYS = 64,
    TLS_HANDSHAKE = 22,
    TLS_MAJOR_VERSION = 3,
};

typedef struct {
    const Event *event;
    LogSocket facts;
    Address local;
    Address peer;
    guint number; /* among the case's listeners or connections, from 1; 0 if it is left out */
    GString *bytes;
    size_t ahead;  /* how many of those bytes it has only peeked at */
    guint growing; /* 1 + the index of its last step, if more bytes may belong to it; else 0 */
} Socket;

typedef struct {
    const Capture *capture;
    const Process *top;
    Case *test_case;
    Network *network;
    GPtrArray *sockets;
    GHashTable *by_event;
    GArray *steps;
    uint32_t used;
    int64_t time;
} Collector;

static void socket_free(Socket *socket) {
    g_string_free(socket->bytes, TRUE);
    g_free(socket);
}

static void add_gap(Case *test_case, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_gap(Case *test_case, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *gap = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    strings_add_once(test_case->gaps, gap);
}

static void find_sockets(Collector *collector) {
    FOR_EACH (const Event, event, collector->capture->trace->events) {
        if (event->type != EVENT_SOCKET || event->length != sizeof(LogSocket) ||
            !process_within(event->process, collector->top) ||
            collector->sockets->len >= LOG_MAX_SOCKETS)
            continue;
        if (event->value == SOCKET_UNSEEN) {
            add_gap(collector->test_case, "what %s received from the network is missing, as %s",
                    path_name(event->process->executable),
                    event->process->flags & START_OWN_FILTER
                        ? "it installed a seccomp filter"
                        : "the preload library cannot enter it");
            continue;
        }
        Socket *socket = g_new0(Socket, 1);
        memcpy(&socket->facts, event->data, sizeof socket->facts);
        socket->event = event;
        socket->local = address_from_socket(&socket->facts.local.raw, socket->facts.local.size);
        socket->peer = address_from_socket(&socket->facts.peer.raw, socket->facts.peer.size);
        socket->bytes = g_string_new(NULL);
        g_ptr_array_add(collector->sockets, socket);
        g_hash_table_insert(collector->by_event, (Event *)event, socket);
    }
}

static bool is_on_this_machine(const Socket *socket) {
    const Address *peer = &socket->peer;
    return peer->family == AF_UNIX || address_is_loopback(peer) || address_is_any(peer) ||
           (peer->size == socket->local.size &&
            memcmp(peer->bytes, socket->local.bytes, peer->size) == 0);
}

static bool is_other_end(const Socket *socket, const Socket *other) {
    bool is_its_process = socket->facts.peer_pid > 0 && socket->facts.peer_pid == other->facts.pid;
    if (socket->event->value == SOCKET_CONNECTED)
        return other->event->value == SOCKET_LISTENING && other->facts.error == 0 &&
               (is_its_process ||
                (is_on_this_machine(socket) && address_reaches(&socket->peer, &other->local)));
    return other->event->value == SOCKET_CONNECTED &&
           (is_its_process ||
            (address_is_internet(&socket->peer) && address_equal(&socket->peer, &other->local)));
}

/* Whether both ends of the connection belong to the case, so that a replay makes it again. */
static bool is_inner(const Collector *collector, const Socket *socket) {
    FOR_EACH (const Socket, other, collector->sockets)
        if (is_other_end(socket, other))
            return true;
    return false;
}

static bool holds_keys(const Address *address) {
    const char *path = address_path(address);
    return path &&
           (path_is_secret(path) || strstr(path, "/ssh-") || strstr(path, "gpg-agent") ||
            strstr(path, "/keyring") || strstr(path, "ssh-agent") || strstr(path, "openssh_agent"));
}

static bool is_display(const Address *address, const char *text) {
    return address->family == AF_UNIX
               ? strstr(text, ".X11-unix/") || strstr(text, "/wayland-")
               : address_is_loopback(address) && address->port >= FIRST_DISPLAY_PORT &&
                     address->port < FIRST_DISPLAY_PORT + DISPLAYS;
}

static void list_listeners(const Collector *collector) {
    g_autoptr(GHashTable) inodes = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH (Socket, socket, collector->sockets) {
        if (socket->event->value != SOCKET_LISTENING || socket->local.family == AF_UNSPEC ||
            (socket->facts.error == 0 &&
             !g_hash_table_add(inodes, (void *)&socket->event->stamp.inode)))
            continue;
        Listener *listener = listener_new();
        *listener = (Listener){address_to_text(&socket->local), socket->facts.error};
        g_ptr_array_add(collector->network->listeners, listener);
        socket->number = collector->network->listeners->len;
    }
}

/* The number of the listener that accepted the connection, or 0 if the case inherited that
 * listener. */
static guint listener_of(const Collector *collector, const Socket *accepted) {
    FOR_EACH (const Socket, socket, collector->sockets)
        if (socket->event->value == SOCKET_LISTENING && socket->facts.error == 0 &&
            socket->event->stamp.inode == accepted->facts.listener)
            return socket->number;
    return 0;
}

static void list_connection(const Collector *collector, Socket *socket) {
    bool was_accepted = socket->event->value == SOCKET_ACCEPTED;
    guint listener = was_accepted ? listener_of(collector, socket) : 0;
    /* A peer that has gone by the time of accept has no address any more. */
    Address peer = socket->peer.family == AF_UNSPEC && was_accepted ? socket->local : socket->peer;
    g_autofree char *text = address_to_text(&peer);
    if (was_accepted && listener == 0) {
        add_gap(collector->test_case, "it accepted connections on a socket that it had inherited");
    } else if (holds_keys(&peer) && socket->facts.error == 0) {
        add_gap(collector->test_case,
                "it talked to %s, whose answers look secret and are not stored", text);
    } else if (text) {
        Connection *connection = connection_new();
        *connection =
            (Connection){g_steal_pointer(&text), address_to_text(&socket->local), listener,
                         socket->facts.error,    socket->facts.was_delayed != 0,  0};
        g_ptr_array_add(collector->network->connections, connection);
        socket->number = collector->network->connections->len;
    }
}

static void list_connections(const Collector *collector) {
    FOR_EACH (Socket, socket, collector->sockets) {
        if (socket->event->value != SOCKET_CONNECTED && socket->event->value != SOCKET_ACCEPTED)
            continue;
        if (is_inner(collector, socket))
            collector->network->has_inner = true;
        else
            list_connection(collector, socket);
    }
}

static void add_step(Collector *collector, Socket *socket, const Event *event, StepKind kind,
                     size_t size) {
    NetworkStep step = {socket->number - 1, kind, size,
                        kind == STEP_OPEN ? 0 : (uint64_t)event->stamp.size};
    NetworkStep *last = kind == STEP_DATA && socket->growing
                            ? &g_array_index(collector->steps, NetworkStep, socket->growing - 1)
                            : NULL;
    if (last && last->sent == step.sent && socket->growing == collector->steps->len)
        last->size += size;
    else
        g_array_append_val(collector->steps, step);
    socket->growing =
        kind == STEP_DATA && (event->flags & EVENT_FILLED) ? collector->steps->len : 0;
    collector->time = MAX(collector->time, event->stamp.mtime);
    if (kind == STEP_OPEN || kind == STEP_DATA)
        collector->used = MAX(collector->used, event->used);
}

static void add_received(Collector *collector, Socket *socket, const Event *event) {
    if (event->length == 0) {
        add_step(collector, socket, event, event->value ? STEP_RESET : STEP_END, 0);
        return;
    }
    size_t known = MIN(socket->ahead, event->length);
    socket->ahead =
        event->flags & EVENT_PEEKED ? MAX(socket->ahead, event->length) : socket->ahead - known;
    size_t fresh = event->length - known;
    g_string_append_len(socket->bytes, event->data + known, (gssize)fresh);
    if (fresh > 0)
        add_step(collector, socket, event, STEP_DATA, fresh);
}

/* A socket whose connection was refused may be used again, so the newest of an inode counts. */
static void list_steps(Collector *collector) {
    g_autoptr(GHashTable) by_inode = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH (const Event, event, collector->capture->trace->events) {
        Socket *socket =
            event->type == EVENT_SOCKET     ? g_hash_table_lookup(collector->by_event, event)
            : event->type == EVENT_RECEIVED ? g_hash_table_lookup(by_inode, &event->stamp.inode)
                                            : NULL;
        if (socket && event->value == SOCKET_LISTENING && event->type == EVENT_SOCKET) {
            collector->time = MAX(collector->time, event->stamp.mtime);
        } else if (socket && event->type == EVENT_SOCKET && socket->number) {
            g_hash_table_insert(by_inode, (void *)&event->stamp.inode, socket);
            add_step(collector, socket, event, STEP_OPEN, 0);
        } else if (socket && event->type == EVENT_RECEIVED && socket->facts.error == 0) {
            add_received(collector, socket, event);
        }
    }
}

static void note_obstacles(Case *test_case, const Socket *socket, const Connection *connection,
                           const char *name) {
    const char *bytes = socket->bytes->str;
    if (socket->bytes->len >= 2 && bytes[0] == TLS_HANDSHAKE && bytes[1] == TLS_MAJOR_VERSION)
        add_gap(test_case,
                "the connection with %s cannot be served: it uses TLS, whose keys are fresh in "
                "each run",
                name);
    else if (!connection->listener && !connection->error &&
             is_display(&socket->peer, connection->peer))
        add_gap(test_case,
                "the connection with %s cannot be served: it is a display server, whose answers "
                "depend on each request",
                name);
    else if (socket->facts.losses & LOSS_OF_DESCRIPTORS)
        add_gap(test_case, "the descriptors that %s passed to it are missing", name);
    else if (socket->facts.losses & LOSS_OF_BYTES)
        add_gap(test_case,
                "bytes from %s are missing, as they were taken in a way that afid cannot see",
                name);
}

/* Returns false if a limit was passed. Then nothing is kept, since half a conversation would
 * mislead a replay. */
static bool keep_bytes(const Collector *collector) {
    const Capture *capture = collector->capture;
    Network *network = collector->network;
    g_autoptr(GString) all = g_string_new(NULL);
    bool is_cut = capture->trace->header->flags & LOG_SOCKETS_LOST;
    FOR_EACH (const Socket, socket, collector->sockets) {
        if (socket->event->value == SOCKET_LISTENING || !socket->number)
            continue;
        Connection *connection = network->connections->pdata[socket->number - 1];
        g_autofree char *local =
            connection->listener ? g_strconcat("a client of ", connection->local, NULL) : NULL;
        note_obstacles(collector->test_case, socket, connection, local ? local : connection->peer);
        mask_in_place(capture->mask, socket->bytes);
        connection->size = (int64_t)socket->bytes->len;
        g_string_append_len(all, socket->bytes->str, (gssize)socket->bytes->len);
        is_cut |= socket->facts.losses & LOSS_OVER_LIMIT;
    }
    int64_t limit = MIN(capture->settings->max_network, LOG_MAX_RECEIVED);
    g_autofree char *size = text_size(limit);
    if (is_cut || (int64_t)all->len > limit) {
        add_gap(collector->test_case,
                "what it received from the network is missing, as that was over "
                "capture.max-network = %s, %d connections or %d reads",
                size, LOG_MAX_SOCKETS, LOG_MAX_RECEIVED_EVENTS);
        return false;
    }
    if (all->len > 0)
        network->received = spool_keep_bytes(capture->writer, all->str, all->len);
    network->steps = spool_keep_bytes(capture->writer, collector->steps->data,
                                      collector->steps->len * sizeof(NetworkStep));
    return true;
}

static Lookup *lookup_from_log(const LogLookup *noted) {
    Lookup *lookup = lookup_new();
    lookup->reverse = noted->is_reverse;
    lookup->family = noted->family;
    lookup->error = noted->error;
    if (noted->canonical[0])
        lookup->canonical = g_strndup(noted->canonical, sizeof noted->canonical - 1);
    for (uint32_t i = 0; i < MIN(noted->count, LOG_MAX_HOSTS); i++) {
        char text[INET6_ADDRSTRLEN];
        if (inet_ntop(noted->hosts[i].family, noted->hosts[i].bytes, text, sizeof text))
            g_ptr_array_add(lookup->addresses, g_strdup(text));
    }
    lookup->name = lookup->reverse && lookup->addresses->len > 0
                       ? g_ptr_array_steal_index(lookup->addresses, 0)
                       : g_strndup(noted->name, sizeof noted->name - 1);
    return lookup;
}

static void list_lookups(const Capture *capture, const Process *process, Network *network) {
    FOR_EACH (const Event, event, capture->trace->events) {
        if (event->type != EVENT_LOOKUP || event->length != sizeof(LogLookup) ||
            !process_within(event->process, process) || network->lookups->len >= LOG_MAX_LOOKUPS)
            continue;
        LogLookup noted;
        memcpy(&noted, event->data, sizeof noted);
        g_ptr_array_add(network->lookups, lookup_from_log(&noted));
    }
}

uint32_t capture_network(const Capture *capture, const Process *process, Case *test_case) {
    g_autoptr(Network) network = network_new();
    g_autoptr(GPtrArray) sockets = g_ptr_array_new_with_free_func((GDestroyNotify)socket_free);
    g_autoptr(GHashTable) by_event = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(NetworkStep));
    Collector collector = {capture, process, test_case, network, sockets, by_event, steps, 0, 0};
    find_sockets(&collector);
    list_listeners(&collector);
    list_connections(&collector);
    list_steps(&collector);
    if (network->connections->len > 0 && !keep_bytes(&collector)) {
        g_ptr_array_set_size(network->connections, 0);
        g_ptr_array_set_size(network->listeners, 0);
        collector.used = 0;
    }
    list_lookups(capture, process, network);
    int64_t after = capture_time_to_end(capture, process, collector.time);
    network->time_to_end = collector.time > 0 ? MAX(after, 0) : 0;
    if (network->connections->len + network->listeners->len + network->lookups->len > 0 &&
        network_is_valid(network))
        test_case->network = g_steal_pointer(&network);
    return test_case->network ? collector.used : 0;
}

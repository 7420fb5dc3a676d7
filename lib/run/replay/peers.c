#include "run/replay/peers.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#define NO_STEP G_MAXUINT

enum {
    MAX_PUSHES =
        50, /* code that needs more pushes has lost the recorded order, which is then ignored */
    MAX_DRAINS = 64,       /* reads in one go, so that a flood does not hold up stopped calls */
    SEND_BUFFER = 4 << 20, /* so that a step arrives whole; the kernel may allow less */
};

typedef struct {
    NetworkStep recorded;
    const char *bytes;
    guint next; /* the next step of the same connection */
    bool is_done;
} Step;

struct Peer {
    const Connection *connection;
    Address address;
    int fd;
    uint64_t inode; /* of the program's end */
    bool is_open;   /* the program has its end, or had it */
    bool resets;    /* we leave one byte unread, which turns our close into a reset */
    bool has_ended;
    guint next;     /* its first step that has not been offered */
    guint offered;  /* the step before `next`, until the program has taken it */
    size_t written; /* how many bytes of `offered` have been written */
    uint64_t sent;  /* bytes from the program, plus those that pushes have skipped */
};

struct Peers {
    LogPlayback *shared;
    int epoll;
    PeerConnect *connect_in;
    void *context;
    GBytes *received;
    Peer *all;
    guint count;
    GPtrArray *active; /* the Peers whose `fd` is open */
    Step *steps;
    guint step_count;
    guint turn;        /* steps up to this one may be offered */
    guint next_client; /* all clients before this peer have connected */
    guint last;        /* the step of peers_last_was_taken */
    bool last_was_taken;
    guint pushes;
    bool has_progress;
};

/* Chains the steps of each connection, and points each at its bytes. Returns false if the steps do
 * not match the connections. */
static bool link_steps(Peers *peers, const Network *network) {
    g_autofree guint *tails = g_new(guint, peers->count + 1);
    g_autofree uint64_t *offsets = g_new0(uint64_t, peers->count + 1);
    uint64_t total = 0;
    FOR_EACH (const Connection, connection, network->connections) {
        peers->all[connection_index] = (Peer){.connection = connection,
                                              .address = address_from_text(connection->peer),
                                              .fd = -1,
                                              .next = NO_STEP,
                                              .offered = NO_STEP};
        offsets[connection_index] = total;
        total += (uint64_t)connection->size;
    }
    for (guint i = 0; i < peers->step_count; i++) {
        Step *step = &peers->steps[i];
        guint number = step->recorded.connection;
        if (number >= peers->count || step->recorded.kind > STEP_RESET ||
            (step->recorded.kind == STEP_OPEN) != (peers->all[number].next == NO_STEP) ||
            total != g_bytes_get_size(peers->received) ||
            step->recorded.size > total - offsets[number])
            return false;
        *(step->recorded.kind == STEP_OPEN ? &peers->all[number].next
                                           : &peers->steps[tails[number]].next) = i;
        tails[number] = i;
        step->next = NO_STEP;
        if (step->recorded.size > 0)
            step->bytes = (const char *)g_bytes_get_data(peers->received, NULL) + offsets[number];
        offsets[number] += step->recorded.size;
        peers->all[number].resets |= step->recorded.kind == STEP_RESET;
        peers->last = step->recorded.kind <= STEP_DATA ? i : peers->last;
    }
    for (guint i = 0; i < peers->count; i++)
        if (peers->all[i].next == NO_STEP)
            return false;
    return true;
}

Peers *peers_new(const ReplayRequest *request, LogPlayback *shared, int epoll,
                 PeerConnect *connect_in, void *context, GError **error) {
    const Network *network = request->test_case->network;
    g_autoptr(GBytes) steps = replay_read_content(request, network->steps, error);
    GBytes *received = steps ? replay_read_content(request, network->received, error) : NULL;
    if (!received)
        return NULL;
    guint step_count = (guint)MIN(g_bytes_get_size(steps) / sizeof(NetworkStep), G_MAXINT32);
    Peers *peers = g_new0(Peers, 1);
    *peers = (Peers){shared,
                     epoll,
                     connect_in,
                     context,
                     received,
                     .all = g_new0(Peer, network->connections->len + 1),
                     .count = network->connections->len,
                     .active = g_ptr_array_new(),
                     .steps = g_new0(Step, step_count + 1),
                     .step_count = step_count,
                     .last = NO_STEP};
    for (guint i = 0; i < step_count; i++)
        memcpy(&peers->steps[i].recorded, (const NetworkStep *)g_bytes_get_data(steps, NULL) + i,
               sizeof(NetworkStep));
    shared->awaited_socket = 0;
    shared->awaited_was_read = false;
    if (link_steps(peers, network))
        return peers;
    peers_free(peers);
    error_set(error, AFID_ERROR_DAMAGED, 0, "the case's network input is not valid");
    return NULL;
}

void peers_free(Peers *peers) {
    FOR_EACH (Peer, peer, peers->active)
        fd_clear(&peer->fd);
    g_ptr_array_unref(peers->active);
    g_bytes_unref(peers->received);
    g_free(peers->all);
    g_free(peers->steps);
    g_free(peers);
}

const Connection *peer_connection(const Peer *peer) {
    return peer->connection;
}

Peer *peers_find(Peers *peers, const Address *address) {
    Peer *last = NULL;
    for (Peer *peer = peers->all; peer < peers->all + peers->count; peer++) {
        if (peer->connection->listener || !address_equal(&peer->address, address))
            continue;
        if (!peer->is_open)
            return peer;
        last = peer;
    }
    return last && last->connection->error ? last : NULL;
}

static void finish(Peers *peers, guint index) {
    peers->steps[index].is_done = true;
    peers->has_progress = true;
    while (peers->turn < peers->step_count && peers->steps[peers->turn].is_done)
        peers->turn++;
}

static void activate(Peers *peers, Peer *peer, int fd) {
    peer->fd = fd;
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER}, sizeof(int));
    /* EPOLLOUT also comes when the program has read one write to its end, which tells us that a
     * step was taken. */
    epoll_ctl(peers->epoll, EPOLL_CTL_ADD, fd,
              &(struct epoll_event){.events = EPOLLIN | EPOLLOUT | EPOLLET});
    g_ptr_array_add(peers->active, peer);
}

static void close_peer(Peers *peers, Peer *peer) {
    /* Closing is not enough: a child that another thread is just starting may hold a copy. */
    epoll_ctl(peers->epoll, EPOLL_CTL_DEL, peer->fd, NULL);
    fd_clear(&peer->fd);
    g_ptr_array_remove(peers->active, peer);
    if (peer->offered != NO_STEP)
        finish(peers, peer->offered);
    for (; peer->next != NO_STEP; peer->next = peers->steps[peer->next].next)
        finish(peers, peer->next);
    peer->offered = NO_STEP;
    peers->has_progress = true;
}

void peers_open(Peers *peers, Peer *peer, int ours, int theirs) {
    if (theirs >= 0 && (peer->resets || peer->connection->error))
        send(theirs, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (!peer->is_open) {
        peer->is_open = true;
        peer->inode = stamp_of_fd(theirs).inode;
        peers->last_was_taken |= peer->next == peers->last;
        finish(peers, peer->next);
        peer->next = peers->steps[peer->next].next;
    }
    if (peer->connection->error)
        fd_clear(&ours);
    if (ours >= 0)
        activate(peers, peer, ours);
    peers_update(peers);
    peers->has_progress = true;
}

static void drain(Peers *peers, Peer *peer) {
    char bytes[1 << 16];
    int waiting = 0;
    for (int i = 0;
         i < MAX_DRAINS && ioctl(peer->fd, FIONREAD, &waiting) == 0 && waiting > peer->resets;
         i++) {
        ssize_t count =
            recv(peer->fd, bytes, MIN(sizeof bytes, (size_t)waiting - peer->resets), MSG_DONTWAIT);
        peer->sent += (uint64_t)MAX(count, 0);
        peers->has_progress = true;
    }
}

static void write_offered(Peers *peers, Peer *peer) {
    const Step *step = &peers->steps[peer->offered];
    ssize_t count = peer->written < step->recorded.size
                        ? send(peer->fd, step->bytes + peer->written,
                               step->recorded.size - peer->written, MSG_DONTWAIT | MSG_NOSIGNAL)
                        : 0;
    peer->written += (size_t)MAX(count, 0);
    peers->has_progress |= count > 0;
}

static bool is_written(const Peers *peers, const Peer *peer) {
    return peer->offered == NO_STEP || peer->written == peers->steps[peer->offered].recorded.size;
}

/* Finishes the offered step once the program has read all of it. SIOCOUTQ counts the kernel's
 * memory, and is 1 for a moment while the last of that is freed. The program's close also empties
 * the queue, but leaves POLLERR behind. */
static void check_offered(Peers *peers, Peer *peer) {
    int unread = 0;
    struct pollfd state = {peer->fd, 0, 0};
    write_offered(peers, peer);
    if (!is_written(peers, peer) || ioctl(peer->fd, SIOCOUTQ, &unread) < 0 || unread > 1)
        return;
    poll(&state, 1, 0);
    peers->last_was_taken |= peer->offered == peers->last && !(state.revents & POLLERR);
    finish(peers, peer->offered);
    peer->offered = NO_STEP;
}

static void offer(Peers *peers, Peer *peer) {
    guint index = peer->next;
    const Step *step = &peers->steps[index];
    if (peer->offered != NO_STEP)
        finish(peers, peer->offered);
    peer->next = step->next;
    peer->offered = index;
    peer->written = 0;
    peer->sent = MAX(peer->sent, step->recorded.sent);
    peers->has_progress = true;
    if (index == peers->last)
        peers->shared->awaited_socket = peer->inode;
    if (step->recorded.kind == STEP_DATA) {
        write_offered(peers, peer);
    } else if (step->recorded.kind == STEP_END) {
        peer->has_ended = shutdown(peer->fd, SHUT_WR) == 0;
        finish(peers, index);
        peer->offered = NO_STEP;
    } else {
        close_peer(peers, peer);
    }
}

static bool is_due(const Peers *peers, guint index, uint64_t sent) {
    return index != NO_STEP &&
           (peers->pushes >= MAX_PUSHES ||
            (index <= peers->turn && sent >= peers->steps[index].recorded.sent));
}

static void update_peer(Peers *peers, Peer *peer) {
    drain(peers, peer);
    if (peer->offered != NO_STEP)
        check_offered(peers, peer);
    struct pollfd state = {peer->fd, 0, 0};
    if (poll(&state, 1, 0) > 0 && (state.revents & POLLHUP))
        close_peer(peers, peer);
    else if (peer->offered == NO_STEP && is_due(peers, peer->next, peer->sent))
        offer(peers, peer);
}

static bool has_yet_to_connect(const Peer *peer) {
    return peer->connection->listener && !peer->is_open && peer->fd < 0;
}

static bool try_connect(Peers *peers, Peer *peer) {
    int fd = peers->connect_in(peers->context, peer);
    if (fd >= 0)
        activate(peers, peer, fd);
    peers->has_progress |= fd >= 0;
    return fd >= 0;
}

static void update_clients(Peers *peers) {
    while (peers->next_client < peers->count &&
           !has_yet_to_connect(&peers->all[peers->next_client]))
        peers->next_client++;
    for (Peer *peer = peers->all + peers->next_client; peer < peers->all + peers->count; peer++)
        if (has_yet_to_connect(peer) && !(is_due(peers, peer->next, 0) && try_connect(peers, peer)))
            return;
}

bool peers_update(Peers *peers) {
    bool has_progress = peers->has_progress;
    guint turn = 0;
    do {
        turn = peers->turn;
        peers->has_progress = false;
        for (guint i = peers->active->len; i-- > 0;) {
            Peer *peer = peers->active->pdata[i];
            if (peer->is_open)
                update_peer(peers, peer);
        }
        update_clients(peers);
        has_progress |= peers->has_progress;
    } while (turn != peers->turn);
    peers->has_progress = false;
    return has_progress;
}

bool peers_push(Peers *peers, bool piles_up) {
    for (guint index = 0; index < peers->step_count; index++) {
        Peer *peer = &peers->all[peers->steps[index].recorded.connection];
        if (peer->next != index)
            continue;
        if (peer->is_open && peer->fd >= 0 &&
            (peer->offered == NO_STEP || (piles_up && is_written(peers, peer))))
            offer(peers, peer);
        else if (!has_yet_to_connect(peer) || !try_connect(peers, peer))
            continue;
        peers->turn = MAX(peers->turn, index);
        peers->pushes++;
        return true;
    }
    return false;
}

bool peers_hang_up(Peers *peers) {
    bool has_any = false;
    FOR_EACH (Peer, peer, peers->active)
        if (peer->is_open && !peer->has_ended && peer->next == NO_STEP && is_written(peers, peer)) {
            shutdown(peer->fd, SHUT_WR);
            has_any = peer->has_ended = true;
        }
    return has_any;
}

bool peers_are_closed(const Peers *peers) {
    return peers->active->len == 0;
}

bool peers_last_was_taken(const Peers *peers) {
    return peers->last == NO_STEP || peers->last_was_taken || peers->shared->awaited_was_read;
}

/* Sets up a replay's network, and decides what happens when the program is idle: it gets the next
 * recorded bytes out of turn, its peers hang up, or the replay ends. */
#include "run/replay/virtual_network_parts.h"

#include "run/replay/outcome.h"
#include "run/replay/scratch_parts.h"
#include "run/replay/thread_states.h"

#include <sys/epoll.h>

enum {
    PILE_UP_MS = 300,        /* idle for so long, it gets new bytes even if it has unread ones */
    BUSY_PATIENCE_MS = 1000, /* a program that is never idle is pushed on after this long */
    GRACE_FACTOR = 3,
    MIN_GRACE_MS = 50,
    OPEN_CONNECTION_GRACE_MS = 1000, /* for a server that leaves connections open */
    CHECK_BACKOFF = 8, /* threads are checked every 1/8 of the time since the last progress */
    POLLING_ACCEPTS = 3,
    SPINNING_ACCEPTS = 1000,
};

static bool has_accepted(const Network *network) {
    FOR_EACH (const Connection, connection, network->connections)
        if (connection->listener)
            return true;
    return false;
}

bool vnet_is_needed(const Case *test_case, bool has_loopback) {
    const Network *network = test_case->network;
    return network && (network->connections->len > 0 ||
                       (network->listeners->len > 0 && !(network->has_inner && has_loopback)));
}

static bool start_peers(VirtualNetwork *vnet, GError **error) {
    Peers *peers = peers_new(vnet->scratch->request, vnet->shared, vnet->epoll,
                             sockets_connect_peer, vnet, error);
    if (!peers)
        return false;
    sockets_forget_all(vnet);
    g_clear_pointer(&vnet->peers, peers_free);
    vnet->peers = peers;
    vnet_note_progress(vnet);
    return true;
}

/* A client may check that its server's socket file exists before it connects. */
static void put_socket_files(const VirtualNetwork *vnet) {
    FOR_EACH (const Connection, connection, vnet->network->connections) {
        Address peer = address_from_text(connection->peer);
        g_autofree char *path =
            address_path(&peer) && !connection->listener && connection->error != ENOENT
                ? g_canonicalize_filename(peer.bytes, vnet->scratch->request->test_case->cwd)
                : NULL;
        if (path)
            scratch_put_socket(vnet->scratch, path);
    }
}

VirtualNetwork *vnet_new(Scratch *scratch, LogPlayback *shared, GError **error) {
    VirtualNetwork *vnet = g_new0(VirtualNetwork, 1);
    *vnet = (VirtualNetwork){.scratch = scratch,
                             .network = scratch->request->test_case->network,
                             .shared = shared,
                             .epoll = epoll_create1(EPOLL_CLOEXEC),
                             .folder_path = replay_new_folder(scratch->request->home_path),
                             .peer_listener = -1,
                             .sockets = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
                                                              (GDestroyNotify)socket_free),
                             .listening = g_ptr_array_new(),
                             .claimed = g_hash_table_new(NULL, NULL),
                             .accepts = g_array_new(FALSE, FALSE, sizeof(PendingAccept))};
    vnet->folder = open(vnet->folder_path, O_PATH | O_CLOEXEC);
    put_socket_files(vnet);
    if (((vnet->epoll >= 0 && sockets_open_peer_listener(vnet)) ||
         FAIL_ERRNO(error, "cannot prepare the replay's network")) &&
        start_peers(vnet, error))
        return vnet;
    vnet_free(vnet);
    return NULL;
}

void vnet_free(VirtualNetwork *vnet) {
    sockets_forget_all(vnet);
    g_clear_pointer(&vnet->peers, peers_free);
    g_hash_table_unref(vnet->sockets);
    g_hash_table_unref(vnet->claimed);
    g_ptr_array_unref(vnet->listening);
    g_array_unref(vnet->accepts);
    fd_clear(&vnet->peer_listener);
    fd_clear(&vnet->folder);
    fd_clear(&vnet->epoll);
    tree_remove(AT_FDCWD, vnet->folder_path);
    g_free(vnet->folder_path);
    g_free(vnet);
}

int vnet_descriptor(const VirtualNetwork *vnet) {
    return vnet->epoll;
}

void vnet_begin(VirtualNetwork *vnet, int init) {
    vnet->init = init;
    vnet_note_progress(vnet);
}

static bool is_debugged(const VirtualNetwork *vnet) {
    const ReplayRequest *request = vnet->scratch->request;
    return request->terminal > 0 || tool_is_debugger(request->test_case->program);
}

bool vnet_answer(VirtualNetwork *vnet, const Request *request) {
    /* A debugger can start the program again, which then needs its peers from the start. */
    if (vnet->round != vnet->shared->round && is_debugged(vnet))
        start_peers(vnet, &vnet->scratch->error);
    vnet->round = vnet->shared->round;
    return socket_calls_answer(vnet, request);
}

/* How long to wait before hanging up. The failing run may have gone on for a while after its last
 * step, as until a time-out. */
static int64_t grace_of(const VirtualNetwork *vnet) {
    bool counts =
        !vnet->has_hung_up && vnet->scratch->request->test_case->failure->kind != KIND_HANG;
    return (counts ? GRACE_FACTOR * MIN(vnet->network->time_to_end, G_MAXINT64 / 8) : 0) +
           MIN_GRACE_MS * NS_PER_MS;
}

static bool waits_for_clients(const VirtualNetwork *vnet, const ThreadStates *threads,
                              int64_t quiet) {
    bool waits = threads->polls || vnet->empty_accepts >= POLLING_ACCEPTS;
    if (vnet->listening->len == 0 || !waits)
        return false;
    /* A listener that had no client from outside may be a test that is about to connect to
     * itself. */
    if (!has_accepted(vnet->network))
        return !vnet->has_inner && !vnet->network->has_inner && !threads->sleeps;
    return peers_are_closed(vnet->peers) ||
           ((!threads->sleeps || vnet->empty_accepts >= POLLING_ACCEPTS) &&
            quiet > OPEN_CONNECTION_GRACE_MS * NS_PER_MS);
}

static void end_if_due(VirtualNetwork *vnet, const ThreadStates *threads, int64_t quiet) {
    if (is_debugged(vnet) || quiet < grace_of(vnet))
        return;
    if (!peers_hang_up(vnet->peers)) {
        vnet->is_over = waits_for_clients(vnet, threads, quiet);
        return;
    }
    vnet->has_hung_up = true;
    outcome_note_refusal(vnet->scratch->outcome,
                         "it waited for more than the failing run had received", NULL);
    vnet_note_progress(vnet);
}

/* The program counts as idle only if two checks in a row find it so. `quiet` is the time since the
 * last progress. */
static void check_idle(VirtualNetwork *vnet, int64_t quiet) {
    ThreadStates threads = thread_states_read(vnet->init);
    bool spins = vnet->empty_accepts >= SPINNING_ACCEPTS &&
                 vnet->scratch->request->test_case->failure->kind != KIND_HANG;
    bool is_idle = (!threads.is_running || spins) && !threads.is_stopped;
    bool stays_idle = is_idle && vnet->was_idle;
    vnet->was_idle = is_idle;
    if (threads.is_stopped || !(stays_idle || quiet > BUSY_PATIENCE_MS * NS_PER_MS))
        return;
    if (peers_push(vnet->peers, stays_idle && !threads.sleeps && quiet > PILE_UP_MS * NS_PER_MS))
        vnet_note_progress(vnet);
    else if (stays_idle)
        end_if_due(vnet, &threads, quiet);
}

void vnet_update(VirtualNetwork *vnet) {
    struct epoll_event events[64];
    while (epoll_wait(vnet->epoll, events, G_N_ELEMENTS(events), 0) == G_N_ELEMENTS(events)) {
    }
    if (peers_update(vnet->peers))
        vnet_note_progress(vnet);
    socket_calls_update(vnet);
    int64_t now = clock_now(CLOCK_MONOTONIC);
    int64_t quiet = now - vnet->last_progress;
    if (!vnet->init ||
        now - vnet->last_check < MAX(VNET_UPDATE_MS * NS_PER_MS, quiet / CHECK_BACKOFF))
        return;
    vnet->last_check = now;
    check_idle(vnet, quiet);
}

bool vnet_is_over(const VirtualNetwork *vnet) {
    return vnet->is_over;
}

bool vnet_last_was_taken(VirtualNetwork *vnet) {
    peers_update(vnet->peers);
    return peers_last_was_taken(vnet->peers);
}

/* Decides when a program that has come to rest is pushed on, hung up on, or done. */
#include "run/replay/exchange_parts.h"

#include "run/replay/rest.h"
#include "run/replay/scratch_parts.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>

enum {
    PILE_UP_MS = 300,
    BUSY_PATIENCE_MS = 1000, /* for a program that never rests */
    GRACE_FACTOR = 3,
    MIN_GRACE_MS = 50,
    UNTIDY_GRACE_MS = 1000, /* more, for a server that leaves connections open */
    LOOK_SHARE = 8,         /* the longer that nothing has happened, the less often it is looked */
    POLLING_ACCEPTS = 3,
    SPINNING_ACCEPTS = 1000,
};

static bool has_accepted(const Network *network) {
    FOR_EACH (const Connection, connection, network->connections)
        if (connection->listener)
            return true;
    return false;
}

bool exchange_is_needed(const Case *test_case, bool has_loopback) {
    const Network *network = test_case->network;
    return network && (network->connections->len > 0 ||
                       (network->listeners->len > 0 && !(network->has_inner && has_loopback)));
}

static bool start_peers(Exchange *exchange, GError **error) {
    Peers *peers = peers_new(exchange->scratch->request, exchange->shared, exchange->epoll,
                             sockets_knock, exchange, error);
    if (!peers)
        return false;
    sockets_forget_all(exchange);
    g_clear_pointer(&exchange->peers, peers_free);
    exchange->peers = peers;
    exchange_note_move(exchange);
    return true;
}

/* A client may look for its server's socket first. */
static void put_socket_files(const Exchange *exchange) {
    FOR_EACH (const Connection, connection, exchange->network->connections) {
        Address peer = address_from_text(connection->peer);
        g_autofree char *path =
            address_path(&peer) && !connection->listener && connection->error != ENOENT
                ? g_canonicalize_filename(peer.bytes, exchange->scratch->request->test_case->cwd)
                : NULL;
        if (path)
            scratch_put_socket(exchange->scratch, path);
    }
}

Exchange *exchange_new(Scratch *scratch, LogPlayback *shared, GError **error) {
    Exchange *exchange = g_new0(Exchange, 1);
    *exchange = (Exchange){.scratch = scratch,
                           .network = scratch->request->test_case->network,
                           .shared = shared,
                           .epoll = epoll_create1(EPOLL_CLOEXEC),
                           .folder_path = replay_new_folder(scratch->request->home_path),
                           .door = -1,
                           .sockets = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
                                                            (GDestroyNotify)socket_free),
                           .listening = g_ptr_array_new(),
                           .claimed = g_hash_table_new(NULL, NULL),
                           .accepting = g_array_new(FALSE, FALSE, sizeof(Accepting))};
    exchange->folder = open(exchange->folder_path, O_PATH | O_CLOEXEC);
    put_socket_files(exchange);
    if (((exchange->epoll >= 0 && sockets_open_door(exchange)) ||
         FAIL_ERRNO(error, "cannot prepare the replay's network")) &&
        start_peers(exchange, error))
        return exchange;
    exchange_free(exchange);
    return NULL;
}

void exchange_free(Exchange *exchange) {
    sockets_forget_all(exchange);
    g_clear_pointer(&exchange->peers, peers_free);
    g_hash_table_unref(exchange->sockets);
    g_hash_table_unref(exchange->claimed);
    g_ptr_array_unref(exchange->listening);
    g_array_unref(exchange->accepting);
    fd_clear(&exchange->door);
    fd_clear(&exchange->folder);
    fd_clear(&exchange->epoll);
    tree_remove(AT_FDCWD, exchange->folder_path);
    g_free(exchange->folder_path);
    g_free(exchange);
}

int exchange_descriptor(const Exchange *exchange) {
    return exchange->epoll;
}

void exchange_begin(Exchange *exchange, int init) {
    exchange->init = init;
    exchange_note_move(exchange);
}

void exchange_note_move(Exchange *exchange) {
    exchange->moved = exchange->looked = clock_now(CLOCK_MONOTONIC);
    exchange->was_at_rest = false;
    exchange->empty_accepts = 0;
}

static bool is_debugged(const Exchange *exchange) {
    const ReplayRequest *request = exchange->scratch->request;
    return request->terminal > 0 || tool_is_debugger(request->test_case->program);
}

bool exchange_answer(Exchange *exchange, const Request *request) {
    if (exchange->round != exchange->shared->round && is_debugged(exchange))
        start_peers(exchange, NULL);
    exchange->round = exchange->shared->round;
    return socket_calls_answer(exchange, request);
}

/* The failing run may have gone on for a while after its last step, as until a time-out. */
static int64_t grace_of(const Exchange *exchange) {
    bool counts =
        !exchange->has_hung_up && exchange->scratch->request->test_case->failure->kind != KIND_HANG;
    return (counts ? GRACE_FACTOR * MIN(exchange->network->aftermath, G_MAXINT64 / 8) : 0) +
           MIN_GRACE_MS * NS_PER_MS;
}

static bool waits_for_clients(const Exchange *exchange, const Rest *rest, int64_t quiet) {
    bool waits = rest->polls || exchange->empty_accepts >= POLLING_ACCEPTS;
    if (exchange->listening->len == 0 || !waits)
        return false;
    /* One that has had no client from outside may be a test, about to be its own. */
    if (!has_accepted(exchange->network))
        return !exchange->has_inner && !exchange->network->has_inner && !rest->sleeps;
    return peers_are_closed(exchange->peers) ||
           ((!rest->sleeps || exchange->empty_accepts >= POLLING_ACCEPTS) &&
            quiet > UNTIDY_GRACE_MS * NS_PER_MS);
}

static void end_if_due(Exchange *exchange, const Rest *rest, int64_t quiet) {
    if (is_debugged(exchange) || quiet < grace_of(exchange))
        return;
    if (!peers_hang_up(exchange->peers)) {
        exchange->is_over = waits_for_clients(exchange, rest, quiet);
        return;
    }
    exchange->has_hung_up = true;
    string_replace(&exchange->scratch->outcome->refused,
                   g_strdup("it waited for more than the failing run had received"));
    exchange_note_move(exchange);
}

static void look(Exchange *exchange, int64_t quiet) {
    Rest rest = rest_look(exchange->init);
    bool spins = exchange->empty_accepts >= SPINNING_ACCEPTS &&
                 exchange->scratch->request->test_case->failure->kind != KIND_HANG;
    bool is_at_rest = (!rest.works || spins) && !rest.is_stopped;
    bool has_rested = is_at_rest && exchange->was_at_rest;
    exchange->was_at_rest = is_at_rest;
    if (rest.is_stopped || !(has_rested || quiet > BUSY_PATIENCE_MS * NS_PER_MS))
        return;
    if (peers_push(exchange->peers, has_rested && !rest.sleeps && quiet > PILE_UP_MS * NS_PER_MS))
        exchange_note_move(exchange);
    else if (has_rested)
        end_if_due(exchange, &rest, quiet);
}

void exchange_attend(Exchange *exchange) {
    struct epoll_event events[64];
    while (epoll_wait(exchange->epoll, events, G_N_ELEMENTS(events), 0) == G_N_ELEMENTS(events)) {
    }
    if (peers_attend(exchange->peers))
        exchange_note_move(exchange);
    socket_calls_attend(exchange);
    int64_t now = clock_now(CLOCK_MONOTONIC);
    int64_t quiet = now - exchange->moved;
    if (!exchange->init ||
        now - exchange->looked < MAX(EXCHANGE_CHECK_MS * NS_PER_MS, quiet / LOOK_SHARE))
        return;
    exchange->looked = now;
    look(exchange, quiet);
}

bool exchange_is_over(const Exchange *exchange) {
    return exchange->is_over;
}

bool exchange_last_was_taken(Exchange *exchange) {
    peers_attend(exchange->peers);
    return peers_last_was_taken(exchange->peers);
}

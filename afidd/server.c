/* The daemon's end of the socket (control.h). */
#include "daemon.h"

#include "faults/control/control.h"
#include "util/files.h"

#include <glib-unix.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    Daemon *daemon;
    int fd;
    int pid;
    char *folder;    /* of one that waits: where it runs, or NULL */
    Waiting waiting; /* a set */
    GString *request;
} Client;

static void client_free(Client *client) {
    g_string_free(client->request, TRUE);
    g_free(client->folder);
    g_free(client);
}

static void answer(const Client *client, const char *problem) {
    g_autofree char *line = problem ? g_strconcat("error ", problem, "\n", NULL) : g_strdup("ok\n");
    file_write_all(client->fd, line, strlen(line));
}

static bool must_wait(Daemon *daemon, Waiting waiting) {
    return ((waiting & WAIT_FOR_REPLAYS) &&
            scheduler_has_work(daemon, waiting & WAIT_FOR_PROOFS)) ||
           ((waiting & WAIT_FOR_PROOFS) &&
            (store_count_unproven(daemon->storage.store, store_pending(daemon->storage.store)) >
                 0 ||
             courier_has_work(daemon))) ||
           ((waiting & WAIT_FOR_PACKING) && (packer_has_work(daemon) || backup_has_work(daemon)));
}

/* One that only has the daemon catch up can go on with what there is. */
static const char *trouble_of(const Client *client) {
    const Daemon *daemon = client->daemon;
    if (daemon->trouble)
        return daemon->trouble;
    return client->waiting || g_hash_table_size(daemon->postponed.blocked) > 0
               ? postpone_reason(daemon, client->folder)
               : NULL;
}

void server_release_waiters(Daemon *daemon) {
    if (daemon->lifetime.leaving == LEAVING_TO_RECOVER)
        return; /* they will ask the next daemon */
    for (guint i = daemon->waiters->len; i-- > 0;) {
        const Client *client = daemon->waiters->pdata[i];
        /* Packing may be the very way out of a full disk. */
        bool only_packs = client->waiting == WAIT_FOR_PACKING;
        if ((only_packs || !daemon->trouble) && must_wait(daemon, client->waiting))
            continue;
        answer(client, only_packs ? daemon->packer.trouble : trouble_of(client));
        g_ptr_array_remove_index(daemon->waiters, i);
    }
}

bool server_has_waiter(const Daemon *daemon, Waiting what) {
    FOR_EACH (const Client, client, daemon->waiters)
        if (client->waiting & what)
            return true;
    return false;
}

static void hold(Client *client, Waiting waiting) {
    client->waiting = waiting;
    g_ptr_array_add(client->daemon->waiters, client);
    client->daemon->code_changed = true;
    /* Scripts may have been saved in a project that was moved there. */
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", client->pid);
    string_replace(&client->folder, g_file_read_link(link, NULL));
    g_autoptr(GError) error = NULL;
    if (client->folder && !moves_follow(client->daemon, client->folder, &error))
        daemon_log("%s", error->message);
    daemon_advance(client->daemon);
}

static void take_update(const Client *client, const char *text) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StoreUpdate) update = record_from_text(&store_update_schema, text, &error);
    if (update)
        store_update_apply(client->daemon, update, &error);
    answer(client, error ? error->message : NULL);
    daemon_advance(client->daemon);
}

static void collect(Client *client) {
    g_autoptr(GError) error = NULL;
    space_collect(client->daemon, &error);
    if (error)
        answer(client, error->message);
    else
        hold(client, WAIT_FOR_PACKING);
}

static void serve(Client *client, const char *line) {
    Daemon *daemon = client->daemon;
    daemon->lifetime.last_request = clock_now(CLOCK_MONOTONIC);
    if (strcmp(line, CONTROL_STOP) == 0) {
        g_main_loop_quit(daemon->loop);
        return;
    }
    ingest_for(daemon, client->pid);
    if (strcmp(line, CONTROL_WAIT) == 0) {
        hold(client, WAIT_FOR_REPLAYS);
    } else if (strcmp(line, CONTROL_WAIT_ALL) == 0) {
        store_hasten_uploads(daemon->storage.store, store_pending(daemon->storage.store));
        hold(client, WAIT_FOR_REPLAYS | WAIT_FOR_PROOFS | WAIT_FOR_PACKING);
    } else if (strcmp(line, CONTROL_CATCH_UP) == 0) {
        hold(client, 0);
    } else if (strcmp(line, CONTROL_GC) == 0) {
        collect(client);
    } else if (g_str_has_prefix(line, CONTROL_UPDATE)) {
        take_update(client, line + strlen(CONTROL_UPDATE));
    } else if (strcmp(line, CONTROL_INGEST) == 0) {
        daemon->space.has_changed = true;
        daemon_advance(daemon);
        answer(client, NULL);
    } else {
        answer(client, "the daemon does not know this request");
    }
}

static gboolean on_request(int fd, GIOCondition condition, gpointer data) {
    (void)condition;
    Client *client = data;
    char bytes[1 << 14];
    ssize_t count = read(fd, bytes, sizeof bytes);
    if (count <= 0 || client->request->len > CONTROL_MAX_REQUEST) {
        if (g_ptr_array_remove(client->daemon->waiters, client))
            lifetime_review(client->daemon);
        close(fd);
        return G_SOURCE_REMOVE;
    }
    g_string_append_len(client->request, bytes, count);
    if (bytes[count - 1] == '\n') {
        serve(client, g_strchomp(client->request->str));
        g_string_truncate(client->request, 0);
    }
    return G_SOURCE_CONTINUE;
}

static gboolean on_connection(int listener, GIOCondition condition, gpointer daemon) {
    (void)condition;
    g_auto(Fd) fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (fd < 0 || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 ||
        (peer.uid != getuid() && peer.uid != 0))
        return G_SOURCE_CONTINUE;
    Client *client = g_new0(Client, 1);
    *client = (Client){
        .daemon = daemon, .fd = g_steal_fd(&fd), .pid = peer.pid, .request = g_string_new(NULL)};
    g_unix_fd_add_full(G_PRIORITY_DEFAULT, client->fd, G_IO_IN | G_IO_HUP, on_request, client,
                       (GDestroyNotify)client_free);
    return G_SOURCE_CONTINUE;
}

bool server_start(Daemon *daemon, GError **error) {
    int listener = control_listen(daemon->storage.home, error);
    if (listener >= 0)
        g_unix_fd_add(listener, G_IO_IN, on_connection, daemon);
    return listener >= 0;
}

/* The daemon's end of the socket (control.h). */
#include "daemon.h"

#include "control.h"
#include "files.h"

#include <glib-unix.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    Daemon *daemon;
    int fd;
    bool wants_all;
} Client;

static void answer(const Client *client, const char *problem) {
    g_autofree char *line = problem ? g_strconcat("error ", problem, "\n", NULL) : g_strdup("ok\n");
    file_write_all(client->fd, line, strlen(line));
}

void server_release_waiters(Daemon *daemon) {
    for (guint i = daemon->waiters->len; i-- > 0;) {
        const Client *client = daemon->waiters->pdata[i];
        if (!daemon->trouble && scheduler_has_work(daemon, client->wants_all))
            continue;
        answer(client, daemon->trouble);
        g_ptr_array_remove_index(daemon->waiters, i);
    }
}

static gboolean on_request(int fd, GIOCondition condition, gpointer data) {
    (void)condition;
    Client *client = data;
    Daemon *daemon = client->daemon;
    char line[64] = "";
    if (read(fd, line, sizeof line - 1) <= 0) {
        g_ptr_array_remove(daemon->waiters, client);
        close(fd);
        return G_SOURCE_REMOVE;
    }
    g_strchomp(line);
    client->wants_all = strcmp(line, CONTROL_WAIT_ALL) == 0;
    if (client->wants_all || strcmp(line, CONTROL_WAIT) == 0) {
        g_ptr_array_add(daemon->waiters, client);
        daemon->code_changed = true;
        daemon_advance(daemon);
    } else if (strcmp(line, CONTROL_STOP) == 0) {
        g_main_loop_quit(daemon->loop);
    } else {
        answer(client, "the daemon does not know this request");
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
    *client = (Client){.daemon = daemon, .fd = g_steal_fd(&fd)};
    g_unix_fd_add_full(G_PRIORITY_DEFAULT, client->fd, G_IO_IN | G_IO_HUP, on_request, client,
                       g_free);
    return G_SOURCE_CONTINUE;
}

bool server_start(Daemon *daemon, GError **error) {
    int listener = control_listen(daemon->court.home, error);
    if (listener >= 0)
        g_unix_fd_add(listener, G_IO_IN, on_connection, daemon);
    return listener >= 0;
}

#include "server.h"

#include "faults/control/control.h"

#include <glib-unix.h>

enum {
    ALL_SUBSCRIBERS = 0 /* in place of a ClientId */
};

struct Server {
    GMainContext *context;
    RequestHandler handler;
    void *handler_context;
    GPtrArray *clients;
    ClientId last_id;
    atomic_int subscribers;
};

typedef struct {
    Server *server;
    ClientId id;
    int fd;
    int pid;
    bool is_subscriber;
    GString *request; /* as much of it as has been read */
} Client;

/* Lines on their way from another thread to the socket. */
typedef struct {
    Server *server;
    ClientId to;
    char *text;
} Message;

/* A client whose socket is full is not waited for. Its connection is shut down, and on_readable
 * then removes it. */
static void send_or_drop(const Client *client, const char *text) {
    size_t size = strlen(text);
    if (write(client->fd, text, size) != (ssize_t)size)
        shutdown(client->fd, SHUT_RDWR);
}

static gboolean deliver(gpointer data) {
    Message *message = data;
    FOR_EACH (const Client, client, message->server->clients)
        if (message->to == ALL_SUBSCRIBERS ? client->is_subscriber : client->id == message->to)
            send_or_drop(client, message->text);
    g_free(message->text);
    g_free(message);
    return G_SOURCE_REMOVE;
}

/* Takes `text`. */
static void post(Server *server, ClientId to, char *text) {
    g_main_context_invoke(server->context, deliver,
                          g_memdup2(&(Message){server, to, text}, sizeof(Message)));
}

void server_answer(Server *server, ClientId client, const char *problem) {
    post(server, client, problem ? g_strconcat("error ", problem, "\n", NULL) : g_strdup("ok\n"));
}

void server_publish(Server *server, const GArray *faults) {
    if (!server_has_subscribers(server))
        return;
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < faults->len; i++) {
        ChangedFault change = g_array_index(faults, ChangedFault, i);
        g_string_append_printf(lines, CONTROL_CHANGED "%" PRId64 " %" PRId64 "\n", change.project,
                               change.fault);
    }
    post(server, ALL_SUBSCRIBERS, g_string_free(lines, FALSE));
}

bool server_has_subscribers(const Server *server) {
    return server->subscribers > 0;
}

static void pass_on(const Client *client, const char *line) {
    const Server *server = client->server;
    server->handler(server->handler_context, &(Request){client->id, client->pid, line});
}

/* The client counts before it is answered, so it misses no commit that comes after the answer. */
static void subscribe(Client *client) {
    client->server->subscribers += !client->is_subscriber;
    client->is_subscriber = true;
    send_or_drop(client, "ok\n");
}

static void remove_client(Client *client) {
    client->server->subscribers -= client->is_subscriber;
    g_ptr_array_remove(client->server->clients, client);
    pass_on(client, NULL);
    close(client->fd);
    g_string_free(client->request, TRUE);
    g_free(client);
}

static gboolean on_readable(int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data) {
    Client *client = data;
    char bytes[1 << 14];
    ssize_t count = read(fd, bytes, sizeof bytes);
    if (count <= 0 || client->request->len > CONTROL_MAX_REQUEST) {
        remove_client(client);
        return G_SOURCE_REMOVE;
    }
    g_string_append_len(client->request, bytes, count);
    if (bytes[count - 1] != '\n')
        return G_SOURCE_CONTINUE;
    const char *line = g_strchomp(client->request->str);
    if (strcmp(line, CONTROL_SUBSCRIBE) == 0)
        subscribe(client);
    else
        pass_on(client, line);
    g_string_truncate(client->request, 0);
    return G_SOURCE_CONTINUE;
}

static void watch(const Server *server, int fd, GUnixFDSourceFunc callback, gpointer data) {
    g_autoptr(GSource) source = g_unix_fd_source_new(fd, G_IO_IN | G_IO_HUP);
    g_source_set_callback(source, G_SOURCE_FUNC(callback), data, NULL);
    g_source_attach(source, server->context);
}

static gboolean on_connection(int listener, GIOCondition condition G_GNUC_UNUSED, gpointer data) {
    Server *server = data;
    g_auto(Fd) fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (fd < 0 || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) < 0 ||
        (peer.uid != getuid() && peer.uid != 0))
        return G_SOURCE_CONTINUE;
    Client *client = g_new0(Client, 1);
    *client = (Client){.server = server,
                       .id = ++server->last_id,
                       .fd = g_steal_fd(&fd),
                       .pid = peer.pid,
                       .request = g_string_new(NULL)};
    g_ptr_array_add(server->clients, client);
    watch(server, client->fd, on_readable, client);
    return G_SOURCE_CONTINUE;
}

Server *server_new(GMainContext *context, RequestHandler handler, void *handler_context) {
    Server *server = g_new0(Server, 1);
    server->context = context;
    server->handler = handler;
    server->handler_context = handler_context;
    server->clients = g_ptr_array_new();
    return server;
}

bool server_listen(Server *server, int home, GError **error) {
    int listener = control_listen(home, error);
    if (listener >= 0)
        watch(server, listener, on_connection, server);
    return listener >= 0;
}

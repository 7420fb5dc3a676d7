/* Gives each connection a deadline, and closes connections without losing the last reply. */
#include "httpd/httpd_parts.h"

#include <poll.h>

enum {
    LINGER_SILENCE_MS = 1000,
    MAX_LINGERING = 64, /* or refused uploads that go on trickling would take all connections */
};

void client_socket_set_deadline(ClientSocket *client, int seconds) {
    client->deadline = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
}

/* libmicrohttpd closes the socket only after NOTIFY_CLOSED, so the set has no stale descriptor. */
void client_socket_notify(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code) {
    Httpd *httpd = context;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&httpd->lock);
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_hash_table_remove(httpd->clients, *slot);
        return;
    }
    ClientSocket *client = *slot = g_new0(ClientSocket, 1);
    client->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    client_socket_set_deadline(client, httpd->options.timeout);
    g_hash_table_add(httpd->clients, client);
}

static void close_if_late(void *key, void *value G_GNUC_UNUSED, void *now) {
    const ClientSocket *client = key;
    if (client->deadline < *(int64_t *)now)
        shutdown(client->socket, SHUT_RDWR);
}

void httpd_close_slow_clients(Httpd *httpd) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&httpd->lock);
    g_hash_table_foreach(httpd->clients, close_if_late, &(int64_t){g_get_monotonic_time()});
}

void client_socket_linger(Httpd *httpd, const ClientSocket *client) {
    int seconds = ++httpd->lingering <= MAX_LINGERING ? httpd->options.timeout : 0;
    int64_t end = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
    shutdown(client->socket, SHUT_WR);
    char dropped[1 << 14];
    while (g_get_monotonic_time() < end &&
           poll(&(struct pollfd){client->socket, POLLIN, 0}, 1, LINGER_SILENCE_MS) > 0 &&
           recv(client->socket, dropped, sizeof dropped, MSG_DONTWAIT) > 0) {
    }
    httpd->lingering--;
}

#include "httpd_parts.h"

#include <poll.h>

enum {
    LINGER_SILENCE_MS = 1000,
    MAX_LINGERING = 64, /* or refused uploads that go on trickling would take all connections */
};

void link_allow(Link *link, int seconds) {
    link->deadline = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
}

/* The socket is closed only after the second call, so a link in the set always has its own. */
void link_notify(void *context, struct MHD_Connection *connection, void **slot,
                 enum MHD_ConnectionNotificationCode code) {
    Httpd *httpd = context;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&httpd->lock);
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_hash_table_remove(httpd->links, *slot);
        return;
    }
    Link *link = *slot = g_new0(Link, 1);
    link->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    link_allow(link, httpd->options.timeout);
    g_hash_table_add(httpd->links, link);
}

static void cull(void *key, void *value, void *now) {
    (void)value;
    const Link *link = key;
    if (link->deadline < *(int64_t *)now)
        shutdown(link->socket, SHUT_RDWR);
}

void httpd_cull(Httpd *httpd) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&httpd->lock);
    g_hash_table_foreach(httpd->links, cull, &(int64_t){g_get_monotonic_time()});
}

void link_linger(Httpd *httpd, const Link *link) {
    int seconds = ++httpd->lingering <= MAX_LINGERING ? httpd->options.timeout : 0;
    int64_t end = g_get_monotonic_time() + (int64_t)seconds * G_USEC_PER_SEC;
    shutdown(link->socket, SHUT_WR);
    char dropped[1 << 14];
    while (g_get_monotonic_time() < end &&
           poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, LINGER_SILENCE_MS) > 0 &&
           recv(link->socket, dropped, sizeof dropped, MSG_DONTWAIT) > 0) {
    }
    httpd->lingering--;
}

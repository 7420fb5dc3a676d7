/* Starts and stops libmicrohttpd, with TLS and the limits on connections. */
#include "httpd/httpd_parts.h"

enum {
    MAX_CONNECTIONS = 2048,
    MAX_CONNECTIONS_OF_ONE = 512,
    CONNECTION_MEMORY = 32 << 10, /* bounds a request's head */
    STACK_SIZE = 2 << 20,
};

/* A NUL would cut the text short unnoticed, so it becomes a byte that no UTF-8 has. */
static size_t unescape(void *context, struct MHD_Connection *connection, char *text) {
    (void)context;
    (void)connection;
    for (char *nul = text; (nul = strstr(nul, "%00"));)
        nul[1] = nul[2] = 'f';
    return MHD_http_unescape(text);
}

/* Keeps libmicrohttpd's first message, which tells why it does not start. Later messages are about
 * the mistakes of clients, and are dropped. */
G_GNUC_PRINTF(2, 0)
static void keep_first_message(void *context, const char *format, va_list values) {
    Httpd *httpd = context;
    g_autofree char *message = g_strdup_vprintf(format, values);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&httpd->lock);
    error_set(&httpd->first_message, AFID_ERROR_FAILED, 0, "%s", g_strchomp(message));
}

static struct MHD_Daemon *start_daemon(Httpd *httpd, int socket) {
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, httpd->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, httpd->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem limits[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT,
         httpd->options.is_behind_proxy ? 0 : MAX_CONNECTIONS_OF_ONE, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, httpd->options.timeout, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_SIZE, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     MHD_USE_ERROR_LOG | (httpd->key ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, exchange_step, httpd, MHD_OPTION_EXTERNAL_LOGGER,
                            keep_first_message, httpd, MHD_OPTION_NOTIFY_COMPLETED, exchange_end,
                            httpd, MHD_OPTION_NOTIFY_CONNECTION, client_socket_notify, httpd,
                            MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL, MHD_OPTION_ARRAY, limits,
                            httpd->key ? MHD_OPTION_ARRAY : MHD_OPTION_END, tls, MHD_OPTION_END);
}

/* GnuTLS would not tell which file is wrong. */
static char *read_pem(const char *path, const char *label, GError **error) {
    g_autofree char *text = text_load(path, error);
    if (!text) {
        g_prefix_error(error, "TLS needs text files in PEM format: ");
        return NULL;
    }
    g_autofree char *header_end = g_strconcat(label, "-----", NULL);
    if (strstr(text, header_end))
        return g_steal_pointer(&text);
    return FAIL_WITH(
        NULL, error,
        "TLS needs a certificate and a key in PEM format, but %s has no line \"-----BEGIN %s\"",
        path, header_end);
}

Httpd *httpd_start(const HttpdOptions *options, GError **error) {
    g_autoptr(Httpd) httpd = g_new0(Httpd, 1);
    httpd->options = *options;
    httpd->clients = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    g_mutex_init(&httpd->lock);
    if (options->key &&
        (!(httpd->certificate = read_pem(options->certificate, "CERTIFICATE", error)) ||
         !(httpd->key = read_pem(options->key, "PRIVATE KEY", error))))
        return NULL;
    g_autofree char *name = NULL;
    int socket = address_listen(options->listen, &name, error);
    if (socket < 0)
        return NULL;
    httpd->url = g_strconcat(options->key ? "https://" : "http://", name, NULL);
    httpd->daemon = start_daemon(httpd, socket);
    if (httpd->daemon)
        return g_steal_pointer(&httpd);
    return FAIL_WITH(NULL, error, "cannot serve %s%s: %s", httpd->url,
                     options->key ? " with that certificate and key" : "",
                     httpd->first_message ? httpd->first_message->message : "unknown cause");
}

void httpd_stop(Httpd *httpd) {
    g_clear_pointer(&httpd->daemon, MHD_stop_daemon);
    g_hash_table_unref(httpd->clients);
    g_mutex_clear(&httpd->lock);
    g_clear_error(&httpd->first_message);
    g_free(httpd->url);
    g_free(httpd->certificate);
    g_free(httpd->key);
    g_free(httpd);
}

const char *httpd_url(const Httpd *httpd) {
    return httpd->url;
}

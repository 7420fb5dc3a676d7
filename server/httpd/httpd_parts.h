/* What the files of this folder share. */
#pragma once

#include "httpd.h"

#include <microhttpd.h>
#include <stdatomic.h>

#define NO_DEADLINE INT64_MAX

struct Httpd {
    HttpdOptions options;
    struct MHD_Daemon *daemon;
    char *url;
    char *certificate;
    char *key;
    GMutex lock;
    GHashTable *links;    /* a set, under the lock */
    atomic_int lingering; /* connections in link_linger */
    GError *complaint;    /* libmicrohttpd's first; under the lock */
};

/* One connection. libmicrohttpd ends one that is silent, but not one that drips. */
typedef struct {
    int socket;
    _Atomic int64_t deadline; /* by g_get_monotonic_time */
} Link;

struct Request {
    Httpd *httpd;
    struct MHD_Connection *connection;
    Link *link;
    const char *method;
    const char *path;
    void *state;
    BodyOrder order;
    GString *text;
    int64_t received;
    GError *body_error;
    bool is_body_unread;
    unsigned status;
    struct MHD_Response *response;
};

/* link.c */
void link_notify(void *httpd, struct MHD_Connection *connection, void **link,
                 enum MHD_ConnectionNotificationCode code);
void link_allow(Link *link, int seconds);
/* Reads what the client still sends, and drops it. To close on unread bytes would reset the
 * connection, and the client would lose the reply that tells it the cause. */
void link_linger(Httpd *httpd, const Link *link);

/* exchange.c: libmicrohttpd's calls for one request. */
enum MHD_Result exchange_step(void *httpd, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *bytes,
                              size_t *size, void **request);
void exchange_end(void *httpd, struct MHD_Connection *connection, void **request,
                  enum MHD_RequestTerminationCode code);

/* request.c */
bool body_fits(int64_t size, int64_t most, GError **error);

/* address.c: a listening socket, or -1. `name` gets HOST:PORT. */
int address_listen(const char *address, char **name, GError **error);

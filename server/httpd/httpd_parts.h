/* The structs behind Httpd and Request, and the callbacks that libmicrohttpd is given. */
#pragma once

#include "httpd/httpd.h"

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
    GHashTable *clients;   /* a set of ClientSocket, under the lock */
    atomic_int lingering;  /* connections in client_socket_linger */
    GError *first_message; /* of libmicrohttpd; under the lock */
};

/* One connection. libmicrohttpd ends one that is silent, but not one that sends
 * a byte now and then. */
typedef struct {
    int socket;
    _Atomic int64_t deadline; /* by g_get_monotonic_time */
} ClientSocket;

struct Request {
    Httpd *httpd;
    struct MHD_Connection *connection;
    ClientSocket *client;
    const char *method;
    const char *path;
    void *state;
    BodyHandler handler;
    GString *text;
    int64_t received;
    GError *body_error;
    bool is_body_unread;
    unsigned status;
    struct MHD_Response *response;
};

/* client_socket.c */
void client_socket_notify(void *httpd, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode code);
void client_socket_set_deadline(ClientSocket *client, int seconds);
/* Reads what the client still sends, and drops it. To close on unread bytes would reset the
 * connection, and the client would lose the reply that tells it the cause. */
void client_socket_linger(Httpd *httpd, const ClientSocket *client);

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

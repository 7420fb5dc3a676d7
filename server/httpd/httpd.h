/* An HTTP server on libmicrohttpd, with the limits on time and size that the library lacks.
 *
 * Each connection has a thread, so a handler may block. A request goes through `begin`, then
 * through the function given to request_take_body if any, and last through `end`. One of the
 * first two replies. */
#pragma once

#include "util/util.h"

typedef struct Httpd Httpd;
typedef struct Request Request;

typedef struct {
    const char *listen;      /* HOST:PORT */
    const char *certificate; /* PEM files; both NULL for plain HTTP */
    const char *key;
    int timeout; /* seconds */
    bool is_behind_proxy;
    void *(*begin)(Request *request, void *context); /* returns the request's state */
    void (*end)(void *state, unsigned status);       /* the status is 0 if there was no reply */
    void *context;
} HttpdOptions;

Httpd *httpd_start(const HttpdOptions *options, GError **error);
/* Closes all connections, and returns when no handler runs any more. */
void httpd_stop(Httpd *httpd);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Httpd, httpd_stop)

/* Returns the server's address, with the port that it got. */
const char *httpd_url(const Httpd *httpd);

/* Ends the connections that are too slow. To be called a few times a second. */
void httpd_close_slow_clients(Httpd *httpd);

/* request.c. A header, argument or cookie that is absent is NULL. */

const char *request_method(const Request *request);
const char *request_path(const Request *request);
const char *request_header(const Request *request, const char *name);
const char *request_argument(const Request *request, const char *name);
const char *request_cookie(const Request *request, const char *name);
/* Whether its path and arguments are UTF-8 without NUL. */
bool request_is_text(const Request *request);
/* These two believe a proxy's headers only with `is_behind_proxy`. The first returns the client's
 * address, or for IPv6 its network. */
char *request_client(const Request *request);
bool request_is_secure(const Request *request);

/* How to receive a request's body. `then` is called at its end, and replies. */
typedef struct {
    int64_t most;
    /* Gets each piece, until it fails. NULL to keep the body in memory. */
    bool (*take)(void *state, const char *bytes, size_t size, GError **error);
    /* `text` is NULL unless it was kept in memory. `error` is that of `take`, or
     * AFID_ERROR_TOO_LARGE past `most`. */
    void (*then)(void *state, const GString *text, const GError *error);
} BodyHandler;

/* Returns the request's Content-Length, or 0. */
int64_t request_announced_size(const Request *request);
/* Returns how many bytes of the body have come. This also works in `end`. */
int64_t request_received(const Request *request);
/* False, with the error that BodyHandler would get, if it announces more than `most` bytes. */
bool request_fits(const Request *request, int64_t most, GError **error);
void request_take_body(Request *request, const BodyHandler *handler);

/* reply.c. `type` may be NULL. */

/* Takes over the text, which may be NULL. */
void reply_text(Request *request, unsigned status, const char *type, GString *text);

typedef struct {
    int64_t size;                                            /* -1 if it is not known */
    ssize_t (*take)(void *source, char *bytes, size_t size); /* 0 at the end; -1 breaks off */
    void *source;
    GDestroyNotify free;
} Stream;

void reply_stream(Request *request, unsigned status, const char *type, const Stream *stream);

/* Sets a header of the reply that one of those two has made. */
void reply_header(Request *request, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

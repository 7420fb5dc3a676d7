/* The client of afid's server. docs/server-api.md lists the routes. Each request blocks.
 *
 * Certificates are checked, no redirection is followed, and a token goes over plain HTTP only to
 * this machine. An error's message may hold any bytes that the server sent. */
#pragma once

#include "util/record.h"

typedef struct {
    char *url;        /* with no slash at its end */
    char *token;      /* may be NULL */
    char *ca_file;    /* may be NULL */
    bool is_local;    /* it is on loopback */
    bool is_private;  /* it is local or uses https, so a token may be sent */
    int cancel_fd;    /* becomes readable if a request is to end now; or -1 */
    int64_t patience; /* the most seconds that one request waits if the server says Retry-After */
    /* Of the last request: */
    int status;          /* 0 if there was no answer */
    int64_t retry_after; /* seconds; 0 unless the server has said so */
} Remote;

/* account.c: with a NULL `url`, the server is that of AFID_SERVER or of the settings. The token is
 * that of AFID_TOKEN, or the one that was saved for this very server. */
Remote *remote_new(const char *url, GError **error);
void remote_free(Remote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remote, remote_free)

/* `text` is as for access_token_read. An error names `source` as where it came from. */
bool remote_set_token(Remote *remote, const char *text, const char *source, GError **error);
/* Fails if there is no token. */
bool remote_needs_token(const Remote *remote, GError **error);
/* Makes it the user's server, with its token. */
bool remote_save(const Remote *remote, GError **error);

/* request.c: `route` starts with a slash, and `body` may be NULL. An answer that is not JSON comes
 * back as JSON's null. */
json_t *remote_ask(Remote *remote, const char *method, const char *route, const json_t *body,
                   GError **error);
json_t *remote_post_bytes(Remote *remote, const char *route, GBytes *bytes, GError **error);
/* Downloads into `fd`, going on behind what the file has already, up to `most` bytes in all. */
bool remote_fetch(Remote *remote, const char *route, int fd, int64_t most, GError **error);

/* Whether the last request is worth repeating later. It is not if the server refused its
 * content. */
bool remote_may_recover(const Remote *remote);

/* faults.c */
bool remote_upload(Remote *remote, GBytes *bundle, GError **error);
/* It is no error if the server does not have that bundle. */
bool remote_withdraw(Remote *remote, const char *uid, GError **error);

/* Returns the uid of the fault that `name` stands for: a uid, its first digits, or an instance ID
 * such as table__fe2e35ec1e9bd71e. */
char *remote_full_uid(Remote *remote, const char *name, GError **error);

typedef struct {
    char *text; /* any of these may be NULL */
    char *project;
    char *kind;
    char *language;
    int limit; /* 0 for none */
} SearchQuery;

/* Returns an array of objects, each of which has a valid `uid`. */
json_t *remote_search(Remote *remote, const SearchQuery *query, GError **error);

/* The client of a fault repository. docs/server.md has the routes. All of it blocks.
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
    bool is_private;  /* nobody on the way can read a request */
    int cancel_fd;    /* becomes readable if a request is to end now; or -1 */
    int64_t patience; /* seconds that one request may wait where the server asks for that */
    /* Of the last request: */
    int status;          /* 0 if there was no answer */
    int64_t retry_after; /* seconds; 0 unless the server has said so */
} Remote;

/* account.c. With a NULL `url`, the server of AFID_SERVER or of the settings. The token is that of
 * AFID_TOKEN, or the one that was saved for this very server. */
Remote *remote_new(const char *url, GError **error);
void remote_free(Remote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remote, remote_free)

/* `text` is as for access_token_read. An error names `source` as where it came from. */
bool remote_set_token(Remote *remote, const char *text, const char *source, GError **error);
bool remote_needs_token(const Remote *remote, GError **error);
/* Makes it the user's server, with its token. */
bool remote_save(const Remote *remote, GError **error);

/* request.c: `route` starts with a slash, and `body` may be NULL. An answer without content is
 * null.
 */
json_t *remote_ask(Remote *remote, const char *method, const char *route, const json_t *body,
                   GError **error);
json_t *remote_post_bytes(Remote *remote, const char *route, GBytes *bytes, GError **error);
/* Adds to the file what it lacks, up to `most` bytes in all. */
bool remote_fetch(Remote *remote, const char *route, int fd, int64_t most, GError **error);

/* Whether the last request may do better later. */
bool remote_may_recover(const Remote *remote);

/* faults.c */
bool remote_upload(Remote *remote, GBytes *bundle, GError **error);
/* One that is not there is no error. */
bool remote_withdraw(Remote *remote, const char *uid, GError **error);

typedef struct {
    char *text; /* any of these may be NULL */
    char *project;
    char *kind;
    char *language;
    int limit; /* 0 for none */
} SearchQuery;

void search_query_clear(SearchQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SearchQuery, search_query_clear)

/* An array of objects, each of which has a valid `uid`. */
json_t *remote_search(Remote *remote, const SearchQuery *query, GError **error);

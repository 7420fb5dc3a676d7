/* What the server answers: the pages, and the API that docs/server-api.md describes. */
#pragma once

#include "httpd/httpd.h"
#include "repository/repository.h"

typedef struct {
    bool is_public;
    int64_t max_upload;   /* bytes */
    int64_t max_unpacked; /* bytes */
    int64_t quota;        /* bytes of one participant, or NO_QUOTA */
    int rate;             /* requests a second of one participant or address; 0 for no limit */
    int lease;            /* seconds */
    bool logs_requests;
} SiteOptions;

typedef struct Site Site;

Site *site_new(Repository *repository, const SiteOptions *options);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

/* The `begin` and `end` of HttpdOptions. Its `context` is the Site. */
void *site_begin(Request *request, void *site);
void site_end(void *context, unsigned status);

/* log.c: writes one printable line on stderr. */
void log_failure(const char *message);
/* Between these two calls, logging never waits for stderr. No thread may log during either. */
bool server_log_start(GError **error);
void server_log_stop(void);

/* What the server answers: the API and the pages. docs/server.md describes both. */
#pragma once

#include "httpd.h"
#include "repository.h"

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

/* For HttpdOptions, whose context is the site. */
void *site_begin(Request *request, void *site);
void site_end(void *visit, unsigned status);

/* log.c: one printable line on stderr. */
void log_failure(const char *message);
/* Between these two, no caller waits for stderr. No other thread may log while they run. */
bool log_start(GError **error);
void log_stop(void);

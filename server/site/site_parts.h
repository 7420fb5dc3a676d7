/* The inside of the site. A request goes through site.c, which finds its route, and access.c, which
 * checks its token. The route's function then answers or refuses it with answers.c.
 *
 * To add a route, write its function in an api_*.c or page_*.c file, declare it below, and add a
 * row to the table in site.c. */
#pragma once

#include "markup/template.h"
#include "site/fair_semaphore.h"
#include "site/site.h"
#include "site/throttle.h"

#include <stdatomic.h>

#define SESSION_COOKIE "afid_session"
#define PARTICIPANTS_PATH "/api/v1/participants/"

typedef enum {
    HTTP_OK = 200,
    HTTP_CREATED = 201,
    HTTP_NO_CONTENT = 204,
    HTTP_PARTIAL = 206,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_BAD_RANGE = 416,
    HTTP_TOO_MANY = 429,
    HTTP_UNAVAILABLE = 503,
} Status;

typedef enum {
    PAGE_ERROR,
    PAGE_FAULT,
    PAGE_FAULTS,
    PAGE_SIGN_IN,
    PAGE_STATISTICS,
    PAGES,
} Page;

typedef struct Metrics Metrics;

struct Site {
    Repository *repository;
    SiteOptions options;
    Throttle *requests;
    Throttle *bad_tokens;
    FairSemaphore *readers;
    Metrics *metrics;
    Template *pages[PAGES];
    atomic_size_t reserved; /* bytes of the large answers that are being sent */
};

typedef struct RequestContext RequestContext;

/* Who may use a route. */
typedef enum {
    FOR_ANYONE,
    FOR_READERS, /* any token, or none if the site is public */
    FOR_TOKENS,
    FOR_UPLOADERS, /* these two include admins */
    FOR_VERIFIERS,
    FOR_ADMINS,
} Audience;

typedef struct {
    const char *method;
    const char *path; /* `*` stands for one component, the `path_argument` */
    Audience audience;
    bool is_page; /* it answers with HTML, also for errors */
    void (*answer)(RequestContext *context);
} Route;

/* One request. */
struct RequestContext {
    Site *site;
    Request *request;
    const Route *route; /* NULL if there is none */
    char *path_argument;
    Caller *caller; /* NULL without a token */
    Upload *upload;
    size_t reserved;
    int64_t started;
    char *description; /* for the request log; NULL if there is none */
};

/* access.c */

/* Sets the caller, or refuses the request. */
bool access_admit(RequestContext *context);
/* Sets the caller by a token. If it is not valid, refuses the request. */
bool access_take_token(RequestContext *context, const char *token);

/* context.c */

/* Returns the Bearer token, or NULL. */
const char *context_token(const RequestContext *context);
/* Returns the owner whose faults the caller may read, or ANY_OWNER. */
const char *context_owner(const RequestContext *context);
/* Returns the request's search filters, as a query without the question mark. `left_out` is the
 * name of one, or NULL. */
char *context_search_query(const RequestContext *context, const char *left_out);
/* Returns `path` if it is a page of this site and safe in a Location header, and else "/". */
const char *safe_return_path(const char *path);

/* answers.c. The first two take over `values`. */

void answer_json(RequestContext *context, Status status, json_t *values);
void answer_page(RequestContext *context, Status status, Page page, json_t *values);
/* Takes over the text. False if it has refused the request instead, as answer_reserve does. */
bool answer_text(RequestContext *context, Status status, const char *type, GString *text);
/* Counts memory that stays in use until the client has read the answer. Past the limit for all
 * requests, it refuses this one. */
bool answer_reserve(RequestContext *context, size_t size);
void answer_redirect(RequestContext *context, const char *path);
/* Answers with the sign-in form, which leads back to the page that was asked for. */
void answer_sign_in_form(RequestContext *context, Status status, const char *message);
/* Answers with an error: as a page if the route gives pages or a browser has followed a link, and
 * else as JSON. */
void refuse(RequestContext *context, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Chooses the status by the error's code. A failure of the server itself is logged, and its cause
 * is not sent. An `error` of NULL means that there is no such fault. */
void refuse_for(RequestContext *context, const GError *error);
/* Takes a small body, or refuses the request. */
void await_text(RequestContext *context,
                void (*then)(void *context, const GString *text, const GError *error));

/* records.c: faults as the API and the pages show them. */

enum {
    MAX_LIMIT = 1000
};

/* Fills the filter from the request's query, or refuses the request. `limit` holds the default. */
bool records_read_filter(RequestContext *context, Filter *filter);
/* These four refuse the request if they give NULL. */
json_t *records_search(RequestContext *context, const Filter *filter); /* as repository_search */
json_t *records_list(RequestContext *context, int default_limit);      /* {faults, next} */
json_t *records_fault(RequestContext *context);
json_t *records_statistics(RequestContext *context);
/* What records_fault gives; otherwise as repository_fault. */
json_t *records_load(Repository *repository, const char *uid, const char *owner, GError **error);

/* log.c */

/* The client, method and path. Of the query, the headers and the body nothing is logged. */
char *log_describe(const RequestContext *context);
void log_request(const RequestContext *context, unsigned status, int64_t microseconds);

/* metrics.c */

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);
void metrics_count(Metrics *metrics, const Route *route, unsigned status, int64_t microseconds);

/* The routes, by their files. */

void api_whoami(RequestContext *context); /* api_participants.c */
void api_erase(RequestContext *context);
void api_upload(RequestContext *context); /* api_upload.c */
void api_list(RequestContext *context);   /* api_faults.c */
void api_fault(RequestContext *context);
void api_delete(RequestContext *context);
void api_statistics(RequestContext *context);
void api_bundle(RequestContext *context); /* api_files.c */
void api_patch(RequestContext *context);
void api_export(RequestContext *context); /* api_export.c */
void api_lease(RequestContext *context);  /* api_verifications.c */
void api_report(RequestContext *context);
void api_health(RequestContext *context); /* metrics.c */
void api_metrics(RequestContext *context);
void page_faults(RequestContext *context);       /* page_faults.c */
void page_fault(RequestContext *context);        /* page_fault.c */
void page_statistics(RequestContext *context);   /* page_statistics.c */
void page_sign_in_form(RequestContext *context); /* page_sign_in.c */
void page_sign_in(RequestContext *context);
void page_sign_out(RequestContext *context);
void asset_style(RequestContext *context); /* assets.c */
void asset_script(RequestContext *context);
void asset_icon(RequestContext *context);

/* assets.c */
void pages_load(Template *pages[PAGES]);

/* What the files of this folder share. */
#pragma once

#include "site.h"
#include "template.h"
#include "throttle.h"
#include "turnstile.h"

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
    Turnstile *readers;
    Metrics *metrics;
    Template *pages[PAGES];
    atomic_size_t reserved; /* bytes of the large answers that are being sent */
};

typedef struct Visit Visit;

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
    const char *path; /* `*` stands for one component, the subject */
    Audience audience;
    bool is_page; /* so are its errors */
    void (*answer)(Visit *visit);
} Route;

/* One request. */
struct Visit {
    Site *site;
    Request *request;
    const Route *route; /* NULL if there is none */
    char *subject;
    Caller *caller; /* NULL without a token */
    Upload *upload;
    size_t reserved;
    int64_t started;
    char *description; /* for the request log; NULL if there is none */
};

/* access.c */

/* Sets the caller, or refuses the request. */
bool access_admit(Visit *visit);
/* Sets the caller by a token. If it is not valid, refuses the request. */
bool access_take_token(Visit *visit, const char *token);
/* The Bearer token, or NULL. */
const char *access_token(const Visit *visit);
/* Whose faults the caller reads. */
const char *access_owner(const Visit *visit);

/* answers.c. The first two take over `values`. */

void answer_json(Visit *visit, Status status, json_t *values);
void answer_page(Visit *visit, Status status, Page page, json_t *values);
/* Takes over the text. False if it has refused the request instead, as answer_reserve does. */
bool answer_text(Visit *visit, Status status, const char *type, GString *text);
/* For memory that stays taken until the client has read the answer. May refuse the request. */
bool answer_reserve(Visit *visit, size_t size);
void answer_redirect(Visit *visit, const char *path);
/* A page or JSON, as the route has it. */
void refuse(Visit *visit, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* By its code. The server's own failure is logged, and not told. NULL: there is no such fault. */
void refuse_for(Visit *visit, const GError *error);
/* Takes a small body, or refuses the request. */
void await_text(Visit *visit, void (*then)(void *visit, const GString *text, const GError *error));

/* records.c: faults as the API and the pages show them. */

enum {
    MAX_LIMIT = 1000
};

/* From the query. `limit` holds the default. Refuses the request if that is not valid. */
bool records_read_filter(Visit *visit, Filter *filter);
/* These four refuse the request if they give NULL. */
json_t *records_search(Visit *visit, const Filter *filter); /* as repository_search */
json_t *records_list(Visit *visit, int default_limit);      /* {faults, next} */
json_t *records_fault(Visit *visit);
json_t *records_statistics(Visit *visit);
/* What records_fault gives; otherwise as repository_fault. */
json_t *records_load(Repository *repository, const char *uid, const char *owner, GError **error);

/* log.c */

/* The client, method and path. Of the query, the headers and the body nothing is logged. */
char *log_describe(const Visit *visit);
void log_request(const Visit *visit, unsigned status, int64_t microseconds);

/* metrics.c */

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);
void metrics_count(Metrics *metrics, const Route *route, unsigned status, int64_t microseconds);

/* The routes, by their files. */

void api_whoami(Visit *visit); /* api_people.c */
void api_erase(Visit *visit);
void api_upload(Visit *visit); /* api_upload.c */
void api_list(Visit *visit);   /* api_faults.c */
void api_fault(Visit *visit);
void api_delete(Visit *visit);
void api_statistics(Visit *visit);
void api_bundle(Visit *visit); /* api_files.c */
void api_patch(Visit *visit);
void api_export(Visit *visit); /* api_export.c */
void api_lease(Visit *visit);  /* api_verifications.c */
void api_report(Visit *visit);
void api_health(Visit *visit); /* metrics.c */
void api_metrics(Visit *visit);
void page_faults(Visit *visit);       /* page_faults.c */
void page_fault(Visit *visit);        /* page_fault.c */
void page_statistics(Visit *visit);   /* page_statistics.c */
void page_sign_in_form(Visit *visit); /* page_sign_in.c */
void page_sign_in(Visit *visit);
void page_sign_out(Visit *visit);
void asset_style(Visit *visit); /* assets.c */
void asset_icon(Visit *visit);

/* assets.c */
void pages_load(Template *pages[PAGES]);

/* page_sign_in.c: the form, which leads back to the page that was asked for. */
void page_ask_for_token(Visit *visit, Status status, const char *message);

/* page_faults.c: the filters of the request, as a query without the question mark. */
char *page_search_query(const Visit *visit);

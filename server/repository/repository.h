/* The fault repository: a database of records and a shelf of bundles, kept in step. Any number of
 * threads and processes may share one.
 *
 * A fault exists once its row does. Its files are put on the shelf before that, and removed after
 * the row, so no crash leaves a row without them.
 *
 * An `owner` or a `verifier` is a participant's pseudonym. Where an owner narrows what is seen,
 * ANY_OWNER does not. A function that looks one thing up gives NULL with no error if it is not
 * there. All text is UTF-8. */
#pragma once

#include "fields.h"
#include "shelf.h"

#define ANY_OWNER ""

typedef struct {
    char *data;     /* a folder: for uploads under way, and for what the next two leave to it */
    char *database; /* a URL, or NULL */
    char *blobs;    /* as for shelf_open, or NULL */
} Location;

typedef struct Repository Repository;

/* Makes it if it is not there. */
Repository *repository_open(const Location *location, GError **error);
/* Fails where repository_open would make a SQLite one. */
Repository *repository_open_existing(const Location *location, GError **error);
void repository_close(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_close)

/* Whether the database and the shelf can be reached. */
bool repository_check(Repository *repository, GError **error);

/* Whether the shelf is the one that goes with the database, as far as its newest faults tell. */
bool repository_has_its_shelf(Repository *repository, GError **error);

/* desk.c: clears up after uploads and deletions that were cut short. */
bool repository_sweep(Repository *repository, GError **error);

/* copy.c: copies one moment of `from`, which may be in use, into an empty repository: all of it,
 * or no row. Returns the count of faults, or -1. */
int64_t repository_copy(Repository *from, Repository *to, GError **error);

/* people.c */

typedef enum {
    ROLE_READER,
    ROLE_UPLOADER,
    ROLE_VERIFIER,
    ROLE_ADMIN,
} Role;

extern const char *const role_names[];

enum {
    TOKEN_ID_LENGTH = 12, /* a token is listed by the start of its hash */
    SESSION_SECONDS = 30 * 24 * 3600,
};

typedef struct {
    char *name;
    char *pseudonym;
    Role role;
    char *hash; /* of the token */
} Caller;

void caller_free(Caller *caller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Caller, caller_free)

/* A new token for each name, or none at all. A name that is new becomes a participant. */
GPtrArray *repository_add_tokens(Repository *repository, const GPtrArray *names, Role role,
                                 GError **error);
json_t *repository_tokens(Repository *repository, GError **error);
/* `who` is a name, a pseudonym or the id of one token. Returns how many were valid, or -1. */
int64_t repository_revoke(Repository *repository, const char *who, GError **error);
Caller *repository_token_caller(Repository *repository, const char *token, GError **error);

/* A session is a secret that stands for a token in a browser, and ends with it. */
char *repository_add_session(Repository *repository, const Caller *caller, GError **error);
Caller *repository_session_caller(Repository *repository, const char *session, GError **error);
bool repository_end_session(Repository *repository, const char *session, GError **error);

/* erase.c */

bool repository_remove(Repository *repository, const char *uid, const char *owner, GError **error);
/* Removes the faults, reports, tokens and name of a participant, given by name or pseudonym.
 * Returns the count of faults, or -1. */
int64_t repository_erase(Repository *repository, const char *who, GError **error);

/* upload.c */

typedef struct Upload Upload;

Upload *upload_new(Repository *repository, GError **error);
/* For the caller to write the bundle to. */
int upload_file(const Upload *upload);
void upload_free(Upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)

/* Checks the bundle and returns its uid once it is durable. `most` and the errors are as for
 * bundle_unpack. */
char *upload_finish(Upload *upload, const char *owner, int64_t most, bool *is_new, GError **error);

/* faults.c */

typedef struct {
    const char *text; /* each of these four may be NULL */
    const char *project;
    const char *kind;
    const char *language;
    const char *owner;
    int64_t before; /* only faults with a lower id */
    int limit;
} Filter;

/* Rows of the table `faults`, newest first. Too many words are AFID_ERROR_TOO_LARGE. */
json_t *repository_search(Repository *repository, const Filter *filter, GError **error);

/* Its row, the members of its record, and `patch`, which is null if that is large or no UTF-8. */
json_t *repository_fault(Repository *repository, const char *uid, const char *owner,
                         GError **error);

typedef enum {
    FILE_BUNDLE,
    FILE_PATCH,
} FaultFile;

typedef struct {
    int64_t size;
    char *text; /* all of it, or NULL if it is on the shelf */
    char *name;
} StoredFile;

void stored_file_free(StoredFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredFile, stored_file_free)

StoredFile *repository_file(Repository *repository, const char *uid, const char *owner,
                            FaultFile which, GError **error);
ShelfReader *repository_read(Repository *repository, const StoredFile *file, int64_t offset,
                             GError **error);

/* verifications.c */

typedef struct {
    const char *verifier;
    const char *result;
    const char *reason;
    const char *system;
} Report;

/* The uid of the oldest fault that nobody has reproduced or holds, and `verifier` has not tried. */
char *repository_lease(Repository *repository, const char *verifier, int seconds, GError **error);
/* Replaces that verifier's earlier report, and ends its lease. */
bool repository_report(Repository *repository, const char *uid, const Report *report,
                       GError **error);
/* Of a row of repository_search or repository_fault; newest first. */
json_t *repository_reports(Repository *repository, const json_t *fault, GError **error);

/* statistics.c */

/* {label, total} for the commonest values of "all", "kind", "language" or "project". */
json_t *repository_tallies(Repository *repository, const char *owner, const char *facet, int limit,
                           GError **error);
/* Counts: `faults`, `project_count`, `reproduced`. Tallies: `kind`, `language`, `project`, and in
 * the order of their bins `lines`, `builds`, `time`. And the latest `reports`. */
json_t *repository_statistics(Repository *repository, const char *owner, GError **error);

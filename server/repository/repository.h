/* The fault repository: a database of records and a file store of bundles, kept in step. Any number
 * of threads and processes may share one.
 *
 * A fault exists once its row does. Its files are stored before that, and removed after
 * the row, so no crash leaves a row without them.
 *
 * An `owner` or a `verifier` is a participant's pseudonym. Where an owner narrows what is seen,
 * ANY_OWNER does not. A function that looks one thing up gives NULL with no error if it is not
 * there. All text is UTF-8. */
#pragma once

#include "filestore/file_store.h"
#include "util/fields.h"

#define ANY_OWNER ""
#define NO_QUOTA INT64_MAX

/* Why a sound upload is refused. All other errors are AFID_ERROR. */
#define REPOSITORY_ERROR repository_error_quark()
GQuark repository_error_quark(void);

typedef enum {
    REPOSITORY_ERROR_QUOTA,
    REPOSITORY_ERROR_BUSY, /* the participant has too much under way */
    REPOSITORY_ERROR_FULL, /* the disk */
} RepositoryError;

typedef struct {
    char *data;     /* a folder for uploads under way, and the default place for the next two */
    char *database; /* a URL, or NULL */
    char *blobs;    /* as for file_store_open, or NULL */
} Location;

typedef struct Repository Repository;

/* Makes the repository if it is not there, and upgrades an older one. */
Repository *repository_open(const Location *location, GError **error);
/* Fails where repository_open would make a SQLite one. */
Repository *repository_open_existing(const Location *location, GError **error);
void repository_close(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_close)

/* Whether the file store belongs to the database. It looks for the files of the newest faults. */
bool repository_has_its_files(Repository *repository, GError **error);

/* health.c: whether there is room for an upload, and the database and the file store can be
 * written. */
bool repository_takes_uploads(Repository *repository, GError **error);

/* disk.c: sets disk space aside, as far as there is any, for deleting faults on a full disk. */
void repository_keep_reserve(const Repository *repository);
/* Returns bytes. The default is smaller on a small disk, which one participant would fill
 * otherwise. */
int64_t repository_default_quota(const Repository *repository);

/* uploaders.c: counts the uploads of this process. */
int repository_uploads_under_way(Repository *repository);

/* work_dir.c: cleans up after uploads and deletions that were cut short. */
bool repository_sweep(Repository *repository, GError **error);

/* copy.c: copies one moment of `from`, which may be in use, into an empty repository: all of it,
 * or no row. Returns the count of faults, or -1. */
int64_t repository_copy(Repository *from, Repository *to, GError **error);

/* participants.c */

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

/* uids.c */

enum {
    MIN_SHORT_UID = 6 /* digits */
};

/* Returns the uid that starts so. A whole uid is returned without a look. If several of the owner's
 * faults match, the error is AFID_ERROR_NO_RESULT. */
char *repository_full_uid(Repository *repository, const char *start, const char *owner,
                          GError **error);

/* erase.c */

bool repository_remove(Repository *repository, const char *uid, const char *owner, GError **error);
/* Removes the faults, reports, tokens and name of a participant, given by name or pseudonym.
 * Returns the count of faults, or -1. */
int64_t repository_erase(Repository *repository, const char *who, GError **error);

/* upload.c */

typedef struct Upload Upload;

typedef struct {
    const char *owner;
    int64_t announced; /* the size of the bundle, or 0 if that is not known */
    int64_t quota;     /* for all of the owner's faults */
    int64_t max_unpacked;
} UploadParameters;

/* Each of these three steps may refuse the upload with a REPOSITORY_ERROR. */
Upload *upload_new(Repository *repository, const UploadParameters *parameters, GError **error);
bool upload_write(Upload *upload, const char *bytes, size_t size, GError **error);
/* Checks the bundle and returns its uid once it is durable. Fails as bundle_unpack does, too. */
char *upload_finish(Upload *upload, bool *is_new, GError **error);

void upload_free(Upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)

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

/* Rows of the table `faults`, newest first. A text that is the start of a uid, or an instance ID,
 * finds that fault too. Too many words are AFID_ERROR_TOO_LARGE. */
json_t *repository_search(Repository *repository, const Filter *filter, GError **error);

/* Returns the `before` of the page that precedes the filter's, or -1. The first page has INT64_MAX.
 */
int64_t repository_page_before(Repository *repository, const Filter *filter, GError **error);

/* record.c: returns the fault's row, with the members of its record, and `patch`, which is null if
 * that is large or no UTF-8. A record of an earlier release is first made anew from the bundle. If
 * that fails, it is given as it is, and `outdated` is true. */
json_t *repository_fault(Repository *repository, const char *uid, const char *owner,
                         GError **error);

typedef enum {
    FILE_BUNDLE,
    FILE_PATCH,
} FaultFile;

typedef struct {
    int64_t size;
    char *text; /* its content, or NULL if it is in the file store */
    char *name;
} StoredFile;

void stored_file_free(StoredFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredFile, stored_file_free)

StoredFile *repository_file(Repository *repository, const char *uid, const char *owner,
                            FaultFile which, GError **error);
FileStoreReader *repository_read(Repository *repository, const StoredFile *file, int64_t offset,
                                 GError **error);

/* counts.c */

enum {
    MAX_COUNTED = 500 /* matches of a search, so that counting takes a bounded time */
};

/* Returns the `total` that the filter finds on all pages; with `is_more` there are more than that.
 * `kind` and `language` are {label, total} for the commonest labels: what the filter would find
 * with that label in place of its own. Such a total is null if there are too many matches to count.
 * A caller that has `all` the filter's faults saves a query by passing them; else that is NULL. */
json_t *repository_count(Repository *repository, const Filter *filter, const json_t *all,
                         GError **error);

/* Returns {label, total} for the projects that have `part` in their names, in any letter case. The
 * array is empty if one has exactly that name. */
json_t *repository_projects_like(Repository *repository, const char *owner, const char *part,
                                 GError **error);

/* instances.c: unpacks the fault's bundle, and returns its bundle_instance. */
json_t *repository_instance(Repository *repository, const char *uid, GError **error);

/* verifications.c */

typedef struct {
    const char *verifier;
    const char *result;
    const char *reason;
    const char *system;
} Report;

/* Leases and returns the uid of the oldest fault that nobody has reproduced or holds, and
 * `verifier` has not tried. */
char *repository_lease(Repository *repository, const char *verifier, int seconds, GError **error);
/* Replaces that verifier's earlier report, and ends its lease. */
bool repository_report(Repository *repository, const char *uid, const Report *report,
                       GError **error);
/* Returns the reports on a row of repository_search or repository_fault, newest first. */
json_t *repository_reports(Repository *repository, const json_t *fault, GError **error);

/* statistics.c */

/* What an owner's faults take of the quota: their files, and their rows in the database. -1 on
 * failure. */
int64_t repository_stored_bytes(Repository *repository, const char *owner, GError **error);
/* {label, total} for the commonest values of "all", "kind", "language" or "project". */
json_t *repository_tallies(Repository *repository, const char *owner, const char *facet, int limit,
                           GError **error);
/* Counts: `faults`, `project_count`, `reproduced`. Tallies: `kind`, `language`, `project`, and in
 * the order of their bins `lines`, `builds`, `time`. And the latest `reports`. */
json_t *repository_statistics(Repository *repository, const char *owner, GError **error);

/* Moves whole bundles between this machine and a server, and keeps the store's Uploads up to date.
 * remote.h has the single requests. */
#pragma once

#include "faults/faults.h"
#include "share/export/export.h"
#include "share/remote/remote.h"

/* pull.c: downloads a bundle into `file` and checks it. Goes on from what an earlier attempt has
 * left in FILE.part. `home_path` is AFID_HOME. */
bool transfer_pull(Remote *remote, const char *home_path, const char *uid, const char *file,
                   GError **error);

/* bundle_file.c: checks and lists a bundle file as export_fault does with a new bundle, and sets
 * *summary to that of its fault. The result has no `triple`. */
ExportResult *transfer_read_file(const char *home_path, const char *file,
                                 const ExportOptions *options, char **summary, GError **error);

/* push.c: returns the uid under which the fault's newest fix was sent, or NULL if it was not.
 * With a NULL `remote`, any server counts. */
char *transfer_sent_uid(const Faults *faults, const Fault *fault, const Remote *remote,
                        GError **error);
/* Whether the server answers that it has that bundle. */
bool transfer_is_on_server(Remote *remote, const char *uid);

/* Returns the IDs, as text, of the faults whose fix is yet to be sent. For each that cannot be sent
 * although the user may expect it, adds a sentence with the reason to `held_back`. */
GPtrArray *transfer_unsent_faults(const Faults *faults, const Remote *remote, GPtrArray *held_back,
                                  GError **error);

/* Records in the store that remote_upload has sent this bundle. */
bool transfer_record_sent(const Fault *fault, const ExportResult *bundle, const Remote *remote,
                          GError **error);

/* Returns the Uploads, of all projects, that were sent and have turned out to be no fix. */
GPtrArray *transfer_due_withdrawals(const Faults *faults, GError **error);
/* Withdraws one of those from its server, and records that. */
bool transfer_withdraw(Upload *upload, GError **error);

/* deliver.c: for automatic uploads. Sends, holds or withdraws the Upload with that id, and returns
 * it as it is then, for the daemon to store. A failed attempt is no error: its `reason` tells. */
Upload *transfer_deliver(const AfidHome *home, int64_t id, Effort effort, GError **error);

/* verify_queue.c: verifies the bundles that the server hands out, each with that effort, until it
 * has no more. Sends each result to the server, and then shows it to `visit`, as an object with
 * `result`, `reason`, `system` and `uid`. */
typedef void (*VerificationVisit)(json_t *verification, void *context);
bool transfer_verify_queue(Remote *remote, const char *home_path, Effort effort,
                           VerificationVisit visit, void *context, GError **error);

/* Exporting a fault and trying a fix on it, as a front end asks for them. See faults/task.h. */
#pragma once

#include "faults/task.h"
#include "share/export/export.h"

/* Verifies and isolates the fix if need be, and makes the fault's bundle. Fails with
 * AFID_ERROR_NO_RESULT if there is no verified fix, or time has run out.
 *
 * If anonymizing stops short, the case is stored as far as it was minimized, so that the next try
 * goes on from there. `kept_size` then gets its size, and is -1 otherwise. */
ExportResult *task_export(FaultTask *task, const ExportOptions *options, int64_t *kept_size,
                          GError **error);

/* Returns the IDs of the faults that have a fix, verified or not, and are not dismissed. */
GPtrArray *export_list_faults(const Faults *faults, GError **error);

/* Returns the sentence that says where the fault's first case has stand-ins for credentials, which
 * may be why it does not replay or verify. Returns NULL if it has none. */
char *export_describe_stand_ins(const Faults *faults, const Fault *fault, GError **error);

/* "prog.c:12 has an AWS key" */
char *leak_describe(const Leak *leak);

/* Returns a Dockerfile with the packages that the fault needs, as of that time. */
char *task_dockerfile(const FaultTask *task, int64_t time, GError **error);

/* A fix to try. One of the two is set. */
typedef struct {
    GBytes *patch;      /* against the buggy side */
    const char *folder; /* an edited checkout of the buggy side */
} CandidateFix;

Report *task_try(const FaultTask *task, CandidateFix fix, GError **error);
/* The same for the fault of a bundle. */
Report *bundle_try(BundleChecker *checker, CandidateFix fix, GError **error);

/* What the commands that deal in bundles share. */
#pragma once

#include "cli.h"
#include "share/export/export.h"
#include "share/remote/remote.h"

/* subject.c: a fault of the project, or the one in a bundle's file. */
typedef struct {
    Context context;
    Fault *fault;
    Crate *crate; /* NULL unless it is from a bundle */
} Subject;

/* Whether the word is meant as a file: it is there, and no number. */
bool subject_is_bundle(const char *word);
/* `word` is as for context_fault, or a file. */
bool subject_open(Subject *subject, const char *word, GError **error);
void subject_clear(Subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

/* visit.c: a lab for a bundle from anywhere. */
typedef struct {
    Crate *crate;
    Budget *budget;
    Lab *lab;
} Visit;

#define VISIT_NO_SANDBOX(variable)                                                                 \
    CLI_FLAG("no-sandbox", variable, "Run a bundle's code even without namespaces")

/* Whether code from another machine may run here. */
bool visit_is_safe(bool no_sandbox, GError **error);
bool visit_begin(Visit *visit, const Labour *labour, const char *file, Lending lending,
                 GError **error);
void visit_end(Visit *visit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visit, visit_end)

void report_print_lines(const Report *report);
/* `reason`, `missing` and `tests`. */
json_t *report_to_json(const Report *report);

/* parcels.c: verifies and isolates the labour's fault if need be, and makes its bundle. The result
 * is EXIT_NO if it has no verified fix. */
Exit parcel_make(Labour *labour, const ExportOptions *order, ExportResult **parcel, GError **error);
/* What to add to the reason why a fault cannot leave: "" unless it has a stand-in. */
char *parcel_stand_in_remark(Store *store, const Fault *fault);
/* Both take NULL. */
void anonymity_print(const AnonymizeReport *anonymity);
json_t *anonymity_to_json(const AnonymizeReport *anonymity);
#define SHARING_ANONYMIZE(variable)                                                                \
    CLI_FLAG("anonymize", variable,                                                                \
             "Minimize the case, and make the bytes that it can spare neutral")

/* preview.c */
void preview_print(const ExportResult *parcel);
void preview_list(const char *title, const GPtrArray *lines);
/* "prog.c:12 has an AWS key" */
char *flaw_describe(const Leak *flaw);

enum {
    SHARING_PATIENCE_S = 120 /* as in a Remote */
};

#define QUERY_OPTIONS(query)                                                                       \
    CLI_TEXT("project", 0, &(query).project, "Only those of that project", "NAME"),                \
        CLI_TEXT("kind", 0, &(query).kind, "Only those of that kind, such as signal", "KIND"),     \
        CLI_TEXT("language", 0, &(query).language, "Only those in that language", "NAME"), {       \
        "limit", 0, 0, G_OPTION_ARG_INT, &(query).limit, "At most N", "N"                          \
    }

/* transfer.c: the usual server, for a command that a signal can interrupt. */
Remote *transfer_connect(GError **error);
/* Makes the file that bundle, going on from an earlier attempt. */
bool transfer_pull(Remote *remote, const char *home_path, const char *uid, const char *file,
                   GError **error);
/* Takes back what was sent and is no fix. Says on stderr which cannot be, for now. */
void transfer_withdraw_all(void);

/* verify_queue.c */
Exit verify_queue(Labour *labour, bool json, GError **error);

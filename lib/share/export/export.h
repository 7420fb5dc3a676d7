/* Makes a bundle of a fault in the store. docs/sharing.md tells users what goes in and what stays
 * out.
 *
 * A draft is first run where the fault was found, to learn what it needs. All else is then taken
 * out, the rest is disguised, and what remains has to prove itself with nothing live. */
#pragma once

#include "analysis/reduce/reducer.h"
#include "faults/prove/rebuild_plan.h"
#include "share/check/checker.h"

/* The fault as it is on this machine, in a checker. It is neither trimmed nor disguised. */
typedef struct Draft Draft;

Draft *draft_new(FaultJob *job, GError **error);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

BundleChecker *draft_checker(const Draft *draft);

/* Builds the sides, finds guards and records responses, so that it can judge a candidate. */
bool draft_complete(Draft *draft, GError **error);
/* In place of that. The result is the draft's. */
const Environment *draft_environment(Draft *draft, GError **error);

/* One file, or what stands for one, that would leave the machine. */
typedef struct {
    char *role; /* "source", "input" and the like */
    char *name; /* relative to the project if it lies there */
    int64_t size;
} InventoryItem;
DECLARE_RECORD(InventoryItem, inventory_item)

/* Text that went into a run or came out of it, and is in no file of the user's. */
typedef struct {
    char *title;
    char *text;
} Excerpt;
DECLARE_RECORD(Excerpt, excerpt)

/* A place at which there is something that should not leave. */
typedef struct {
    char *name; /* of an InventoryItem */
    int64_t line;
    char *what;
} Leak;
DECLARE_RECORD(Leak, leak)

/* All that is in a bundle. Each text of its records is in one of these lists, or is a hash. */
typedef struct {
    GPtrArray *items;
    GPtrArray *builds;    /* commands, printable */
    GPtrArray *commands;  /* of cases and guards, likewise */
    GPtrArray *variables; /* NAME=VALUE */
    GPtrArray *excerpts;
    GPtrArray *packages; /* "NAME VERSION", for the names of their files that were used */
    GPtrArray *paths;    /* that are only named */
    GPtrArray *words;    /* all other texts */
    GPtrArray *secrets;  /* Leak: keys and tokens */
    /* Leak: the user's or host's name, or a line of an input that was to go, where it is code */
    GPtrArray *mentions;
    GPtrArray *remarks;  /* Leak: the user's git name or address, which holds nothing up */
    GPtrArray *concerns; /* why somebody should look before it leaves, in words */
} Inventory;
DECLARE_RECORD(Inventory, inventory)

/* What anonymizing has left of a case. Sizes are as case_data_size counts. */
typedef struct {
    int64_t original_size;
    int64_t size;
    int64_t remaining; /* the bytes of all remnants */
    GPtrArray *remnants;
    GPtrArray *names;   /* of its files and folders: those that are not neutral */
    GPtrArray *blanked; /* the files in which a copy of the input was found */
} AnonymizeReport;
DECLARE_RECORD(AnonymizeReport, anonymize_report)

typedef struct {
    bool has_history;
    char *const
        *allowed;      /* files whose keys and tokens may leave, as the user names them; or NULL */
    const char *token; /* one that is known to be secret, or NULL */
    bool anonymizes;
} ExportOptions;

typedef struct {
    char *uid;
    Triple triple;
    GBytes *bytes; /* mapped */
    Inventory *inventory;
    AnonymizeReport *anonymity; /* NULL unless that was ordered */
} ExportResult;

/* Of the newest fix of the job's fault, which must be verified. If anonymizing is cancelled or
 * runs out of time, `smallest` gets the case as far as it was minimized. It may be NULL. */
ExportResult *export_fault(FaultJob *job, const ExportOptions *order, Case **smallest,
                           GError **error);
void export_result_free(ExportResult *parcel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExportResult, export_result_free)

/* Makes a bundle of a fault in the store. docs/sharing.md tells users what goes in and what stays
 * out.
 *
 * export_fault does it in five steps:
 * 1. It copies the fault's cases and recipes into a Draft (draft.c).
 * 2. It builds and runs the draft on this machine, to learn what it needs (draft_run.c), and
 *    removes all else (trim_case.c, build_needs.c). It also looks for guards (guards.c), and
 *    for other tests that the fix cures (cured_tests.c).
 * 3. It copies what is left into a new bundle, with stand-ins for the user's names and credentials
 *    (scrub_records.c, sources.c).
 * 4. It checks that this bundle fails and passes as it should without any file of the user's, and
 *    packs it (export.c). For a public project it adds the origin (origin.c).
 * 5. It reads the packed file back, lists what it holds (inventory.c), and searches it for anything
 *    that should not leave (leak_check.c). */
#pragma once

#include "analysis/reduce/reducer.h"
#include "faults/faults.h"
#include "faults/prove/rebuild_plan.h"
#include "share/check/checker.h"

/* One file, or what stands for one, that would leave the machine. */
typedef struct {
    char *role; /* "source", "input" and the like */
    char *name; /* relative to the project if it lies there */
    int64_t size;
} InventoryItem;
DECLARE_RECORD(InventoryItem, inventory_item)

/* Text that went into a run or came out of it, such as stdin. The user has no file in which to read
 * it, so it is shown in full. */
typedef struct {
    char *title;
    char *text;
} Excerpt;
DECLARE_RECORD(Excerpt, excerpt)

/* A place in the bundle that holds something that should not leave the machine. */
typedef struct {
    char *name; /* of an InventoryItem */
    int64_t line;
    char *what;
} Leak;
DECLARE_RECORD(Leak, leak)

/* All that is in a bundle, for the user to read before it leaves. Each text in the bundle's records
 * is in one of these lists, unless it is a hash. */
typedef struct {
    GPtrArray *items;
    GPtrArray *builds;    /* commands, printable */
    GPtrArray *commands;  /* of cases and guards, printable */
    GPtrArray *variables; /* NAME=VALUE */
    GPtrArray *excerpts;
    GPtrArray *packages; /* "NAME VERSION"; stands for the paths of that package's files */
    GPtrArray *paths;    /* that the records name, but whose content is not there */
    GPtrArray *words;    /* all other texts */
    GPtrArray *secrets;  /* Leak: keys and tokens */
    /* Leak: the user's name, the host's name or a line of an anonymized input, in a place where it
     * could not be replaced, such as program code. */
    GPtrArray *mentions;
    GPtrArray *remarks;  /* Leak: the user's git name or address; does not hold an upload */
    GPtrArray *concerns; /* reasons for the user to look before it leaves, as sentences */
} Inventory;
DECLARE_RECORD(Inventory, inventory)

/* What anonymizing has left of a case. Sizes are as case_data_size counts. */
typedef struct {
    int64_t original_size;
    int64_t size;
    int64_t remaining;   /* the total size of `remnants` */
    GPtrArray *remnants; /* Remnant: the parts of the original input that had to stay */
    GPtrArray *names;    /* those names of its files and folders that had to stay */
    GPtrArray *blanked;  /* the files in which a copy of the input was found */
} AnonymizeReport;
DECLARE_RECORD(AnonymizeReport, anonymize_report)

typedef struct {
    bool has_history; /* the bundle gets the sources of each build up to the fix */
    /* The files whose keys and tokens may leave, as the user named them. May be NULL. */
    char *const *allowed;
    const char *token; /* the user's afid token, to search the bundle for; may be NULL */
    bool anonymizes;
    /* The bundle gets an Origin, as it does by the setting upload.public. An anonymized one never
     * does, since the commits may hold the original input. */
    bool is_public;
} ExportOptions;

typedef struct {
    char *uid;
    Triple triple;
    GBytes *bytes; /* of the packed bundle */
    Inventory *inventory;
    AnonymizeReport *anonymity; /* NULL unless ExportOptions.anonymizes */
    bool has_origin;
} ExportResult;

/* Exports the newest fix of the job's fault, which must be verified. If anonymizing is cancelled or
 * runs out of time, *smallest gets the case as far as it was minimized, so that the work is not
 * lost. `smallest` may be NULL. */
ExportResult *export_fault(FaultJob *job, const ExportOptions *options, Case **smallest,
                           GError **error);
void export_result_free(ExportResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExportResult, export_result_free)

/* finished.c: gives a mined fault's bundle, with its origin if the project is public. */
ExportResult *export_mined(const Faults *faults, const Fault *fault, const ExportOptions *options,
                           GError **error);
/* Lists and searches a bundle that was not made on the spot. */
Inventory *inventory_of_finished(const Bundle *bundle, const ExportOptions *options,
                                 GError **error);

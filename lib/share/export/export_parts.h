/* A Draft, and the steps of an export that work on it. export.h gives their order. */
#pragma once

#include "lang/lang.h"
#include "share/export/export.h"
#include "share/export/scrubber.h"

/* A fault in the form of a bundle, but still with the real paths and all inputs. `afid try` and
 * `afid checkout` use one to treat a local fault like a bundle. */
typedef struct {
    RebuildPlan *plan;
    TempBundle *bundle;
    BundleChecker *checker;
    GHashTable *touched; /* as in an Observation: of all runs, and later of the builds too */
    GHashTable *sources; /* the set of sources that those need, relative to the root */
    GHashTable *unread;  /* those of `sources` that leave empty: only probed, or secret */
    GHashTable *secrets; /* the set of paths that symlinks with secret names lead to */
    GHashTable *scripts; /* the set of absolute paths of the code that was run */
    /* If set, the first case is to be anonymized, and the others are left out. */
    AnonymizeReport *anonymity;
    Blanker *blanker;  /* set once the case is anonymized */
    Variant *smallest; /* the case as far as anonymizing has minimized it, or NULL */
    GError **error;    /* that of draft_new, for a source or blob that cannot be read or stored */
} Draft;

/* All steps on the draft must be given the same `error`. */
Draft *draft_new(FaultJob *job, GError **error);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

static inline const char *draft_root(const Draft *draft) {
    return draft->plan->project->root;
}

/* draft.c: the bytes of a source on one side, or NULL if that side lacks it. `path` is relative to
 * the root. */
GBytes *draft_source(const Draft *draft, Side side, const char *path);
/* Turns a variant of the first case back into a case of the store, and stores its contents. */
Case *draft_store_variant(const Draft *draft, const Variant *variant, GError **error);
/* Returns a copy whose contents are in the draft's bundle. Its code has no contents, because a
 * bundle builds that from the sources. */
Case *draft_import_case(const Draft *draft, const Case *original);
/* Whether the file is secret or excluded by today's settings, whatever it was when it was
 * stored. */
bool draft_withholds(const Draft *draft, const char *path);

/* draft_run.c */
typedef enum {
    DRAFT_FOR_LOCAL_USE,
    DRAFT_FOR_EXPORT, /* the cases are trimmed, and must do without live files */
} DraftPurpose;

enum {
    RESPONSE_RUNS = 3 /* Recording.runs */
};

/* Builds the sides, runs the cases on them, finds guards and records the responses. */
bool draft_run(Draft *draft, DraftPurpose purpose, GError **error);
/* After draft_run: finds the sources, prebuilt files and packages that the draft needs. */
bool draft_find_needs(Draft *draft, GError **error);

/* What a case was seen to use, on all sides together. Both members are as in an Observation. */
typedef struct {
    GHashTable *touched;
    GHashTable *read;
} Usage;

/* trim_case.c: adds what the run has used to `usage`, and to the inputs of its case. */
void usage_add_run(const Usage *usage, Case *test_case, const CheckResult *result);
/* Removes what the case can do without. Returns NULL, or why the case does not work
 * without live files at all. */
char *trim_case(Draft *draft, BundleCase *bundle_case, const Usage *usage, GError **error);

/* unread.c: the paths of the files whose content the case holds but did not read. CASE_STDIN can be
 * among them. */
GPtrArray *unread_files(const Case *test_case, const Usage *usage);
/* Empties each file of the set `paths`, or fills it with zeros if `keeps_sizes`. */
void unread_empty(const Draft *draft, Case *test_case, const Usage *usage, GHashTable *paths,
                  bool keeps_sizes);
/* The inputs outside the project that the case seems not to need: they are not on the way to the
 * project, to code, or to a file that was read. */
GPtrArray *unread_outside_paths(const Case *test_case, const Usage *usage, const char *root);
/* Removes the set `paths` from the case's inputs and listings. A folder stays if something in it
 * does. */
void unread_remove(Case *test_case, GHashTable *paths);
/* Adds the path and each folder above it to a set. */
void paths_add_with_folders(GHashTable *set, const char *path);

/* printed.c: each keeps only those lines of the original run that a later run has printed too. */
void printed_keep_in_failure(Failure *stored, const Failure *replayed);
void printed_keep_in_prompts(Case *test_case, const Observation *observation);

/* anonymize.c: replaces the case by an anonymized one, and updates the manifest's failure. */
bool anonymize_case(Draft *draft, BundleCase *bundle_case, GError **error);
/* After draft_find_needs: lists the files that hold a copy of the original input. */
void anonymize_find_copies(const Draft *draft);

/* vendor.c: makes inputs of the files that the case reads from folders of installed libraries. */
void vendor_libraries(const Draft *draft, Case *test_case, GHashTable *touched);

/* guards.c */
bool guards_find(Draft *draft, DraftPurpose purpose, GError **error);

/* cured_tests.c: has the cases ask for each test of the first case's suite that the isolated patch
 * makes pass. */
bool cured_tests_require(Draft *draft, DraftPurpose purpose, GError **error);

/* guard_rules.c: decides whether a guard that comes from another run may leave the machine. */
typedef struct GuardRules GuardRules;
GuardRules *guard_rules_new(const Draft *draft);
void guard_rules_free(GuardRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuardRules, guard_rules_free)
bool guard_rules_allow(const GuardRules *rules, const Case *guard);
/* Adds to the set `paths` the guard's untracked inputs that are not in the set `read`. A test
 * runner looks at many as it searches for tests. */
void guard_rules_add_untracked(const GuardRules *rules, const Case *guard, GHashTable *read,
                               GHashTable *paths);
bool guard_rules_allow_code(const GuardRules *rules, const CheckResult *result);

/* build_needs.c: finds the sources and other files that the builds need, and trims the recipes to
 * those. */
bool build_needs_find(Draft *draft, GError **error);

/* build_variables.c: drops the recipes' variables that no tool reads, and the unused folders in
 * PATH. */
void build_variables_trim(const Draft *draft);

/* packages.c: the system and the packages that the `touched` paths belong to. */
Environment *packages_find(GHashTable *touched, const GPtrArray *toolchains);

/* project_info.c: the language of the fix, as in Manifest.language. */
char *project_language(const Draft *draft, Tree *buggy, Tree *fixed);
/* The project's licence file and its name, or NULL if it has none. */
GBytes *project_licence(const RebuildPlan *plan, char **name, GError **error);

/* sources.c: shows the scrubber the sources and the system paths, whose words it must not
 * replace. */
void sources_show_to_scrubber(const Draft *draft, Scrubber *scrubber);
/* Writes the commits, the patches and the licence, and has the manifest name them. */
bool sources_write(const Draft *draft, const Scrubber *scrubber, const Bundle *bundle,
                   bool has_history, GError **error);

/* folders.c: the folders that should get neutral names. Each comes after any that holds it. */
GPtrArray *folders_above_project(const Draft *draft);

/* scrub_records.c: fills an empty bundle with scrubbed copies of the draft's cases, recipes and
 * manifest. */
bool scrub_records(const Draft *draft, const Scrubber *scrubber, TempBundle *bundle,
                   GError **error);

/* known_secrets.c: the credentials that this machine and the fault are known to have. */
Mask *known_secrets_find(const Draft *draft, const ExportOptions *options);
/* Shows the mask the paths and the code of the sources, so that it does not take a word of the
 * program for a credential. */
void known_secrets_exempt_code(const Draft *draft, Mask *mask);

/* inventory.c */
Inventory *inventory_of_bundle(const Draft *draft, const Bundle *bundle, const Scrubber *scrubber,
                               const ExportOptions *options, GError **error);

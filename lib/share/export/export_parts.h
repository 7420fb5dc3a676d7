/* What the files of this folder share. */
#pragma once

#include "share/export/disguise.h"
#include "share/export/export.h"

struct Draft {
    RebuildPlan *plan;
    TempBundle *bundle;
    BundleChecker *checker;
    GHashTable
        *touched; /* as in an Observation: by the runs that are left, and then by the builds too */
    GHashTable *sources; /* the set of paths, relative to the root, that those need */
    GHashTable *unread;  /* those of them that leave empty: only probed, or withheld */
    GHashTable *secrets; /* the set of paths that symlinks with secret names lead to */
    GHashTable *scripts; /* the set of absolute paths of the code that was run */
    AnonymizeReport
        *anonymity;    /* if set, the first case is to be anonymized, and the others left out */
    Veil *veil;        /* once it has been */
    Variant *smallest; /* as far as it has been minimized for that, or NULL */
};

/* draft.c: a copy whose contents are in the bundle, and whose code has none. */
Case *draft_take_case(const Draft *draft, const Case *original, GError **error);
/* The other way, for a variant of the first case. */
Case *draft_return_case(const Draft *draft, const Variant *variant, GError **error);
/* Whether the file is secret or excluded now, whatever it was when it was stored. */
bool draft_withholds(const Draft *draft, const char *path);
/* Gives the bundle a blob of the store's. */
bool draft_take_blob(const Draft *draft, const char *content, GError **error);

/* survey.c */
typedef enum {
    FOR_HERE,
    FOR_ELSEWHERE, /* so the cases are slimmed, and get nothing live */
} Purpose;

enum {
    SURVEY_RUNS = 3 /* as in a Recording */
};

bool survey_run(Draft *draft, Purpose purpose, GError **error);
/* After that. */
bool survey_environment(Draft *draft, GError **error);

/* What a case was seen to do on all sides. Both are as in an Observation. */
typedef struct {
    GHashTable *touched;
    GHashTable *read;
} Usage;

/* slim.c: returns why the case is of no use without the live files, or NULL. */
char *slim_case(Draft *draft, BundleCase *bundle_case, const Usage *usage, GError **error);

/* unread.c: the paths of the files whose content it holds and did not read. CASE_STDIN is one. */
GPtrArray *unread_files(const Case *run, const Usage *usage);
/* Each of the set becomes empty, or gets as many zeros. */
void unread_empty(const Draft *draft, Case *run, const Usage *usage, GHashTable *paths,
                  bool keeps_sizes);
/* The inputs outside the project that are not on the way to it, to code or to a file that was read.
 */
GPtrArray *unread_foreign_paths(const Case *run, const Usage *usage, const char *root);
/* A folder stays if something in it does. */
void unread_remove(Case *run, GHashTable *paths);
void paths_add_with_folders(GHashTable *set, const char *path);

/* printed.c: both keep only the lines that a later run has printed too. */
void printed_keep_in_failure(Failure *stored, const Failure *replayed);
void printed_keep_in_prompts(Case *run, const Observation *observation);

/* anonymize.c: also rewrites what the manifest says of the failure. */
bool anonymize_case(Draft *draft, BundleCase *bundle_case, GError **error);
/* Once the sources are known. */
void anonymize_find_copies(const Draft *draft);

/* vendor.c: makes inputs of the files that the case reads from folders of installed libraries. */
void vendor_libraries(const Draft *draft, Case *run, GHashTable *touched);

/* guards.c */
bool guards_find(Draft *draft, Purpose purpose, GError **error);

/* guard_rules.c: what a guard from another run may hold, if it is to leave. */
typedef struct GuardRules GuardRules;
GuardRules *guard_rules_new(const Draft *draft);
void guard_rules_free(GuardRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuardRules, guard_rules_free)
bool guard_rules_allow(const GuardRules *rules, const Case *guard);
bool guard_rules_allow_code(const GuardRules *rules, const CheckResult *take);

/* needs.c: finds the sources that the sides need, and trims the recipes to what they do. */
bool needs_find(Draft *draft, GError **error);

/* variables.c: of the recipes, and the search paths of the cases. */
void variables_trim(const Draft *draft);

/* packages.c */
Environment *packages_find(GHashTable *touched, const GPtrArray *toolchains);

/* about.c */
char *about_language(const Draft *draft, Tree *buggy, Tree *fixed);
/* NULL if the project has none. */
GBytes *about_licence(const RebuildPlan *plan, char **name);

/* sources.c: teaches the disguise the words of the sources. */
void sources_teach(const Draft *draft, Disguise *disguise);
/* Writes the commits, the patches and the licence, and has the manifest name them. */
bool sources_write(const Draft *draft, const Disguise *disguise, const Bundle *bundle,
                   bool has_history, GError **error);

/* folders.c: those whose names may tell something, each after any that holds it. */
GPtrArray *folders_above_project(const Draft *draft);

/* dress.c: fills an empty bundle with the draft's cases, recipe and manifest, in disguise. */
bool dress_bundle(const Draft *draft, const Disguise *disguise, TempBundle *bundle, GError **error);

/* known_secrets.c: the credentials that this machine and the fault are known to have. */
Mask *known_secrets_find(const Draft *draft, const ExportOptions *order);
/* Shows the mask the names and the code of the sources. */
void known_secrets_settle_doubts(const Draft *draft, Mask *mask);

/* inventory.c */
Inventory *inventory_take(const Draft *draft, const Bundle *bundle, const Disguise *disguise,
                          const ExportOptions *order, GError **error);

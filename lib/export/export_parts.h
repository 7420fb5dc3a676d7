/* What the files of this folder share. */
#pragma once

#include "disguise.h"
#include "export.h"

struct Draft {
    Dossier *dossier;
    Crate *crate;
    Lab *lab;
    GHashTable
        *touched; /* as in a Conduct: by the runs that are left, and then by the builds too */
    GHashTable *sources;  /* the set of paths, relative to the root, that those need */
    GHashTable *scripts;  /* the set of absolute paths of the code that was run */
    Anonymity *anonymity; /* if set, the first case is to be anonymized, and the others left out */
    Veil *veil;           /* once it has been */
    Variant *smallest;    /* as far as it has been minimized for that, or NULL */
};

/* draft.c: a copy whose contents are in the crate, and whose code has none. */
Case *draft_take_case(const Draft *draft, const Case *original, GError **error);
/* The other way, for a variant of the first case. */
Case *draft_return_case(const Draft *draft, const Variant *variant, GError **error);
/* Gives the crate a blob of the store's. */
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

/* slim.c. `touched` is of the case's runs on all sides. Returns why it is of no use without
 * the live files, or NULL. */
char *slim_case(Draft *draft, Specimen *specimen, GHashTable *touched, GError **error);
/* Without asking whether it still does the same. */
void slim_guard(Case *guard, GHashTable *touched);

/* anonymize.c: also rewrites what the manifest says of the failure. */
bool anonymize_case(Draft *draft, Specimen *specimen, GError **error);
/* Once the sources are known. */
void anonymize_find_copies(const Draft *draft);

/* vendor.c: makes inputs of the files that the case reads from folders of installed libraries. */
void vendor_libraries(const Draft *draft, Case *run, GHashTable *touched);

/* guards.c */
bool guards_find(Draft *draft, GError **error);

/* needs.c: finds the sources that the sides need, and trims the cookbook to what they do. */
bool needs_find(Draft *draft, GError **error);

/* variables.c: of the cookbook, and the search paths of the cases. */
void variables_trim(const Draft *draft);

/* packages.c */
Environment *packages_find(GHashTable *touched, const GPtrArray *toolchains);

/* about.c */
char *about_language(const Draft *draft, Tree *buggy, Tree *fixed);
/* NULL if the project has none. */
GBytes *about_licence(const Dossier *dossier, char **name);

/* sources.c: teaches the disguise the words of the sources. */
void sources_teach(const Draft *draft, Disguise *disguise);
/* Writes the commits, the patches and the licence, and has the manifest name them. */
bool sources_write(const Draft *draft, const Disguise *disguise, const Bundle *bundle,
                   bool has_history, GError **error);

/* inventory.c */
Inventory *inventory_take(const Bundle *bundle, const Disguise *disguise, const Veil *veil,
                          const Order *order, GError **error);

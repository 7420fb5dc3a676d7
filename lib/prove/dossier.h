/* What the store knows of how to rebuild a fault's sides and run its cases, for use elsewhere. */
#pragma once

#include "prove.h"
#include "trial.h"
#include "workshop.h"

typedef struct {
    /* These are the inquiry's. */
    const Court *court;
    const Site *site;
    const Allowance *allowance;
    const Project *project;
    const Fault *fault;
    const GPtrArray *cases; /* CaseRow: first a minimized one, or else that of the triple */

    Triple triple; /* for a fault without a fix, both builds are the last that fails */
    Proof *proof;  /* may be NULL */
    Tree *buggy;
    Tree *fixed;
    Way way;
    GPtrArray *recipes; /* to be tried in order */
    GHashTable *tests;  /* the set of sources that are there only to test the others */
} Dossier;

typedef enum {
    DOSSIER_OF_FIX,     /* the newest, or if there is none, of the last failure */
    DOSSIER_OF_PRESENT, /* the same, but of the last failure if it is back */
} DossierKind;

Dossier *dossier_new(Inquiry *inquiry, DossierKind kind, GError **error);
void dossier_free(Dossier *dossier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dossier, dossier_free)

static inline bool dossier_has_fix(const Dossier *dossier) {
    return dossier->triple.buggy != dossier->triple.fixed;
}

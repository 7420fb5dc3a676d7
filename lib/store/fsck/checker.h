/* The state of one run of fsck_run, and the checks that it is made of. */
#pragma once

#include "store/fsck/fsck.h"
#include "store/store_repair.h"

typedef struct {
    int home;
    const char *home_path;
    Store *store;
    bool repairs; /* else it only looks */
    GPtrArray *damages;
    GError **error; /* once it is set, a check must not conclude anything from the store */
} Checker;

/* Adds a Damage. `outcome` is what a repair has made of it, and is ignored in a run that only
 * looks. */
void checker_report(const Checker *checker, DamageOutcome outcome, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void check_blobs(const Checker *checker);                           /* stored_files.c */
void check_history(const Checker *checker, const Project *project); /* histories.c */
void check_caches(const Checker *checker, const FsckCache *others); /* caches.c */

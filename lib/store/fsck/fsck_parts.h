/* What the files of this folder share. */
#pragma once

#include "store/fsck/fsck.h"

typedef struct {
    int home;
    const char *home_path;
    Store *store;
    bool repairs;
    GPtrArray *damages;
} Audit;

void audit_report(const Audit *audit, DamageOutcome outcome, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

void audit_blobs(const Audit *audit);
void audit_history(const Audit *audit, const Project *project);
void audit_caches(const Audit *audit, const FsckCache *others);

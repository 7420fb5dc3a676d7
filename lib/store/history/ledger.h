/* The paths of a project's newest revision, each with the stamp that its file had. A file that has
 * the same stamp now need not be read.
 *
 * It is kept in histories/N.ledger, so it costs an idle daemon no memory and is there for the next
 * one. That file is a cache: if it is missing, damaged or of another revision, no stamp is known.
 */
#pragma once

#include "base/stamp.h"
#include "store/history/history.h"

#define LEDGER_EXTENSION ".ledger"

typedef struct {
    const char *path; /* relative to the project's root */
    uint64_t mark;    /* ledger_mark of its stamp, or 0 if that is not known */
    bool is_in;       /* the revision */
} LedgerLine;

typedef struct Ledger Ledger;

/* `revision` is NULL before the first. */
Ledger *ledger_open(int home, int64_t project, History *history, const char *revision,
                    GError **error);
void ledger_free(Ledger *ledger);

bool ledger_is_damaged(int dir, const char *path);

uint64_t ledger_mark(const Stamp *stamp);
bool ledger_has(const Ledger *ledger, const char *path);

/* Makes a line for the path, if there is none. */
void ledger_add(Ledger *ledger, const char *path);

/* An array of LedgerLine for the caller to bring up to date. Those of one folder tend to be
 * together. */
GArray *ledger_lines(Ledger *ledger);

/* Once the lines describe that revision. */
void ledger_save(const Ledger *ledger, const char *revision);

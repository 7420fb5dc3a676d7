/* One variant's runs: on the buggy stand, and if it fails there, on the others. */
#pragma once

#include "analysis/reduce/reducer.h"

typedef struct {
    const Reducer *reducer;
    Variant *variant;
    Trial *trials[REDUCER_STANDS];
    int replays;
} Bout;

/* Takes `variant`. `time_bound` is for the buggy stand, or 0. */
Bout *bout_new(const Reducer *reducer, Variant *variant, int stands, int64_t time_bound);
void bout_free(Bout *bout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bout, bout_free)

/* Of all of them at once. */
void bouts_run(const GPtrArray *bouts);

/* What afid or the machine did wrong, or NULL. */
const GError *bout_trouble(const Bout *bout);
Fate bout_fate(const Bout *bout);
/* After FATE_SAME: how a stand with the fix does not pass it, or NULL. */
char *bout_flaw_on_fix(const Bout *bout);

/* Adds to the set the files that it got from the live tree. */
void bout_find_live(const Bout *bout, GHashTable *paths);

/* The variant, with the failure and the last input of its run. */
Variant *bout_take_variant(Bout *bout);

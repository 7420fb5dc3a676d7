/* The repairs that both the daemon and `afid fsck` make. Each is noted before it is made, so that a
 * power cut cannot leave one that the user is never told of. */
#include "store/fsck/damage.h"

#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "store/store_repair.h"
#include "util/sync.h"

#define STORE_PREFIX "store-"

int64_t recovery_time_of(const char *name) {
    const char *time = str_after(name, STORE_PREFIX);
    return time ? g_ascii_strtoll(time, NULL, 10) : 0;
}

static char *describe(const StoreRecovery *plan) {
    g_autofree char *time = text_time(plan->copy_time);
    switch (plan->source) {
    case RECOVER_IN_PLACE:
        return g_strdup("the store has lost some values or its latest changes, and its copy does "
                        "not have them");
    case RECOVER_FROM_COPY:
        return g_strdup_printf("the store was damaged, and is restored from its copy of %s%s", time,
                               plan->is_complete ? "" : "; later changes are lost");
    default:
        return g_strdup("the store was damaged and had no sound copy, so afid starts a new one; "
                        "the old histories and blobs stay for storage.keep-unreproduced");
    }
}

bool recovery_restore_store(int home, const char *home_path, GError **error) {
    StoreRecovery plan;
    if (!store_plan_recovery(home, home_path, &plan, error))
        return false;
    g_autofree char *what = describe(&plan);
    damage_note(home, plan.is_complete ? DAMAGE_REPAIRED : DAMAGE_WRITTEN_OFF, what);
    g_autofree char *folder =
        g_strdup_printf(HOME_DAMAGED "/" STORE_PREFIX "%" PRId64, clock_now(CLOCK_REALTIME));
    mkdirat(home, HOME_DAMAGED, 0700);
    if (mkdirat(home, folder, 0700) < 0 || !sync_path(home, HOME_DAMAGED))
        return FAIL_ERRNO(error, "cannot recover the damaged store");
    return store_recover(home, home_path, &plan, folder, error);
}

static bool is_intact_or_reindexed(int home, Store *store, GError **error) {
    g_autoptr(GError) trouble = NULL;
    if (store_is_intact(store, &trouble))
        return true;
    if (!error_is(trouble, AFID_ERROR_DAMAGED) || !store_rebuild_indexes(store)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return false;
    }
    damage_note(home, DAMAGE_REPAIRED, "an index of the store was damaged");
    return true;
}

Store *recovery_open_store(int home, const char *home_path, StoreCheck check, GError **error) {
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Store) store = store_open_home(home_path, STORE_WRITE, &trouble);
    if (store && (check == CHECK_HEADER || is_intact_or_reindexed(home, store, &trouble)))
        return g_steal_pointer(&store);
    g_clear_pointer(&store, store_close);
    if (error_is(trouble, AFID_ERROR_DAMAGED))
        return recovery_restore_store(home, home_path, error)
                   ? store_open_home(home_path, STORE_WRITE, error)
                   : NULL;
    g_propagate_error(error, g_steal_pointer(&trouble));
    return NULL;
}

static void note_entry(int home, const char *name, DamageOutcome outcome, const char *event) {
    g_autofree char *time = text_time(g_ascii_strtoll(name, NULL, 10));
    g_autofree char *what =
        g_strdup_printf("the command of %s (" HOME_SPOOL "/%s): %s", time, name, event);
    damage_note(home, outcome, what);
}

SpoolReader *recovery_open_entry(int home, const char *name, GError **error) {
    g_autoptr(SpoolReader) reader = spool_open(home, name, error);
    if (!reader && error_is(*error, AFID_ERROR_DAMAGED)) {
        note_entry(home, name, DAMAGE_WRITTEN_OFF,
                   "its record was damaged, and is in " HOME_DAMAGED "/ now");
        spool_set_aside(home, name);
    }
    SpoolDamage damage = reader ? spool_examine(reader) : (SpoolDamage){0};
    if (damage.restorable + damage.lost == 0)
        return g_steal_pointer(&reader);
    note_entry(home, name, damage.lost ? DAMAGE_WRITTEN_OFF : DAMAGE_REPAIRED,
               damage.lost ? "copies of its files were damaged, and not all can be restored"
                           : "copies of its files were damaged");
    if (!spool_repair(reader, error))
        return NULL;
    folder_empty(home, SOURCES_FOLDER); /* the damaged files may have been links to these */
    return g_steal_pointer(&reader);
}

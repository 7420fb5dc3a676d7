/* Removes a fault, or all of a participant. */
#include "repository/repository_parts.h"

enum {
    EARLY_REMOVALS = 1000 /* faults; enough to free some megabytes */
};

/* Each fault has an `id` and a `stem`. Returns how many were still there, or -1. */
static int64_t remove_faults(Repository *repository, const json_t *faults, GError **error) {
    g_autoptr(WorkDir) work_dir = work_dir_new(repository, error);
    FOR_EACH_JSON (fault, faults)
        if (!work_dir || !work_dir_mark(work_dir, field_text(fault, "stem"), error))
            return -1;
    int64_t count = 0;
    FOR_EACH_JSON (fault, faults) {
        Sql *sql = sql_begin(repository->database, SQL_WRITE);
        g_autoptr(json_t) details = sql_first(sql, "remove_details", json_incref(fault));
        g_autoptr(json_t) row = sql_first(sql, "remove_fault", json_incref(fault));
        if (row && json_object_update(row, details) == 0)
            tally_fault(sql, row, -1);
        sql_script(sql, "drop_old_copies");
        if (!sql_end(sql, error))
            return -1;
        count += row != NULL;
    }
    if (!work_dir)
        return -1;
    if (work_dir_clean(work_dir, error))
        return count;
    g_prefix_error(error, "the files of a deleted fault remain, and a running server tries again "
                          "each minute: ");
    return -1;
}

bool repository_remove(Repository *repository, const char *uid, const char *owner, GError **error) {
    g_autoptr(json_t) faults = database_ask(repository->database, SQL_READ, "find_fault",
                                            json_pack("{ssss}", "uid", uid, "owner", owner), error);
    if (json_array_size(faults) == 0)
        return false;
    g_auto(ReserveUse) use G_GNUC_UNUSED = reserve_begin_use(repository);
    return remove_faults(repository, faults, error) > 0;
}

static int64_t remove_faults_of(Repository *repository, const char *owner, GError **error) {
    for (int64_t total = 0;;) {
        g_autoptr(json_t) faults =
            database_ask(repository->database, SQL_READ, "faults_of_owner",
                         json_pack("{sssi}", "owner", owner, "limit", DELETION_BATCH), error);
        if (json_array_size(faults) == 0)
            return faults ? total : -1;
        int64_t count = remove_faults(repository, faults, error);
        if (count < 0)
            return -1;
        total += count;
    }
}

/* For a disk that was full before a reserve could be made, where no row can be deleted until some
 * files are. If the erasure is cut short after this, repeating it removes their rows. */
static bool remove_bundles_early(Repository *repository, const char *owner, GError **error) {
    g_autoptr(json_t) faults =
        database_ask(repository->database, SQL_READ, "faults_of_owner",
                     json_pack("{sssi}", "owner", owner, "limit", EARLY_REMOVALS), error);
    FOR_EACH_JSON (fault, faults) {
        g_autofree char *name = file_name(field_text(fault, "stem"), FILE_BUNDLE);
        if (!file_store_remove(repository->files, name, error))
            return false;
    }
    return faults != NULL;
}

static bool remove_participant(Repository *repository, const char *owner, GError **error) {
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    g_autoptr(json_t) tried =
        sql_all(sql, "remove_verifications", json_pack("{ss}", "owner", owner));
    FOR_EACH_JSON (fault, tried)
        sql_run(sql, "recount", json_incref(fault));
    sql_run(sql, "remove_participant", json_pack("{ss}", "owner", owner));
    sql_script(sql, "drop_old_copies");
    return sql_end(sql, error);
}

int64_t repository_erase(Repository *repository, const char *who, GError **error) {
    g_auto(ReserveUse) use G_GNUC_UNUSED = reserve_begin_use(repository);
    g_autoptr(json_t) participant =
        repository_find(repository, "find_participant", json_pack("{ss}", "name", who), error);
    const char *owner = field_text(participant, "pseudonym");
    if (!owner || !repository_has_its_files(repository, error) ||
        (disk_is_exhausted(repository) && !remove_bundles_early(repository, owner, error)) ||
        repository_revoke(repository, owner, error) < 0)
        return -1;
    int64_t count = remove_faults_of(repository, owner, error);
    /* The name goes after the steps that take most space, so a failed erasure can be repeated. */
    return count >= 0 && repository_sweep(repository, error) &&
                   database_upkeep(repository->database, "purge_index", error) &&
                   remove_participant(repository, owner, error) &&
                   database_upkeep(repository->database, "purge", error)
               ? count
               : -1;
}

/* Copies one repository into another, for `backup` and `migrate`, without sessions and leases. */
#include "repository/repository_parts.h"

enum {
    BATCH = 32
};

typedef struct {
    Repository *from;
    Repository *to;
    Sql *reading;
    Sql *writing;
    WorkDir *work_dir;
    int64_t count;
} Copy;

static bool copy_file(Copy *copy, const json_t *fault, FaultFile which, GError **error) {
    g_autofree char *name = file_name(field_text(fault, "stem"), which);
    g_auto(Fd) fd = work_dir_fetch(copy->work_dir, copy->from->files, name, error);
    if (fd < 0)
        return false;
    if (stamp_of_fd(fd).size != field_number(fault, which == FILE_BUNDLE ? "size" : "patch_size"))
        return FAIL(error, "the stored file %s does not have its size", name);
    return file_store_put(copy->to->files, name, fd, error);
}

static bool copy_files(Copy *copy, const json_t *fault, GError **error) {
    return file_store_is_same(copy->from->files, copy->to->files) ||
           ((field_text(fault, "patch") || copy_file(copy, fault, FILE_PATCH, error)) &&
            copy_file(copy, fault, FILE_BUNDLE, error));
}

static bool was_removed_meanwhile(Copy *copy, const json_t *fault) {
    g_autoptr(json_t) rows = database_ask(copy->from->database, SQL_READ, "find_fault",
                                          json_incref((json_t *)fault), NULL);
    return rows &&
           g_strcmp0(field_text(json_array_get(rows, 0), "stem"), field_text(fault, "stem")) != 0;
}

static bool leave_out(Copy *copy, const json_t *fault, GError **error) {
    tally_fault(copy->writing, fault, -1);
    return work_dir_mark(copy->work_dir, field_text(fault, "stem"), error);
}

static bool copy_fault(Copy *copy, json_t *fault, GError **error) {
    g_autoptr(GError) cause = NULL;
    if (!copy_files(copy, fault, &cause))
        return was_removed_meanwhile(copy, fault) ? leave_out(copy, fault, error)
                                                  : FAIL(error, "%s", cause->message);
    g_autoptr(json_t) reports = sql_all(copy->reading, "get_verifications", json_incref(fault));
    copy->count += fault_insert(copy->writing, fault);
    FOR_EACH_JSON (report, reports) {
        field_set_number(report, "id", field_number(fault, "id"));
        sql_run(copy->writing, "add_verification", json_incref(report));
    }
    if (field_number(fault, "reproductions") > 0)
        sql_run(copy->writing, "recount", json_incref(fault));
    return true;
}

static bool copy_faults(Copy *copy, GError **error) {
    for (json_int_t after = 0; !sql_has_failed(copy->writing);) {
        g_autoptr(json_t) faults = sql_all(copy->reading, "faults_in_full",
                                           json_pack("{sIsi}", "after", after, "limit", BATCH));
        if (json_array_size(faults) == 0)
            break;
        FOR_EACH_JSON (fault, faults) {
            after = field_number(fault, "id");
            if (!copy_fault(copy, fault, error))
                return false;
        }
    }
    return true;
}

static void copy_rows(Copy *copy, const char *reading, const char *writing) {
    g_autoptr(json_t) rows = sql_all(copy->reading, reading, NULL);
    FOR_EACH_JSON (row, rows)
        sql_run(copy->writing, writing, json_incref(row));
}

static bool copy_all(Copy *copy, GError **error) {
    if (sql_run(copy->writing, "all_participants", NULL))
        return FAIL(error, "the repository to copy into is not empty");
    copy_rows(copy, "all_participants", "add_participant");
    copy_rows(copy, "all_tokens", "add_token");
    /* The tallies are copied and not counted anew, because within one transaction each update of a
     * row is slower than the last. */
    copy_rows(copy, "all_tallies", "add_tally");
    return copy_faults(copy, error);
}

int64_t repository_copy(Repository *from, Repository *to, GError **error) {
    g_autoptr(WorkDir) work_dir = work_dir_new(to, error);
    if (!work_dir)
        return -1;
    Copy copy = {from, to, sql_begin(from->database, SQL_SNAPSHOT),
                 sql_begin(to->database, SQL_WRITE), .work_dir = work_dir};
    bool is_copied = copy_all(&copy, error);
    if (!sql_end(copy.reading, error) || !is_copied) {
        sql_cancel(copy.writing);
        return -1;
    }
    return sql_end(copy.writing, error) && database_upkeep(to->database, "after_copy", error)
               ? copy.count
               : -1;
}

/* The store's rows, queue, transactions and failures, on a real database in a temporary folder. */
#include "sample_record.h"

#include "store/blobs.h"
#include "store/history/history.h"
#include "store/sql.h"
#include "store/store_repair.h"
#include "util/files.h"

#include <fcntl.h>

static char *home;
static Store *store;
static GError *error; /* must be unset at the end of each test */

static void set_up(void *fixture G_GNUC_UNUSED, const void *test G_GNUC_UNUSED) {
    home = g_dir_make_tmp("afid-store-XXXXXX", NULL);
    store = store_open_home(home, STORE_WRITE, &error);
    sql_script(store, "PRAGMA synchronous = OFF", &error);
}

static void run(void *fixture G_GNUC_UNUSED, const void *test) {
    ((void (*)(void))test)();
    g_assert_no_error(error);
}

static void tear_down(void *fixture G_GNUC_UNUSED, const void *test G_GNUC_UNUSED) {
    store_close(store);
    tree_remove(AT_FDCWD, home);
    g_free(home);
}

static void take_error(const char *words) {
    g_assert_nonnull(error);
    g_assert_nonnull(strstr(error->message, words));
    g_clear_error(&error);
}

static guint length_of(GPtrArray *rows) {
    guint length = rows->len;
    g_ptr_array_unref(rows);
    return length;
}

/* Saves `row` with every field set, and compares it with what the expression `read` gives. */
#define ASSERT_READ_BACK(Type, name, save, read)                                                   \
    do {                                                                                           \
        g_autoptr(Type) row = sample_record(&name##_schema);                                       \
        g_assert_true(save(store, row, &error));                                                   \
        g_autoptr(Type) found = read;                                                              \
        g_assert_no_error(error);                                                                  \
        assert_same_record(&name##_schema, row, found);                                            \
    } while (0)

static void *only_row(GPtrArray *rows) {
    g_assert_cmpuint(rows->len, ==, 1);
    void *row = g_ptr_array_steal_index(rows, 0);
    g_ptr_array_unref(rows);
    return row;
}

/* A member's row has only a part of its case. */
static bool save_case_of_no_suite(Store *target, CaseRow *row, GError **failure) {
    row->suite = 0;
    return store_save_case(target, row, failure);
}

static void test_each_row_is_read_back(void) {
    ASSERT_READ_BACK(Project, project, store_save_project,
                     store_project_at(store, row->root, &error));
    ASSERT_READ_BACK(BuildRow, build_row, store_save_build, store_build(store, row->id, &error));
    ASSERT_READ_BACK(CallRow, call_row, store_save_call, store_call(store, row->id, &error));
    ASSERT_READ_BACK(Artifact, artifact, store_save_artifact,
                     store_artifact(store, row->id, &error));
    ASSERT_READ_BACK(Edge, edge, store_save_edge,
                     only_row(store_edges(store, row->artifact, &error)));
    ASSERT_READ_BACK(Fault, fault, store_save_fault, store_fault(store, row->id, &error));
    ASSERT_READ_BACK(CaseRow, case_row, save_case_of_no_suite, store_case(store, row->id, &error));
    ASSERT_READ_BACK(Verdict, verdict, store_save_verdict,
                     store_verdict_on(store, row->case_id, row->build, &error));
    Triple triple = {0};
    ASSERT_READ_BACK(Proof, proof, store_save_proof,
                     (triple.case_id = row->case_id, triple.buggy = row->buggy,
                      triple.fixed = row->fixed, store_proof(store, &triple, &error)));
    ASSERT_READ_BACK(Upload, upload, store_save_upload, store_upload(store, row->id, &error));
}

static int64_t add_project(const char *root) {
    Project project = {.root = (char *)root};
    store_save_project(store, &project, &error);
    return project.id;
}

/* The queries rely on this: `number IS NULL` finds the faults whose number is 0. */
static void test_empty_members_are_null(void) {
    g_assert_cmpint(add_project("/a"), ==, 1);
    g_assert_cmpint(add_project("/b"), ==, 2);
    g_assert_cmpint(sql_number(store, &error,
                               "SELECT count(*) FROM projects"
                               " WHERE coalesce(faults, identity, former_roots) IS NULL",
                               ""),
                    ==, 2);
}

static int64_t add_fault(FaultState state) {
    g_autoptr(Fault) fault = sample_record(&fault_schema);
    fault->id = 0;
    fault->project = 1;
    fault->state = state;
    store_save_fault(store, fault, &error);
    return fault->id;
}

/* It runs /p/prog, and was judged on build 1. */
static CaseRow *add_case(int64_t fault, CaseStatus status) {
    CaseRow *row = case_row_new();
    row->fault = fault;
    row->project = row->judged_build = 1;
    row->status = status;
    row->body = sample_record(&case_schema);
    g_ptr_array_add(row->places, g_strdup("/p/prog"));
    store_save_case(store, row, &error);
    return row;
}

static void add_program(int64_t project, int64_t build, const char *place) {
    Artifact artifact = {
        .project = project, .build = build, .place = (char *)place, .runnable = true};
    store_save_artifact(store, &artifact, &error);
}

static void test_a_case_waits_for_builds_of_its_program(void) {
    g_autoptr(CaseRow) row = add_case(add_fault(STATE_OPEN), CASE_CONFIRMED);
    add_program(1, 1, "/p/prog");
    add_program(1, 2, "/p/other");
    add_program(2, 3, "/p/prog");
    g_assert_cmpint(store_count_waiting(store, &error), ==, 0);
    add_program(1, 4, "/p/prog");
    add_program(1, 5, "/p/prog");
    g_assert_cmpint(store_next_build(store, row->id, &error), ==, 4);
    g_assert_cmpint(store_newest_build(store, row->id, &error), ==, 5);
    row->judged_build = 4;
    store_save_case(store, row, &error);
    g_assert_cmpint(store_next_build(store, row->id, &error), ==, 5);
    store_delete_case(store, row->id, &error);
    g_assert_cmpint(store_next_build(store, row->id, &error), ==, 0);
}

static void test_order_of_the_queue(void) {
    int64_t fault = add_fault(STATE_OPEN);
    g_autoptr(CaseRow) confirmed = add_case(fault, CASE_CONFIRMED);
    g_autoptr(CaseRow) pending = add_case(add_fault(STATE_OPEN), CASE_PENDING);
    case_row_free(add_case(add_fault(STATE_DISMISSED), CASE_CONFIRMED));
    add_program(1, 2, "/p/prog");
    g_autoptr(GPtrArray) waiting = store_waiting_cases(store, 0, 10, &error);
    g_assert_cmpuint(waiting->len, ==, 2);
    g_assert_cmpint(((CaseRow *)waiting->pdata[0])->id, ==, pending->id);

    store_postpone(store, fault);
    g_assert_cmpint(store_count_waiting(store, &error), ==, 1);
    store_resume_all(store);

    confirmed->repeats = 3;
    confirmed->due = 100;
    store_save_case(store, confirmed, &error);
    g_assert_cmpint(store_next_due(store, &error), ==, 100);
    g_assert_cmpuint(length_of(store_waiting_cases(store, 99, 10, &error)), ==, 1);
    g_assert_cmpuint(length_of(store_waiting_cases(store, 100, 10, &error)), ==, 2);
    store_end_backoff(store, fault, &error);
    g_assert_cmpuint(length_of(store_waiting_cases(store, 0, 10, &error)), ==, 2);
}

static void test_a_reader_sees_one_moment(void) {
    store_begin(store, &error);
    add_project("/a");
    g_autoptr(Store) before = store_open_home(home, STORE_READ, &error);
    g_assert_true(store_commit(store, &error));
    g_autoptr(Store) after = store_open_home(home, STORE_READ, &error);
    g_assert_cmpuint(length_of(store_projects(before, &error)), ==, 0);
    g_assert_cmpuint(length_of(store_projects(after, &error)), ==, 1);
    g_assert_false(store_note_ingested(after, "entry", &error));
    take_error("readonly");
}

static void test_only_commits_that_change_something_count(void) {
    store_begin(store, &error);
    store_commit(store, &error);
    g_assert_cmpint(store_changes(store, &error), ==, 0);
    store_begin(store, &error);
    add_project("/a");
    store_commit(store, &error);
    g_assert_cmpint(store_changes(store, &error), ==, 1);

    sql_script(store, "UPDATE changes SET count = 0", &error);
    g_assert_null(store_open_home(home, STORE_READ, &error));
    take_error("has lost its latest changes");
}

static void test_a_failure_rolls_back_the_transaction(void) {
    store_begin(store, &error);
    add_project("/a");
    g_assert_false(store_save_build(store, &(BuildRow){.project = 1}, &error));
    g_assert_cmpint(add_project("/b"), ==, 0);
    g_assert_false(store_commit(store, &error));
    take_error("builds.revision");
    g_assert_cmpuint(length_of(store_projects(store, &error)), ==, 0);
}

static void test_a_failed_query_is_an_error(void) {
    g_assert_null(store_fault(store, 1, &error));
    g_assert_no_error(error);
    sql_script(store, "DROP TABLE faults", &error);
    g_assert_null(store_fault(store, 1, &error));
    take_error("no such table: faults");
    store_count_unproven(store, &error);
    take_error("no such table: faults");
}

static void ignore_damage(void *context G_GNUC_UNUSED, const char *what G_GNUC_UNUSED,
                          bool is_repaired G_GNUC_UNUSED) {
}

static void test_a_bad_value_is_an_error_until_it_is_repaired(void) {
    add_project("/a");
    add_project("/b");
    sql_script(store, "UPDATE projects SET former_roots = '[\"/cut' WHERE id = 2", &error);
    g_assert_cmpuint(length_of(store_projects(store, &error)), ==, 0);
    take_error("\"former_roots\" is not valid; run `afid fsck`");
    store_examine(store, STORE_WRITE, ignore_damage, NULL, &error);
    g_assert_cmpuint(length_of(store_projects(store, &error)), ==, 2);
}

static void take_storage_error(StorageError code) {
    g_assert_error(error, STORAGE_ERROR, (int)code);
    g_clear_error(&error);
}

static void test_a_failure_of_storage_has_its_own_domain(void) {
    error_set(&error, AFID_ERROR_FAILED, ENOSPC, "cannot write");
    take_storage_error(STORAGE_ERROR_UNAVAILABLE);
    sql_script(store, "SELECT * FROM nothing_here", &error);
    take_storage_error(STORAGE_ERROR_UNAVAILABLE);

    g_auto(Fd) folder = open(home, O_PATH);
    g_assert_cmpint(mkdirat(folder, "blobs", 0700), ==, 0);
    g_assert_null(blobs_read(folder, "abc", &error));
    take_storage_error(STORAGE_ERROR_UNAVAILABLE);
    g_autofree char *blob = g_build_filename(home, "blobs/abc", NULL);
    g_assert_true(file_save_text(blob, "other bytes", 0600, &error));
    g_assert_null(blobs_read(folder, "abc", &error));
    take_storage_error(STORAGE_ERROR_DAMAGED);
}

/* libgit2 does not keep the result of its back end when it looks a path up. */
static void test_a_damaged_folder_of_a_revision_is_told_from_a_lost_one(void) {
    g_autoptr(History) writer = history_open(home, 1, HISTORY_WRITE, &error);
    g_autoptr(GBytes) bytes = g_bytes_new_static("text", 4);
    g_autofree char *blob = history_add_blob(writer, bytes, &error);
    g_autoptr(Tree) tree = tree_new();
    tree_set(tree, "lib/a.c", blob, HISTORY_FILE);
    g_autofree char *revision = history_commit(writer, NULL, tree, "build", 0, &error);
    /* The id of the git tree that has only a.c with that text. */
    g_autofree char *path = g_build_filename(
        home, "histories/1.git/objects/3d/b987f61e3587f6f9c6759f3ded4b830e602d29", NULL);
    g_assert_cmpint(truncate(path, 0), ==, 0);
    g_autoptr(History) reader = history_open(home, 1, HISTORY_READ, &error);
    g_assert_null(history_excerpt(reader, revision, tree, &error));
    take_storage_error(STORAGE_ERROR_DAMAGED);
    g_assert_cmpint(unlink(path), ==, 0);
    g_assert_null(history_tree(reader, revision, &error));
    g_assert_false(error_is_storage(error));
    take_error("run `afid fsck`");
}

static void add(const char *name, void (*test)(void)) {
    g_test_add_vtable(name, 0, (const void *)test, set_up, run, tear_down);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    add("/store/rows", test_each_row_is_read_back);
    add("/store/empty-members", test_empty_members_are_null);
    add("/store/queue/builds", test_a_case_waits_for_builds_of_its_program);
    add("/store/queue/order", test_order_of_the_queue);
    add("/store/transaction/reader", test_a_reader_sees_one_moment);
    add("/store/transaction/count", test_only_commits_that_change_something_count);
    add("/store/transaction/failure", test_a_failure_rolls_back_the_transaction);
    add("/store/failure/query", test_a_failed_query_is_an_error);
    add("/store/failure/value", test_a_bad_value_is_an_error_until_it_is_repaired);
    add("/store/failure/domain", test_a_failure_of_storage_has_its_own_domain);
    add("/store/failure/history", test_a_damaged_folder_of_a_revision_is_told_from_a_lost_one);
    return g_test_run();
}

/* Upgrading the store. tests/blackbox/test_formats.py opens one that the release really wrote. */
#include "store/sql.h"
#include "store/store_listing.h"
#include "util/files.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STORE "store.db"
#define OLD_COPY "store.pre-upgrade"

extern const char store_step_1[];

static char *home;
static GError *error;

/* Opens a file of the home as plain SQLite, without migrating it. */
static Store *connect_to(const char *name) {
    g_autofree char *path = g_build_filename(home, name, NULL);
    return sql_connect(path, STORE_WRITE, &error);
}

static void change(const char *sql) {
    g_autoptr(Store) file = connect_to(STORE);
    sql_script(file, sql, &error);
    g_assert_no_error(error);
}

static int64_t ask(const char *name, const char *sql) {
    g_autoptr(Store) file = connect_to(name);
    int64_t number = sql_number(file, &error, sql, "");
    g_assert_no_error(error);
    return number;
}

static bool exists(const char *name) {
    g_autofree char *path = g_build_filename(home, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void assert_is_version_1(const char *name) {
    g_assert_cmpint(ask(name, "PRAGMA user_version"), ==, 1);
    g_assert_cmpint(ask(name, "SELECT count(*) FROM projects, listings"), ==, 1);
    g_assert_cmpint(ask(name, "SELECT count(*) FROM sqlite_master WHERE name = 'changes'"), ==, 0);
}

static char *schema_of(Store *store) {
    g_autoptr(GPtrArray) parts = sql_texts(
        store, &error,
        "SELECT user_version FROM pragma_user_version UNION SELECT sql FROM sqlite_master", "");
    g_assert_no_error(error);
    g_autofree char **vector = strings_as_vector(parts);
    return g_strjoinv("\n", vector);
}

/* Opens the store, and checks that it has its project and the tables of a new store. */
static Store *open_whole(StoreAccess access) {
    Store *store = store_open_home(home, access, &error);
    g_assert_no_error(error);
    g_autoptr(Project) project = store_project_at(store, "/project", &error);
    g_assert_nonnull(project);
    g_autofree char *empty = g_build_filename(home, "empty", NULL);
    g_autoptr(Store) fresh = store_open(empty, STORE_READ, &error);
    g_autofree char *wanted = schema_of(fresh);
    g_autofree char *found = schema_of(store);
    g_assert_cmpstr(found, ==, wanted);
    return store;
}

static void set_up(void *fixture G_GNUC_UNUSED, const void *test G_GNUC_UNUSED) {
    home = g_dir_make_tmp("afid-migrate-XXXXXX", NULL);
    g_autofree char *script =
        g_strdup_printf("PRAGMA journal_mode = WAL; BEGIN; %s; PRAGMA user_version = 1;"
                        " INSERT INTO projects (root) VALUES ('/project');"
                        " INSERT INTO listings VALUES (1, 1, '{}'); COMMIT",
                        store_step_1);
    change(script);
}

static void run(void *fixture G_GNUC_UNUSED, const void *test) {
    ((void (*)(void))test)();
    g_assert_no_error(error);
}

static void tear_down(void *fixture G_GNUC_UNUSED, const void *test G_GNUC_UNUSED) {
    tree_remove(AT_FDCWD, home);
    g_free(home);
}

/* Also while an older writer is in the middle of a transaction. */
static void test_a_reader_changes_nothing(void) {
    Store *older = connect_to(STORE);
    sql_script(older, "BEGIN IMMEDIATE; DELETE FROM projects", &error);
    store_close(open_whole(STORE_READ));
    store_close(older);
    assert_is_version_1(STORE);
    g_assert_false(exists(OLD_COPY));
}

static void test_the_writer_keeps_a_copy_until_it_purges(void) {
    g_autoptr(Store) store = open_whole(STORE_WRITE);
    g_assert_cmpint(ask(STORE, "PRAGMA user_version"), >, 1);
    assert_is_version_1(OLD_COPY);
    g_assert_true(store_purge(store, &error));
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, home);
    FOR_EACH (const char, name, names)
        g_assert_false(g_str_has_prefix(name, OLD_COPY));
}

static void test_a_copy_that_stays_does_not_stop_a_purge(void) {
    g_autoptr(Store) store = open_whole(STORE_WRITE);
    g_autofree char *copy = g_build_filename(home, OLD_COPY, NULL);
    g_autofree char *log = g_build_filename(home, STORE "-wal", NULL);
    g_assert_true(unlink(copy) == 0 && mkdir(copy, 0700) == 0);
    g_assert_cmpint(stamp_of_path(AT_FDCWD, log, 0).size, >, 0);
    g_assert_false(store_purge(store, &error));
    g_assert_error(error, AFID_ERROR, AFID_ERROR_FAILED);
    g_clear_error(&error);
    g_assert_cmpint(stamp_of_path(AT_FDCWD, log, 0).size, ==, 0);
}

static void test_a_count_of_changes_is_kept(void) {
    change("CREATE TABLE changes AS SELECT 7 AS count");
    g_autoptr(Store) reader = open_whole(STORE_READ);
    g_autoptr(Store) writer = open_whole(STORE_WRITE);
    g_assert_cmpint(store_changes(reader, &error), ==, 7);
    g_assert_cmpint(store_changes(writer, &error), ==, 7);
}

/* Fault 2 has damaged JSON, and fault 3 has been deleted. */
static void test_faults_and_proofs_are_kept(void) {
    change("INSERT INTO faults (project, number, state, summary, program, triples, steadiness)"
           " VALUES (1, 1, 'fixed', 'crash', 'prog', json_array("
           "  json_object('test', 5, 'buggy', 1, 'fixed', 2, 'resolution', 'fixed'),"
           "  json_object('test', 5, 'buggy', 3, 'fixed', 4, 'resolution', 'handled')),"
           "  json_object('runs', 8, 'failures', 7, 'schedule', 6)),"
           " (1, 2, 'fixed', 'crash', 'prog', '[{', '{'), (1, 3, 'open', '', '', NULL, NULL);"
           "DELETE FROM faults WHERE number = 3;"
           "INSERT INTO proofs (test, buggy, fixed, status, isolation) VALUES"
           " (5, 1, 2, 'unverifiable', '{'), (5, 3, 4, 'verified', json_object('hunks', 9))");
    for (StoreAccess access = STORE_READ; access <= STORE_WRITE; access++) {
        g_autoptr(Store) store = open_whole(access);
        g_autoptr(GPtrArray) rows = store_listing(store, (ListingQuery){1, 1, 1, true}, &error);
        g_assert_no_error(error);
        const ListingRow *row = rows->pdata[0];
        g_assert_true(row->buggy == 3 && row->fixed == 4 && row->resolution == RESOLUTION_HANDLED);
        g_assert_true(row->runs == 8 && row->failures == 7 && row->schedule == 6);
        g_assert_true(row->verified == 1 && row->hunks == 9 && row->earlier->len == 1);
        const ListingRow *first = row->earlier->pdata[0];
        g_assert_true(first->buggy == 1 && first->fixed == 2 && first->verified == 0);
        g_ptr_array_unref(store_listing(store, (ListingQuery){1, 2, 2, true}, &error));
        g_assert_true(error_is_storage(error));
        g_clear_error(&error);
    }
    change("INSERT INTO faults (project, state) VALUES (1, 'pending')");
    g_assert_cmpint(ask(STORE, "SELECT id FROM faults WHERE state = 'pending'"), ==, 4);
}

/* The step has made the table `changes` by the time that it fails to drop the view. */
static void test_a_step_that_fails_changes_nothing(void) {
    change("ALTER TABLE listings RENAME TO other; CREATE VIEW listings AS SELECT * FROM other");
    g_assert_null(store_open_home(home, STORE_WRITE, &error));
    g_assert_nonnull(strstr(error->message, "cannot upgrade store.db from format version 1"));
    g_clear_error(&error);
    assert_is_version_1(STORE);
    g_assert_false(exists(OLD_COPY));
}

static void test_no_step_runs_without_the_copy(void) {
    g_autofree char *obstacle = g_build_filename(home, OLD_COPY, NULL);
    g_mkdir_with_parents(obstacle, 0700);
    g_assert_null(store_open_home(home, STORE_WRITE, &error));
    g_assert_nonnull(strstr(error->message, OLD_COPY));
    g_clear_error(&error);
    assert_is_version_1(STORE);
}

static int writes_left;
static ssize_t (*real_write)(int, const void *, size_t, off_t);

static ssize_t write_or_die(int fd, const void *bytes, size_t size, off_t offset) {
    if (writes_left-- == 0)
        (void)raise(SIGKILL);
    return real_write(fd, bytes, size, offset);
}

/* Returns whether the writer was killed before it was done. */
static bool kill_writer_at(int write) {
    pid_t child = fork();
    if (child == 0) {
        sqlite3_vfs *system = sqlite3_vfs_find(NULL);
        const char *name = system->xGetSystemCall(system, "pwrite64") ? "pwrite64" : "pwrite";
        writes_left = write;
        real_write = (void *)system->xGetSystemCall(system, name);
        system->xSetSystemCall(system, name, (sqlite3_syscall_ptr)write_or_die);
        _exit(store_open_home(home, STORE_WRITE, &error) == NULL);
    }
    int status = 0;
    waitpid(child, &status, 0);
    g_assert_true(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : status == 0);
    return status != 0;
}

static void test_a_kill_at_any_write_loses_nothing(void) {
    int write = 0;
    for (; kill_writer_at(write); write++) {
        store_close(open_whole(STORE_READ));
        store_close(open_whole(STORE_WRITE));
        assert_is_version_1(OLD_COPY);
        tear_down(NULL, NULL);
        set_up(NULL, NULL);
    }
    g_assert_cmpint(write, >, 10);
}

static void test_a_newer_store_is_refused(void) {
    change("PRAGMA user_version = 999");
    g_autofree char *path = g_build_filename(home, STORE, NULL);
    uint64_t before = tree_checksum(AT_FDCWD, path);
    for (StoreAccess access = STORE_READ; access <= STORE_WRITE; access++) {
        g_assert_null(store_open_home(home, access, &error));
        g_assert_error(error, AFID_ERROR, AFID_ERROR_NEWER);
        g_assert_nonnull(strstr(error->message, "format version 999"));
        g_clear_error(&error);
    }
    g_assert_cmpuint(tree_checksum(AT_FDCWD, path), ==, before);
}

static void add(const char *name, void (*test)(void)) {
    g_test_add_vtable(name, 0, (const void *)test, set_up, run, tear_down);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    add("/migrate/reader", test_a_reader_changes_nothing);
    add("/migrate/writer", test_the_writer_keeps_a_copy_until_it_purges);
    add("/migrate/copy-stays", test_a_copy_that_stays_does_not_stop_a_purge);
    add("/migrate/count", test_a_count_of_changes_is_kept);
    add("/migrate/faults", test_faults_and_proofs_are_kept);
    add("/migrate/failed-step", test_a_step_that_fails_changes_nothing);
    add("/migrate/failed-copy", test_no_step_runs_without_the_copy);
    add("/migrate/killed", test_a_kill_at_any_write_loses_nothing);
    add("/migrate/newer", test_a_newer_store_is_refused);
    return g_test_run();
}

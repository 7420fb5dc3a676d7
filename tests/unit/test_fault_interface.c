/* lib/faults/faults.h, on a store that each test fills. Changes go through a real daemon. */
#include "faults/control/control.h"
#include "faults/faults.h"
#include "util/files.h"
#include "util/shown.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>

enum {
    BUILDS = 4,
    WAIT_MS = 60000, /* only a test that fails waits for so long */
};

typedef struct {
    char *folder;
    char *home;
    char *roots[2]; /* of the projects 1 and 2 */
    Store *writer;  /* closed before the daemon starts */
} Fixture;

static volatile sig_atomic_t daemon_pid;
static GError *error;

/* A failed assertion must not leave the daemon running. */
static void on_abort(int number) {
    (void)number;
    if (daemon_pid > 0)
        kill(daemon_pid, SIGTERM);
}

static void set_up(Fixture *fixture, G_GNUC_UNUSED gconstpointer data) {
    g_autofree char *made = g_dir_make_tmp("afid-faults-XXXXXX", NULL);
    fixture->folder = path_resolve(made);
    fixture->home = g_build_filename(fixture->folder, "home", NULL);
    g_setenv("AFID_HOME", fixture->home, TRUE);
    g_setenv("XDG_CONFIG_HOME", fixture->folder, TRUE);
    g_auto(AfidHome) home = {0};
    g_assert_true(afid_home_open(&home, &error));
    fixture->writer = store_open(fixture->home, STORE_WRITE, &error);
    g_assert_no_error(error);
    store_begin(fixture->writer, &error);
    for (int i = 0; i < 2; i++) {
        fixture->roots[i] = g_strdup_printf("%s/project%d", fixture->folder, i + 1);
        g_assert_cmpint(g_mkdir_with_parents(fixture->roots[i], 0700), ==, 0);
        store_save_project(fixture->writer, &(Project){.root = fixture->roots[i]}, &error);
    }
    for (int i = 1; i <= BUILDS; i++) {
        g_autofree char *revision = g_strdup_printf("revision%d", i);
        store_save_build(fixture->writer, &(BuildRow){.project = 1, .revision = revision}, &error);
    }
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED gconstpointer data) {
    g_assert_true(control_stop_daemon(fixture->home, &error));
    daemon_pid = 0;
    tree_remove(AT_FDCWD, fixture->folder);
    g_free(fixture->roots[0]);
    g_free(fixture->roots[1]);
    g_free(fixture->home);
    g_free(fixture->folder);
}

static Fault *new_fault(int64_t project, int64_t number, FaultState state) {
    Fault *fault = fault_new();
    fault->project = project;
    fault->number = number;
    fault->state = state;
    fault->program = g_strdup("/prog");
    fault->failure = failure_new();
    fault->failure->kind = KIND_SIGNAL;
    fault->failure->status = SIGSEGV;
    fault->found_build = fault->failing_build = 1;
    return fault;
}

static void add_triple(Fault *fault, int64_t buggy, Resolution resolution) {
    Triple triple = {fault->number, buggy, buggy + 1, resolution};
    g_ptr_array_add(fault->triples, record_copy(&triple_schema, &triple));
}

/* Frees the fault, and returns its id. */
static int64_t save(const Fixture *fixture, Fault *fault) {
    store_save_fault(fixture->writer, fault, &error);
    int64_t id = fault->id;
    fault_free(fault);
    return id;
}

/* Ends the filling of the store, and opens the first project. */
static Faults *open_faults(Fixture *fixture) {
    store_commit(fixture->writer, &error);
    g_clear_pointer(&fixture->writer, store_close);
    Faults *faults = faults_open(fixture->roots[0], &error);
    g_assert_no_error(error);
    return faults;
}

/* This program is not installed beside afidd, so it has the wrapper start that. */
static void start_daemon(const Faults *faults) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *afid = g_build_filename(folder, "../../bin/afid", NULL);
    int status = -1;
    g_spawn_sync(NULL, (char *[]){afid, "daemon", "start", NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                 NULL, NULL, &status, &error);
    daemon_pid = control_daemon_pid(faults->home.fd);
    g_assert_no_error(error);
    g_assert_cmpint(status, ==, 0);
}

/* Also checks that the text is, to the byte, what jansson would print. */
static json_t *list_json(const Faults *faults, FaultFilter filter) {
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    g_assert_true(faults_list_json(faults, filter, memory, &error));
    g_assert_cmpint(fclose(memory), ==, 0);
    json_t *array = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    g_autofree char *again = json_dumps(array, SHOWN_FORMAT(SHOWN_DIGITS));
    g_assert_cmpstr(g_strchomp(text), ==, again);
    return array;
}

static void assert_member(const json_t *array, size_t index, const char *key, const char *wanted) {
    g_autofree char *found =
        json_dumps(json_object_get(json_array_get(array, index), key),
                   JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(SHOWN_DIGITS));
    g_assert_cmpstr(g_strdelimit(found, "\"", '\''), ==, wanted);
}

static void test_list(Fixture *fixture, G_GNUC_UNUSED gconstpointer data) {
    Fault *flaky = new_fault(1, 1, STATE_FLAKY);
    flaky->steadiness = record_copy(&steadiness_schema, &(Steadiness){.runs = 3, .failures = 1});
    flaky->reason = g_strdup("100% \\ größer\n\xff");
    g_ptr_array_add(flaky->notes, g_strdup("a note"));
    save(fixture, flaky);
    Fault *twice = new_fault(1, 2, STATE_FIXED);
    add_triple(twice, 1, RESOLUTION_HANDLED);
    add_triple(twice, 2, RESOLUTION_REVERTED);
    add_triple(twice, 3, RESOLUTION_FIXED);
    twice->fixed_commit = record_copy(&fixed_commit_schema, &(FixedCommit){4, "abc", "Fix"});
    save(fixture, twice);
    Isolation isolation = {.hunks = 3, .kept = 2};
    store_save_proof(fixture->writer,
                     &(Proof){.case_id = 2, .buggy = 3, .fixed = 4, .isolation = &isolation},
                     &error);
    save(fixture, new_fault(1, 3, STATE_DISMISSED));
    save(fixture, new_fault(1, 0, STATE_PENDING));
    save(fixture, new_fault(2, 1, STATE_OPEN));

    g_autoptr(Faults) faults = open_faults(fixture);
    g_autoptr(json_t) array = list_json(faults, (FaultFilter){0});
    g_assert_cmpuint(json_array_size(array), ==, 2);
    assert_member(array, 0, "reason", "'100% \\\\ größer\\n\uFFFD'");
    assert_member(array, 0, "notes", "['a note']");
    assert_member(array, 0, "failure_rate", "0.333");
    assert_member(array, 0, "buggy_revision", "'revision1'");
    assert_member(array, 0, "fixed_revision", "null");
    assert_member(array, 1, "fixed_revision", "'revision4'");
    assert_member(array, 1, "fixed_commit", "'abc'");
    assert_member(array, 1, "isolation", "{'hunks':3,'kept':2,'rebuilds':0,'complete':false}");
    assert_member(array, 1, "triples",
                  "[{'buggy_revision':'revision1','fixed_revision':'revision2',"
                  "'resolution':'handled','verified':null},"
                  "{'buggy_revision':'revision3','fixed_revision':'revision4',"
                  "'resolution':'fixed','verified':true}]");
    g_autoptr(json_t) all = list_json(faults, (FaultFilter){.with_dismissed = true});
    g_assert_cmpuint(json_array_size(all), ==, 3);
    g_autoptr(GPtrArray) listed = faults_list(faults, (FaultFilter){0}, &error);
    g_assert_cmpuint(listed->len, ==, 2);
}

static void test_linked(Fixture *fixture, G_GNUC_UNUSED gconstpointer data) {
    const int count = FAULTS_MAX_LINKED + 3;
    for (int number = 1; number <= count; number++) {
        Fault *fault = new_fault(1, number, STATE_FIXED);
        add_triple(fault, 1, RESOLUTION_FIXED);
        save(fixture, fault);
    }
    g_autoptr(Faults) faults = open_faults(fixture);
    g_autoptr(json_t) array = list_json(faults, (FaultFilter){0});
    for (int number = 1; number <= count; number++) {
        g_autofree char *id = g_strdup_printf("%d", number);
        g_autoptr(FaultDetails) details = faults_get(faults, id, &error);
        const json_t *linked = json_object_get(json_array_get(array, number - 1), "linked");
        g_assert_cmpuint(json_array_size(linked), ==, FAULTS_MAX_LINKED);
        g_assert_cmpuint(details->linked->len, ==, FAULTS_MAX_LINKED);
        FOR_EACH (const Fault, other, details->linked) {
            int wanted = (int)other_index + ((int)other_index + 1 < number ? 1 : 2);
            g_assert_cmpint(other->number, ==, wanted);
            g_assert_cmpint(json_integer_value(json_array_get(linked, other_index)), ==, wanted);
        }
    }
}

/* Reads until that fault is reported. No other may be. */
static void await_change(Subscription *subscription, int64_t fault) {
    for (guint count = 0; count == 0;) {
        struct pollfd readable = {subscription_fd(subscription), POLLIN, 0};
        g_assert_cmpint(poll(&readable, 1, WAIT_MS), ==, 1);
        g_autoptr(GArray) changed = subscription_read(subscription, &error);
        g_assert_no_error(error);
        for (; count < changed->len; count++)
            g_assert_cmpint(g_array_index(changed, int64_t, count), ==, fault);
    }
}

static void test_change_and_subscribe(Fixture *fixture, G_GNUC_UNUSED gconstpointer data) {
    save(fixture, new_fault(2, 1, STATE_OPEN));
    int64_t first = save(fixture, new_fault(1, 1, STATE_OPEN));
    int64_t second = save(fixture, new_fault(1, 2, STATE_OPEN));
    g_autoptr(Faults) faults = open_faults(fixture);
    start_daemon(faults);
    g_autoptr(Subscription) subscription = faults_subscribe(faults, &error);
    g_assert_no_error(error);
    g_autoptr(GArray) none = subscription_read(subscription, &error);
    g_assert_cmpuint(none->len, ==, 0);

    Faults *other_project = faults_open(fixture->roots[1], &error);
    g_assert_true(faults_dismiss(other_project, "1", &error));
    faults_free(other_project);
    g_assert_true(faults_note(faults, "1", "seen on Mondays", &error));
    await_change(subscription, first);
    g_autoptr(Fault) noted = faults_find_changed(faults, first, &error);
    g_assert_cmpstr(noted->notes->pdata[0], ==, "seen on Mondays");

    g_assert_false(faults_reject(faults, "1", &error));
    g_assert_error(error, AFID_ERROR, AFID_ERROR_NO_RESULT);
    g_clear_error(&error);

    g_autoptr(GPtrArray) remaining = strings_new();
    g_assert_true(faults_forget(faults, "2", remaining, &error));
    await_change(subscription, second);
    g_assert_null(faults_find_changed(faults, second, &error));
    g_assert_no_error(error);

    g_assert_true(control_stop_daemon(fixture->home, &error));
    g_assert_null(subscription_read(subscription, &error));
    g_assert_error(error, AFID_ERROR, AFID_ERROR_FAILED);
    g_clear_error(&error);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    (void)signal(SIGABRT, on_abort);
    g_test_add("/faults/list", Fixture, NULL, set_up, test_list, tear_down);
    g_test_add("/faults/linked", Fixture, NULL, set_up, test_linked, tear_down);
    g_test_add("/faults/change-and-subscribe", Fixture, NULL, set_up, test_change_and_subscribe,
               tear_down);
    return g_test_run();
}

/* For unit tests that need faults: a real store and a FaultLife, without a daemon. It starts with
 * one project and one build, on which all cases fail. The functions here stand in for the replays:
 * each build is given the result that all cases have on it.
 *
 *     crash(f, "input", "assertion");
 *     build(f, "fp");
 *     ASSERT_FAULT(f, 1, "fixed 1x input 2..3");
 */
#pragma once

#include "faults/life/life.h"

#include "monitor/home/home.h"
#include "util/files.h"

#include <fcntl.h>

#define PROGRAM "/project/prog"

enum {
    PROJECT = 1,
    COMMAND = 7, /* the passes_command_key of all runs */
};

typedef struct {
    char *folder;
    char *home_path;
    char *root;
    Fd home;
    Store *store;
    FaultLife *life;
    GError *error;
    GString *results;   /* a letter for each build: f fail, p pass, c fail another way */
    GString *committed; /* the faults of each transaction that changed any */
} Fixture;

static inline void on_committed(void *context, const GArray *faults) {
    GString *committed = ((Fixture *)context)->committed;
    for (guint i = 0; i < faults->len; i++) {
        g_assert_cmpint(g_array_index(faults, ChangedFault, i).project, ==, PROJECT);
        g_string_append_printf(committed, "%d", (int)g_array_index(faults, ChangedFault, i).fault);
    }
    g_string_append_c(committed, ';');
}

static inline void begin(Fixture *f) {
    life_begin(f->life, &f->error);
}

static inline void commit(Fixture *f) {
    life_commit(f->life, &f->error);
    g_assert_no_error(f->error);
}

/* Stores builds that make the program anew, and replays nothing. */
static inline void add_builds(Fixture *f, const char *results) {
    begin(f);
    for (const char *letter = results; *letter; letter++) {
        g_autoptr(BuildRow) build = build_row_new();
        build->project = PROJECT;
        build->revision = g_strdup_printf("%040zx", f->results->len);
        store_save_build(f->store, build, &f->error);
        g_autoptr(Artifact) program = artifact_new();
        program->project = PROJECT;
        program->build = build->id;
        program->place = g_strdup(PROGRAM);
        program->runnable = true;
        store_save_artifact(f->store, program, &f->error);
        g_string_append_c(f->results, *letter);
    }
    commit(f);
}

static inline void set_up(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    g_autofree char *folder = g_dir_make_tmp("afid-life-XXXXXX", NULL);
    f->folder = path_resolve(folder);
    f->home_path = g_build_filename(f->folder, "home", NULL);
    f->root = g_build_filename(f->folder, "project", NULL);
    g_setenv("XDG_CONFIG_HOME", f->folder, TRUE); /* keeps the user's own settings out */
    f->results = g_string_new(NULL);
    f->committed = g_string_new(NULL);
    f->home = home_open(f->home_path);
    g_assert_cmpint(mkdirat(f->home, HOME_BLOBS, 0700), ==, 0);
    g_assert_cmpint(mkdir(f->root, 0700), ==, 0);
    f->store = store_open(f->home_path, STORE_WRITE, &f->error);
    g_assert_no_error(f->error);
    f->life = life_new(&(Storage){f->home, f->home_path, f->store},
                       (LifeListener){.committed = on_committed, .context = f}, &f->error);
    g_autoptr(Project) project = project_new();
    project->root = g_strdup(f->root);
    store_save_project(f->store, project, &f->error);
    add_builds(f, "f");
}

static inline void tear_down(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    g_assert_no_error(f->error);
    store_close(f->store);
    life_free(f->life);
    fd_clear(&f->home);
    tree_remove(AT_FDCWD, f->folder);
    g_string_free(f->results, TRUE);
    g_string_free(f->committed, TRUE);
    g_free(f->root);
    g_free(f->home_path);
    g_free(f->folder);
}

/* A run of the newest build on that input, which fails the assertion `expression`. */
static inline CaseRow *failing_run(const Fixture *f, const char *input, const char *expression) {
    CaseRow *row = case_row_new();
    Case *body = row->body = case_new();
    body->program = g_strdup(PROGRAM);
    Code *code = code_new();
    code->path = g_strdup(PROGRAM);
    g_ptr_array_add(body->code, code);
    body->cwd = g_strdup(f->root);
    g_ptr_array_add(body->argv, g_strdup("prog"));
    body->failure = failure_new();
    body->failure->kind = KIND_ASSERTION;
    body->failure->title = g_strdup(expression);
    row->project = PROJECT;
    row->key = g_strdup(input);
    row->size = (int64_t)strlen(input);
    row->run_key = g_strdup_printf("%s %s %zu", input, expression, f->results->len);
    row->run = g_strdup(row->run_key);
    row->command = COMMAND;
    row->found_build = row->seen_build = (int64_t)f->results->len;
    g_ptr_array_add(row->places, g_strdup(PROGRAM));
    return row;
}

/* Takes `row`, and returns its id. */
static inline int64_t add_run(Fixture *f, CaseRow *row) {
    begin(f);
    cases_add(f->life, row, clock_now(CLOCK_REALTIME) - NS_PER_S, &f->error);
    commit(f);
    int64_t id = row->id;
    case_row_free(row);
    return id;
}

static inline int64_t arrive(Fixture *f, const char *input, const char *expression) {
    return add_run(f, failing_run(f, input, expression));
}

static inline void replay(Fixture *f, int64_t case_id) {
    begin(f);
    g_autoptr(CaseRow) row = store_case(f->store, case_id, &f->error);
    g_assert_no_error(f->error);
    g_autoptr(Verdict) verdict = verdict_new();
    bool is_first = row->status == CASE_PENDING;
    verdict->case_id = case_id;
    verdict->build = is_first ? row->found_build : backoff_next_build(f->store, row, &f->error);
    char letter = f->results->str[verdict->build - 1];
    verdict->result = letter == 'f' ? RESULT_FAIL : letter == 'p' ? RESULT_PASS : RESULT_CHANGED;
    verdict->resolution = letter == 'p' ? RESOLUTION_FIXED : RESOLUTION_NONE;
    if (is_first)
        cases_confirm(f->life, row, row->body->failure, verdict, &f->error);
    else
        cases_add_verdict(f->life, row, verdict, false, &f->error);
    commit(f);
}

static inline void do_not_confirm(Fixture *f, int64_t case_id, const char *reason) {
    begin(f);
    g_autoptr(CaseRow) row = store_case(f->store, case_id, &f->error);
    cases_mark_unconfirmed(f->life, row, reason, &f->error);
    commit(f);
}

/* Returns whether some faults have to wait for their numbers. */
static inline bool give_numbers(Fixture *f, int64_t now) {
    begin(f);
    bool has_waiting = states_give_numbers(f->life, now, &f->error);
    commit(f);
    return has_waiting;
}

/* Does what the daemon does for `afid wait`. */
static inline void replay_all(Fixture *f) {
    for (;;) {
        g_autoptr(GPtrArray) due = store_waiting_cases(f->store, INT64_MAX, 1, &f->error);
        if (due->len == 0)
            break;
        replay(f, ((const CaseRow *)due->pdata[0])->id);
    }
    give_numbers(f, clock_now(CLOCK_REALTIME));
}

static inline void build(Fixture *f, const char *results) {
    add_builds(f, results);
    replay_all(f);
}

static inline void crash(Fixture *f, const char *input, const char *expression) {
    arrive(f, input, expression);
    replay_all(f);
}

static inline Fault *fault_numbered(Fixture *f, int64_t number) {
    Fault *fault = store_fault_numbered(f->store, PROJECT, number, &f->error);
    g_assert_no_error(f->error);
    return fault;
}

/* "STATE OCCURRENCESx KEYS-OF-CASES... BUGGY..FIXED...", or NULL if there is no such fault. */
static inline char *describe(Fixture *f, int64_t number) {
    g_autoptr(Fault) fault = fault_numbered(f, number);
    if (!fault)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %dx", state_names[fault->state], (int)fault->occurrences);
    g_autoptr(GPtrArray) cases = store_cases(f->store, fault->id, &f->error);
    FOR_EACH (const CaseRow, row, cases)
        g_string_append_printf(text, " %s", row->key);
    FOR_EACH (const Triple, triple, fault->triples)
        g_string_append_printf(text, " %d..%d", (int)triple->buggy, (int)triple->fixed);
    return g_string_free(text, FALSE);
}

#define ASSERT_FAULT(f, number, expected)                                                          \
    do {                                                                                           \
        g_autofree char *found = describe(f, number);                                              \
        g_assert_cmpstr(found, ==, expected);                                                      \
    } while (0)

/* To fault 1, and about its newest triple. */
static inline bool apply(Fixture *f, UpdateKind kind, Proof *proof, GError **error) {
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    g_autoptr(StoreUpdate) update = store_update_new();
    update->kind = kind;
    update->fault = fault->id;
    update->basis = record_copy(&triple_schema, fault_triple(fault));
    update->proof = proof;
    return updates_apply(f->life, update, error);
}

static inline void prove(Fixture *f, ProofStatus status) {
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    Proof *proof = proof_new();
    proof->evidence = status == PROOF_VERIFIED ? g_strdup("some") : NULL;
    proof->case_id = fault_triple(fault)->case_id;
    proof->buggy = fault_triple(fault)->buggy;
    proof->fixed = fault_triple(fault)->fixed;
    proof->status = status;
    proof->isolation = status == PROOF_VERIFIED ? isolation_new() : NULL;
    apply(f, UPDATE_PROOF, proof, &f->error);
}

/* Registers a test that gets a Fixture of its own. */
static inline void fixture_add(const char *path, void (*test)(Fixture *, gconstpointer)) {
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

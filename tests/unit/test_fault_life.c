/* The life of a fault, on a real store and without a daemon. The tests stand in for the replays:
 * each build is given the result that all cases have on it. */
#include "faults/life/life.h"

#include "monitor/home/home.h"
#include "monitor/home/passes.h"
#include "util/files.h"
#include "util/sha256.h"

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

static void on_committed(void *context, const GArray *faults) {
    GString *committed = ((Fixture *)context)->committed;
    for (guint i = 0; i < faults->len; i++) {
        g_assert_cmpint(g_array_index(faults, ChangedFault, i).project, ==, PROJECT);
        g_string_append_printf(committed, "%d", (int)g_array_index(faults, ChangedFault, i).fault);
    }
    g_string_append_c(committed, ';');
}

static void begin(Fixture *f) {
    life_begin(f->life, &f->error);
}

static void commit(Fixture *f) {
    life_commit(f->life, &f->error);
    g_assert_no_error(f->error);
}

/* Stores builds that make the program anew, and replays nothing. */
static void add_builds(Fixture *f, const char *results) {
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

static void set_up(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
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

static void tear_down(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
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
static CaseRow *failing_run(const Fixture *f, const char *input, const char *expression) {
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
static int64_t add_run(Fixture *f, CaseRow *row) {
    begin(f);
    cases_add(f->life, row, clock_now(CLOCK_REALTIME) - NS_PER_S, &f->error);
    commit(f);
    int64_t id = row->id;
    case_row_free(row);
    return id;
}

static int64_t arrive(Fixture *f, const char *input, const char *expression) {
    return add_run(f, failing_run(f, input, expression));
}

static void replay(Fixture *f, int64_t case_id) {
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

static void do_not_confirm(Fixture *f, int64_t case_id, const char *reason) {
    begin(f);
    g_autoptr(CaseRow) row = store_case(f->store, case_id, &f->error);
    cases_mark_unconfirmed(f->life, row, reason, &f->error);
    commit(f);
}

/* Returns whether some faults have to wait for their numbers. */
static bool give_numbers(Fixture *f, int64_t now) {
    begin(f);
    bool has_waiting = states_give_numbers(f->life, now, &f->error);
    commit(f);
    return has_waiting;
}

/* Does what the daemon does for `afid wait`. */
static void replay_all(Fixture *f) {
    for (;;) {
        g_autoptr(GPtrArray) due = store_waiting_cases(f->store, INT64_MAX, 1, &f->error);
        if (due->len == 0)
            break;
        replay(f, ((const CaseRow *)due->pdata[0])->id);
    }
    give_numbers(f, clock_now(CLOCK_REALTIME));
}

static void build(Fixture *f, const char *results) {
    add_builds(f, results);
    replay_all(f);
}

static void crash(Fixture *f, const char *input, const char *expression) {
    arrive(f, input, expression);
    replay_all(f);
}

static Fault *fault_numbered(Fixture *f, int64_t number) {
    Fault *fault = store_fault_numbered(f->store, PROJECT, number, &f->error);
    g_assert_no_error(f->error);
    return fault;
}

/* "STATE OCCURRENCESx KEYS-OF-CASES... BUGGY..FIXED...", or NULL if there is no such fault. */
static char *describe(Fixture *f, int64_t number) {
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

static void assert_replayed_builds(Fixture *f, const char *expected) {
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(f->store, fault->id, &f->error);
    g_autoptr(GString) builds = g_string_new(NULL);
    FOR_EACH (const Verdict, verdict, verdicts)
        g_string_append_printf(builds, " %d", (int)verdict->build);
    g_assert_cmpstr(builds->str + 1, ==, expected);
}

/* To fault 1, and about its newest triple. */
static bool apply(Fixture *f, UpdateKind kind, Proof *proof, GError **error) {
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    g_autoptr(StoreUpdate) update = store_update_new();
    update->kind = kind;
    update->fault = fault->id;
    update->basis = record_copy(&triple_schema, fault_triple(fault));
    update->proof = proof;
    return updates_apply(f->life, update, error);
}

static void prove(Fixture *f, ProofStatus status) {
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    Proof *proof = proof_new();
    proof->case_id = fault_triple(fault)->case_id;
    proof->buggy = fault_triple(fault)->buggy;
    proof->fixed = fault_triple(fault)->fixed;
    proof->status = status;
    proof->isolation = status == PROOF_VERIFIED ? isolation_new() : NULL;
    apply(f, UPDATE_PROOF, proof, &f->error);
}

static void test_arrival(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    int64_t case_id = arrive(f, "a", "x");
    g_assert_true(give_numbers(f, f->life->last_arrival));
    ASSERT_FAULT(f, 1, NULL);
    g_assert_false(give_numbers(f, f->life->last_arrival + NS_PER_S));
    ASSERT_FAULT(f, 1, "pending 1x a");
    replay(f, case_id);
    ASSERT_FAULT(f, 1, "open 1x a");
    arrive(f, "a", "x");
    g_assert_cmpint(store_count_waiting(f->store, &f->error), ==, 0);
    ASSERT_FAULT(f, 1, "open 2x a");
}

static void test_joining(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    crash(f, "bb", "x");
    crash(f, "a", "y");
    ASSERT_FAULT(f, 1, "open 2x a bb");
    ASSERT_FAULT(f, 2, "open 1x a"); /* the case that joined has used up no number */
    build(f, "f");
    crash(f, "bb", "x");
    ASSERT_FAULT(f, 1, "open 3x a bb");
}

static void test_only_the_smallest_cases_stay(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    for (const char *input = "7654321"; *input; input++)
        crash(f, input, "x");
    ASSERT_FAULT(f, 1, "open 7x 1 21 321 4321 54321");
}

static void test_unconfirmed(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    do_not_confirm(f, arrive(f, "a", "x"), "it passes");
    do_not_confirm(f, arrive(f, "bb", "x"), "it passes");
    do_not_confirm(f, arrive(f, "c", "x"), "it needs the network");
    CaseRow *possible = failing_run(f, "d", "z");
    possible->tentative = true;
    do_not_confirm(f, add_run(f, possible), "it passes");
    build(f, "p");
    ASSERT_FAULT(f, 1, "unreproduced 2x a bb");
    ASSERT_FAULT(f, 2, "unreproduced 1x c");
    ASSERT_FAULT(f, 3, NULL);
}

/* Returns the id of the case of the command's one program. */
static int64_t fail_below_command(Fixture *f, const char *input, const char *expression) {
    CaseRow *inner = failing_run(f, input, expression);
    CaseRow *whole = failing_run(f, "make", expression);
    string_replace(&whole->run, g_strdup(inner->run));
    whole->status = CASE_RESERVE;
    whole->tentative = true;
    add_run(f, whole);
    return add_run(f, inner);
}

static void test_reserve(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    fail_below_command(f, "a", "x");
    replay_all(f);
    ASSERT_FAULT(f, 1, "open 1x a");
    do_not_confirm(f, fail_below_command(f, "b", "y"), "it passes");
    replay_all(f);
    ASSERT_FAULT(f, 2, "open 1x make");
    ASSERT_FAULT(f, 3, NULL);
}

static void test_fixed_and_regressed(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    build(f, "fc");
    ASSERT_FAULT(f, 1, "open 1x a");
    build(f, "p");
    ASSERT_FAULT(f, 1, "fixed 1x a 2..4");
    build(f, "pf");
    ASSERT_FAULT(f, 1, "regressed 1x a 2..4");
    build(f, "p");
    ASSERT_FAULT(f, 1, "fixed 1x a 2..4 6..7");
}

static void test_a_fix_waits_for_all_cases(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    int64_t first = arrive(f, "a", "x");
    crash(f, "bb", "x");
    add_builds(f, "p");
    replay(f, first);
    ASSERT_FAULT(f, 1, "open 2x a bb");
    replay_all(f);
    ASSERT_FAULT(f, 1, "fixed 2x a bb 1..2");
}

static void test_confirmed_out_of_order(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    arrive(f, "a", "x");
    add_builds(f, "pf");
    replay(f, arrive(f, "a", "x"));
    replay_all(f);
    ASSERT_FAULT(f, 1, "regressed 2x a 1..2");
}

static void test_rejected(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    g_autoptr(GError) no_fix = NULL;
    g_assert_false(apply(f, UPDATE_REJECT, NULL, &no_fix));
    build(f, "pp");
    apply(f, UPDATE_REJECT, NULL, &f->error);
    ASSERT_FAULT(f, 1, "open 1x a");
    build(f, "p");
    ASSERT_FAULT(f, 1, "fixed 1x a 1..4");
}

static void test_dismissed(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    apply(f, UPDATE_DISMISS, NULL, &f->error);
    crash(f, "bb", "x");
    build(f, "p");
    ASSERT_FAULT(f, 1, "dismissed 2x a bb");
    assert_replayed_builds(f, "1 1");
}

static void test_forgotten(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    apply(f, UPDATE_FORGET, NULL, &f->error);
    crash(f, "a", "x");
    ASSERT_FAULT(f, 1, NULL);
    ASSERT_FAULT(f, 2, "open 1x a");
}

static int64_t count_uploads(Fixture *f, UploadState state) {
    return store_count_uploads(f->store, PROJECT, state, &f->error);
}

static void test_proofs_and_uploads(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    build(f, "p");
    g_assert_cmpint(store_count_unproven(f->store, &f->error), ==, 1);
    g_assert_cmpint(count_uploads(f, UPLOAD_WAITING), ==, 0);
    prove(f, PROOF_VERIFIED);
    g_assert_cmpint(store_count_unproven(f->store, &f->error), ==, 0);
    g_assert_cmpint(count_uploads(f, UPLOAD_WAITING), ==, 1);
    build(f, "f");
    g_assert_cmpint(count_uploads(f, UPLOAD_WAITING), ==, 0);

    build(f, "p");
    prove(f, PROOF_VERIFIED);
    g_autoptr(GPtrArray) waiting = store_uploads_in(f->store, UPLOAD_WAITING, &f->error);
    Upload *upload = waiting->pdata[0];
    upload->state = UPLOAD_SENT;
    updates_apply(f->life, &(StoreUpdate){.kind = UPDATE_UPLOAD, .upload = upload}, &f->error);
    g_assert_cmpint(count_uploads(f, UPLOAD_SENT), ==, 1);
    apply(f, UPDATE_REJECT, NULL, &f->error);
    g_assert_cmpint(count_uploads(f, UPLOAD_WITHDRAWING), ==, 1);
}

static void test_a_verified_fix_stays_verified(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    build(f, "p");
    prove(f, PROOF_VERIFIED);
    prove(f, PROOF_UNVERIFIABLE);
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    g_autoptr(Proof) proof = store_proof(f->store, fault_triple(fault), &f->error);
    g_assert_cmpint(proof->status, ==, PROOF_VERIFIED);
}

static void test_back_off(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    build(f, "ffffffffffffff");
    assert_replayed_builds(f, "1 2 3 4 5 6 7 8 9 10 11 15");
    add_builds(f, "ffpp");
    g_assert_cmpint(store_next_due(f->store, &f->error), >, f->life->last_arrival + NS_PER_S);
    replay_all(f);
    ASSERT_FAULT(f, 1, "fixed 1x a 17..18");
}

static void test_failing_again_ends_back_off(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    build(f, "fffffffffff");
    crash(f, "a", "x");
    build(f, "fff");
    assert_replayed_builds(f, "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15");
}

static void run_in_project(const Fixture *f, const char *script) {
    int status = -1;
    g_spawn_sync(f->root, (char *[]){"sh", "-c", (char *)script, NULL}, NULL, G_SPAWN_SEARCH_PATH,
                 NULL, NULL, NULL, NULL, &status, NULL);
    g_assert_cmpint(status, ==, 0);
}

static void exit_on_file(Fixture *f) {
    CaseRow *row = failing_run(f, "a", "bad input");
    row->body->failure->kind = KIND_EXIT;
    g_autoptr(GBytes) bytes = g_bytes_new_static("bad\n", strlen("bad\n"));
    Input *input = input_new();
    input->path = g_build_filename(f->root, "in.txt", NULL);
    input->type = INPUT_FILE;
    input->use = USE_READ;
    input->content = bytes_sha256(bytes);
    g_ptr_array_add(row->body->inputs, input);
    add_run(f, row);
    replay_all(f);
}

static void pass_and_review(Fixture *f) {
    passes_add(f->home, PROGRAM, (char *[]){"prog", NULL}, NS_PER_MS, COMMAND);
    begin(f);
    g_assert_true(obsolete_review(f->life, false, &f->error));
    commit(f);
}

static void test_obsolete(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    run_in_project(f, "git init -q -b main && echo bad >in.txt && git add in.txt");
    exit_on_file(f);
    pass_and_review(f);
    ASSERT_FAULT(f, 1, "open 1x a");
    run_in_project(f, "echo good >in.txt");
    pass_and_review(f);
    ASSERT_FAULT(f, 1, "dismissed 1x a");
    exit_on_file(f);
    ASSERT_FAULT(f, 1, "open 2x a");
}

static void test_untracked_input(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    run_in_project(f, "git init -q -b main && echo good >in.txt");
    exit_on_file(f);
    pass_and_review(f);
    ASSERT_FAULT(f, 1, "open 1x a");
}

static void test_listener(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    g_string_truncate(f->committed, 0);
    g_autoptr(CaseRow) row = failing_run(f, "b", "y");
    g_autoptr(GError) failure = NULL;
    begin(f);
    cases_add(f->life, row, 1, &failure);
    error_set(&failure, AFID_ERROR_FAILED, 0, "this transaction fails");
    g_assert_false(life_commit(f->life, &failure));
    crash(f, "bb", "x"); /* fault 2 is made, and is deleted as its case joins fault 1 */
    build(f, "p");
    forget_project(f->life, f->root, &f->error);
    g_assert_cmpstr(f->committed->str, ==, "2;12;1;1;1;");
}

static void add(const char *name, void (*test)(Fixture *, gconstpointer)) {
    g_autofree char *path = g_strconcat("/life/", name, NULL);
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    add("arrival", test_arrival);
    add("joining", test_joining);
    add("only-the-smallest-cases-stay", test_only_the_smallest_cases_stay);
    add("unconfirmed", test_unconfirmed);
    add("reserve", test_reserve);
    add("fixed-and-regressed", test_fixed_and_regressed);
    add("a-fix-waits-for-all-cases", test_a_fix_waits_for_all_cases);
    add("confirmed-out-of-order", test_confirmed_out_of_order);
    add("rejected", test_rejected);
    add("dismissed", test_dismissed);
    add("forgotten", test_forgotten);
    add("proofs-and-uploads", test_proofs_and_uploads);
    add("a-verified-fix-stays-verified", test_a_verified_fix_stays_verified);
    add("back-off", test_back_off);
    add("failing-again-ends-back-off", test_failing_again_ends_back_off);
    add("obsolete", test_obsolete);
    add("untracked-input", test_untracked_input);
    add("listener", test_listener);
    return g_test_run();
}

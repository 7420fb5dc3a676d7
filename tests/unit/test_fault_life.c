/* The life of a fault: its cases, number, states, proofs and uploads. */
#include "life_fixture.h"

#include "monitor/home/passes.h"
#include "util/sha256.h"

static void assert_replayed_builds(Fixture *f, const char *expected) {
    g_autoptr(Fault) fault = fault_numbered(f, 1);
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(f->store, fault->id, &f->error);
    g_autoptr(GString) builds = g_string_new(NULL);
    FOR_EACH (const Verdict, verdict, verdicts)
        g_string_append_printf(builds, " %d", (int)verdict->build);
    g_assert_cmpstr(builds->str + 1, ==, expected);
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

/* Returns the id of a case that has waited so long that its fault has got a number. */
static int64_t arrive_numbered(Fixture *f, const char *input) {
    int64_t case_id = arrive(f, input, "x");
    give_numbers(f, f->life->last_arrival + NS_PER_S);
    return case_id;
}

static void test_joining_keeps_the_lower_number(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    int64_t first = arrive_numbered(f, "a");
    int64_t second = arrive_numbered(f, "bb");
    replay(f, arrive(f, "ccc", "x"));
    replay(f, second);
    ASSERT_FAULT(f, 2, "open 2x bb ccc");
    replay(f, first);
    replay_all(f);
    ASSERT_FAULT(f, 1, "open 3x a bb ccc");
    ASSERT_FAULT(f, 2, NULL);
    ASSERT_FAULT(f, 3, NULL);
}

static void test_a_fixed_fault_keeps_its_number(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    int64_t first = arrive_numbered(f, "a");
    int64_t second = arrive_numbered(f, "bb");
    replay(f, second);
    add_builds(f, "p");
    replay(f, second);
    replay(f, first);
    replay_all(f);
    ASSERT_FAULT(f, 2, "fixed 2x a bb 1..2");
}

static void test_joining_keeps_notes(Fixture *f, gconstpointer unused G_GNUC_UNUSED) {
    crash(f, "a", "x");
    arrive_numbered(f, "bb");
    g_autoptr(Fault) pending = fault_numbered(f, 2);
    updates_apply(f->life, &(StoreUpdate){.kind = UPDATE_NOTE, .fault = pending->id, .text = "odd"},
                  &f->error);
    replay_all(f);
    g_autoptr(Fault) joined = fault_numbered(f, 1);
    g_assert_true(strings_contain(joined->notes, "odd"));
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
    do_not_confirm(f, add_run(f, possible), "it builds its code anew");
    build(f, "p");
    ASSERT_FAULT(f, 1, "unreproduced 2x a bb");
    ASSERT_FAULT(f, 2, "unreproduced 1x c");
    ASSERT_FAULT(f, 3, "unreproduced 1x d");
    ASSERT_FAULT(f, 4, NULL);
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

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    fixture_add("/life/arrival", test_arrival);
    fixture_add("/life/joining", test_joining);
    fixture_add("/life/joining-keeps-the-lower-number", test_joining_keeps_the_lower_number);
    fixture_add("/life/a-fixed-fault-keeps-its-number", test_a_fixed_fault_keeps_its_number);
    fixture_add("/life/joining-keeps-notes", test_joining_keeps_notes);
    fixture_add("/life/only-the-smallest-cases-stay", test_only_the_smallest_cases_stay);
    fixture_add("/life/unconfirmed", test_unconfirmed);
    fixture_add("/life/reserve", test_reserve);
    fixture_add("/life/fixed-and-regressed", test_fixed_and_regressed);
    fixture_add("/life/a-fix-waits-for-all-cases", test_a_fix_waits_for_all_cases);
    fixture_add("/life/confirmed-out-of-order", test_confirmed_out_of_order);
    fixture_add("/life/rejected", test_rejected);
    fixture_add("/life/dismissed", test_dismissed);
    fixture_add("/life/forgotten", test_forgotten);
    fixture_add("/life/proofs-and-uploads", test_proofs_and_uploads);
    fixture_add("/life/a-verified-fix-stays-verified", test_a_verified_fix_stays_verified);
    fixture_add("/life/back-off", test_back_off);
    fixture_add("/life/failing-again-ends-back-off", test_failing_again_ends_back_off);
    fixture_add("/life/obsolete", test_obsolete);
    fixture_add("/life/untracked-input", test_untracked_input);
    fixture_add("/life/listener", test_listener);
    return g_test_run();
}

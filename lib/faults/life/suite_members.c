/* Failing tests become the members of a suite, and each member joins a fault. */
#include "faults/life/suites.h"

#include "faults/judge/test_code.h"
#include "lang/lang.h"
#include "lang/printed_failures.h"
#include "lang/printed_results.h"

/* The tests that fail with one signature. */
typedef struct {
    char *signature;
    Failure *failure; /* that of the first, with the names of all */
} Group;

static void group_free(Group *group) {
    g_free(group->signature);
    failure_free(group->failure);
    g_free(group);
}

static GPtrArray *group_by_signature(const GPtrArray *failures, const Case *suite) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)group_free);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Failure, failure, failures) {
        g_autofree char *signature = failure_signature(failure, case_program(suite), suite->argv);
        Group *group = g_hash_table_lookup(known, signature);
        if (group) {
            strings_add_all(group->failure->tests, failure->tests);
            continue;
        }
        group = g_new(Group, 1);
        *group = (Group){g_steal_pointer(&signature), record_copy(&failure_schema, failure)};
        g_ptr_array_add(groups, group);
        g_hash_table_insert(known, group->signature, group);
    }
    return groups;
}

/* How often the tests failed in the replays that confirmed the suite. */
static Steadiness *steadiness_of(const RunResult *result, const Failure *failure) {
    if (steadiness_is_flaky(&result->steadiness))
        return record_copy(&steadiness_schema, &result->steadiness);
    Steadiness *steadiness = steadiness_new();
    FOR_EACH (const TestReport, report, result->reports) {
        const Failure *found = NULL;
        TestStatus status = test_report_sum_up(report, failure, &found);
        steadiness->runs += status == TEST_FAILED || status == TEST_PASSED;
        steadiness->failures += status == TEST_FAILED;
    }
    return steadiness;
}

/* A member that a triple rests on keeps the suite of that triple, and is no longer replayed.
 * Returns whether that was so. */
static bool retire(Store *store, const Fault *fault, const CaseRow *member, GError **error) {
    bool has_triple = fault_has_triple_of(fault, member->id);
    if (has_triple)
        cases_retire(store, member, error);
    return has_triple;
}

/* Whether the fault has a member of this command that is judged by all the group's tests. */
static bool is_watched(Store *store, const Fault *fault, const CaseRow *suite, const Group *group,
                       GError **error) {
    g_autoptr(CaseRow) member = store_member_with_key(store, fault->id, suite->run_key, error);
    if (!member || member->status != CASE_CONFIRMED)
        return false;
    GPtrArray *tests = member->body->failure->tests;
    guint count = tests->len;
    strings_add_missing(tests, group->failure->tests);
    return tests->len == count;
}

/* Takes `own`. Members have the key of their suite's command, so on joining a fault, this one takes
 * the place of any that an earlier run of the command has left there. */
static void add_member(FaultLife *life, const Trial *trial, const Judge *judge, Group *group,
                       const Fault *known, Fault *own, GError **error) {
    Store *store = life->storage.store;
    const CaseRow *suite = trial->row;
    g_autoptr(CaseRow) earlier =
        known ? store_member_with_key(store, known->id, suite->run_key, error) : NULL;
    if (earlier && (earlier->suite == suite->id || !retire(store, known, earlier, error)))
        strings_add_missing(group->failure->tests, earlier->body->failure->tests);
    Case body = suite_case_for(suite->body, group->failure);
    g_autoptr(GPtrArray) places = strings_new();
    g_autoptr(Steadiness) steadiness = steadiness_of(trial->result, group->failure);
    CaseRow row = {.project = suite->project,
                   .suite = suite->id,
                   .key = suite->run_key,
                   .size = suite->size,
                   .seen_build = suite->seen_build,
                   .places = places,
                   .steadiness = steadiness,
                   .body = &body};
    g_autoptr(Verdict) verdict = judge_blank_verdict(judge, RESULT_FAIL);
    if (known)
        lineage_check(trial, suite, known, verdict, error);
    cases_join(life, &row, own, group->failure, verdict, error);
}

static Fault *new_fault(const CaseRow *suite, const Fault *run) {
    Fault *fault = fault_new();
    fault->project = suite->project;
    fault->program = g_strdup(case_program(suite->body));
    fault->occurrences = run ? run->occurrences : 0;
    fault->first_seen = run ? run->first_seen : clock_now(CLOCK_REALTIME);
    fault->last_seen = run ? run->last_seen : fault->first_seen;
    return fault;
}

static void note_uncounted(Store *store, CaseRow *suite, guint count, GError **error) {
    g_ptr_array_add(suite->body->gaps,
                    g_strdup_printf("%u more tests failed in this run. They are only counted, as "
                                    "one run makes at most %d faults",
                                    count, SUITE_MAX_FAULTS));
    store_save_case(store, suite, error);
}

/* No build tells that a test program's only source was deleted, so the daemon watches for that. */
static void watch_test_sources(const Trial *trial, const GPtrArray *failures, GError **error) {
    guint known = trial->row->places->len;
    FOR_EACH (const Failure, failure, failures) {
        const char *file = test_code_defining_file(failure);
        g_autofree char *path = file ? g_build_filename(trial->project->root, file, NULL) : NULL;
        if (path && language_is_compiled_source(path) && !path_is_script(path))
            strings_add_once(trial->row->places, path);
    }
    if (trial->row->places->len > known)
        store_save_case(trial->storage->store, trial->row, error);
}

void suite_add_failures(FaultLife *life, const Trial *trial, const Judge *judge,
                        const GPtrArray *failures, Fault *run, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(GPtrArray) groups = group_by_signature(failures, trial->row->body);
    watch_test_sources(trial, failures, error);
    guint uncounted = 0;
    FOR_EACH (Group, group, groups) {
        if (group_index >= SUITE_MAX_FAULTS) {
            uncounted += group->failure->tests->len;
            continue;
        }
        g_autoptr(Fault) known =
            store_fault_with_signature(store, trial->row->project, group->signature, error);
        if (known && !run && is_watched(store, known, trial->row, group, error))
            continue;
        Fault *own = new_fault(trial->row, run);
        /* The run may have been listed and given notes. They go to its first new fault, or else to
         * its last known one. */
        if (run && run->id && (!known || group_index + 1 == groups->len)) {
            own->id = run->id;
            own->number = run->number;
            strings_add_all(own->notes, run->notes);
            run->id = 0;
        }
        add_member(life, trial, judge, group, known, own, error);
    }
    if (run && run->id)
        store_delete_fault(store, run->id, error);
    if (uncounted > 0)
        note_uncounted(store, trial->row, uncounted, error);
}

/* The fixed faults of earlier runs of the command are watched by this suite from now on. A hang
 * stays, as only a suite that was itself a hang reports one. A member whose test was changed keeps
 * its verdicts, since a real fix may yet follow its last failure. */
static void take_over_fixed(Store *store, const CaseRow *suite, GError **error) {
    g_autoptr(GPtrArray) members = store_members_of_older_suites(store, suite, error);
    FOR_EACH (CaseRow, member, members) {
        g_autoptr(Fault) fault = store_fault(store, member->fault, error);
        if (!fault || fault->state != STATE_FIXED || member->body->failure->kind == KIND_HANG)
            continue;
        bool has_had_fix = !fault_is_hidden(fault) || fault->triples->len > 1;
        if (has_had_fix && retire(store, fault, member, error)) {
            member->id = 0;
            member->found_build = suite->found_build;
        }
        member->suite = suite->id;
        store_save_case(store, member, error);
    }
}

/* A test whose source does not compile is no fault, just as a compile error is none. */
static GPtrArray *located_failures(const Judge *judge, const TestReport *report,
                                   GHashTable *left_out) {
    GPtrArray *failures = g_ptr_array_new_with_free_func((GDestroyNotify)failure_free);
    FOR_EACH (const TestResult, test, report->results) {
        if (test->status != TEST_FAILED || failure_is_compile_error(test->failure) ||
            (left_out && g_hash_table_contains(left_out, test->name)))
            continue;
        Failure *failure = record_copy(&failure_schema, test->failure);
        judge_locate(judge, failure);
        g_ptr_array_add(failures, failure);
    }
    return failures;
}

/* What the run printed goes, so that forgetting a fault erases all that its test has said. */
static void make_suite(CaseRow *row, const TestReport *report) {
    Case *body = row->body;
    g_autoptr(Failure) printed = body->failure;
    body->failure = failure_new();
    body->failure->kind = printed->kind;
    body->failure->status = printed->status;
    body->version = CASE_VERSION;
    body->naming = CASE_NAMING;
    body->framework = g_strdup(report->framework);
    row->status = CASE_SUITE;
    row->fault = -row->id;
    row->follows = 0;
    string_replace(&row->run_key, case_command_key(body));
}

/* Returns the set of the tests that fail only in the sandbox, as for want of a network, or NULL.
 * What the developer's run printed is needed for nothing else. */
static GHashTable *find_sandbox_failures(Case *suite, const TestReport *report) {
    GHashTable *names = printed_sandbox_failures(suite, report);
    string_replace(&suite->printed, NULL);
    g_autoptr(GPtrArray) sorted = names ? table_sorted_keys(names) : NULL;
    if (sorted && sorted->len > 0)
        g_ptr_array_add(suite->gaps,
                        g_strdup_printf("%u test%s failed only in the sandbox, and made no fault, "
                                        "such as %s",
                                        sorted->len, text_plural(sorted->len),
                                        (const char *)sorted->pdata[0]));
    return names;
}

/* Returns the set of the tests that have an unfixed fault from an earlier run of the command. */
static GHashTable *tests_with_faults(Store *store, const CaseRow *suite, GError **error) {
    GHashTable *tests = table_new(NULL);
    g_autoptr(GPtrArray) members = store_members_of_older_suites(store, suite, error);
    FOR_EACH (const CaseRow, member, members) {
        g_autoptr(Fault) fault = store_fault(store, member->fault, error);
        if (fault && fault->state != STATE_FIXED)
            FOR_EACH (const char, name, member->body->failure->tests)
                set_add(tests, name);
    }
    return tests;
}

/* Lists each test that has failed only for the developer as unreproduced. */
static void add_unrepeated(FaultLife *life, const CaseRow *suite, const GPtrArray *names,
                           const Fault *run, GError **error) {
    Store *store = life->storage.store;
    g_autoptr(GHashTable) known = names->len > 0 ? tests_with_faults(store, suite, error) : NULL;
    FOR_EACH (const char, name, names) {
        if (name_index >= SUITE_MAX_FAULTS || g_hash_table_contains(known, name))
            continue;
        g_autoptr(Fault) own = new_fault(suite, run);
        own->found_build = suite->found_build;
        own->failure = test_result_fail(&(TestResult){.name = (char *)name});
        store_save_fault(store, own, error);
        Case body = suite_case_for(suite->body, own->failure);
        g_autoptr(GPtrArray) places = strings_new();
        CaseRow row = {.fault = own->id,
                       .project = suite->project,
                       .suite = suite->id,
                       .key = suite->run_key,
                       .size = suite->size,
                       .found_build = suite->found_build,
                       .seen_build = suite->seen_build,
                       .places = places,
                       .body = &body};
        cases_mark_unconfirmed(life, &row,
                               "in the sandbox it passes, though other tests of its run fail again",
                               error);
    }
}

void suite_confirm(FaultLife *life, Trial *trial, GError **error) {
    Store *store = life->storage.store;
    CaseRow *suite = trial->row;
    const TestReport *report = trial->outcome->tests;
    g_autoptr(Fault) run = store_fault(store, suite->fault, error);
    if (!run)
        return;
    int64_t time = run->last_seen;
    g_autoptr(Judge) judge = judge_new(trial, error);
    g_autoptr(Verdict) verdict = judge_blank_verdict(judge, RESULT_FAIL);
    g_autoptr(TestNames) names = test_report_names(report);
    g_debug("case %d is a run of %s, in which %u tests fail and %u pass", (int)suite->id,
            report->framework, names->failed->len, names->passed->len);
    g_autoptr(GPtrArray) unrepeated = printed_unrepeated_failures(suite->body, names);
    g_autoptr(GHashTable) in_sandbox = find_sandbox_failures(suite->body, report);
    suite->body->needs_failed_test = false;
    cases_drop_inner(life, suite, error);
    make_suite(suite, report);
    suite->found_build = suite->judged_build = verdict->build;
    store_save_case(store, suite, error);
    store_save_verdict(store, verdict, error);
    store_save_test_names(store, suite->id, verdict->build, names, error);
    g_autoptr(GPtrArray) failures = located_failures(judge, report, in_sandbox);
    suite_add_failures(life, trial, judge, failures, run, error);
    add_unrepeated(life, suite, unrepeated, run, error);
    if (!verdict->stale && report->is_complete)
        take_over_fixed(store, suite, error);
    cases_settle_reserve(life, suite->run, time, error);
}

static int likeness(const Group *group, const Fault *fault) {
    const Failure *old = fault->failure;
    if (g_strcmp0(group->signature, fault->signature) == 0)
        return G_MAXINT;
    FOR_EACH (const char, name, group->failure->tests)
        if (old->title && g_str_has_prefix(old->title, name) && old->title[strlen(name)] == ' ')
            return G_MAXINT - 1;
    return failure_likeness(old, group->failure);
}

Failure *suite_failure_like(const Trial *trial, const Judge *judge, const Fault *fault) {
    g_autoptr(GPtrArray) failures = located_failures(judge, trial->outcome->tests, NULL);
    g_autoptr(GPtrArray) groups = group_by_signature(failures, trial->row->body);
    const Group *best = NULL;
    FOR_EACH (const Group, group, groups)
        if (!best || likeness(group, fault) > likeness(best, fault))
            best = group;
    return best ? record_copy(&failure_schema, best->failure) : NULL;
}

void suite_split_off(Store *store, CaseRow *row, const TestReport *report, GError **error) {
    g_autoptr(CaseRow) suite = record_copy(&case_row_schema, row);
    suite->id = 0;
    store_save_case(store, suite, error);
    make_suite(suite, report);
    store_save_case(store, suite, error);
    row->suite = suite->id;
    row->repeats = row->due = 0;
    string_replace(&row->key, g_strdup(suite->run_key));
    string_replace(&row->run_key, NULL);
    string_replace(&row->run, NULL);
}

void suite_count_repeat(FaultLife *life, const Trial *trial, GError **error) {
    Store *store = life->storage.store;
    const CaseRow *row = trial->row;
    g_autoptr(Fault) run = store_fault(store, row->fault, error);
    g_autoptr(GPtrArray) members = store_suite_members(store, row->follows, error);
    if (!run)
        return;
    FOR_EACH (const CaseRow, member, members) {
        g_autoptr(Verdict) verdict =
            store_verdict_on(store, member->id, trial->precedent->build, error);
        g_autoptr(Fault) fault = verdict && verdict->result == RESULT_FAIL
                                     ? store_fault(store, member->fault, error)
                                     : NULL;
        if (!fault)
            continue;
        fault->occurrences += run->occurrences;
        fault->last_seen = MAX(fault->last_seen, run->last_seen);
        store_save_fault(store, fault, error);
        if (fault->obsolete)
            states_revive(life, fault, member->id, error);
    }
    store_delete_case(store, row->id, error);
    store_delete_fault(store, run->id, error);
    cases_settle_reserve(life, row->run, run->last_seen, error);
}

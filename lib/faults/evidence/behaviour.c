/* Runs one sample, and compares how runs have ended. */
#include "faults/evidence/evidence_parts.h"

#include "faults/evidence/recall.h"
#include "lang/lang.h"
#include "util/sha256.h"

#include <sys/wait.h>

enum {
    MAX_QUOTE = 60,
    COMPARED_FRAMES = 3,
};

void behaviour_free(Behaviour *behaviour) {
    if (!behaviour)
        return;
    failure_free(behaviour->failure);
    g_bytes_unref(behaviour->output);
    g_free(behaviour->errors);
    g_free(behaviour->file_names);
    g_free(behaviour->file_sums);
    test_names_free(behaviour->tests);
    g_free(behaviour);
}

bool evidence_build(Runner *runner, Tree *tree, GError **error) {
    if (!*error && runner->tree != tree)
        runner_build(runner, tree, 0, error);
    return !*error && !runner->build_failure;
}

const TestReport *run_test_report(const RunResult *run) {
    const TestReport *report = run && fix_check_was_served(run) ? run->outcome->tests : NULL;
    return report && !report->problem ? report : NULL;
}

void test_names_add_unfinished(TestNames *names, const TestReport *report) {
    FOR_EACH (const TestResult, result, report->results)
        if (result->status == TEST_NO_RESULT && !result->is_setup)
            g_ptr_array_add(names->failed, g_strdup(result->name));
}

TestNames *run_test_names(const RunResult *run) {
    const TestReport *report = run_test_report(run);
    TestNames *names = report ? test_report_names(report) : NULL;
    if (names)
        test_names_add_unfinished(names, report);
    return names;
}

static void add_files(Behaviour *behaviour, GHashTable *written) {
    GString *names = g_string_new(NULL);
    GString *sums = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = table_sorted_keys(written);
    FOR_EACH (const char, path, paths) {
        g_autofree char *sum = bytes_sha256(g_hash_table_lookup(written, path));
        g_string_append_printf(names, "%s\n", path);
        g_string_append(sums, sum);
    }
    behaviour->file_names = g_string_free(names, FALSE);
    behaviour->file_sums = g_string_free(sums, FALSE);
}

/* A variant may hang though the case does not, and is not worth the case's own bound. */
static int64_t time_bound_of(const Evidence *evidence, const Case *test_case) {
    int64_t bound = runner_hang_bound(evidence->setup.duration);
    if (test_case->role == ROLE_TEST && test_case->failure->kind != KIND_HANG)
        bound = MAX(bound, runner_hang_bound(test_case->duration));
    return test_case->failure->kind == KIND_HANG ? bound : MAX(bound, RECALL_MAX_RUN_S * NS_PER_S);
}

Behaviour *behaviour_on(const Evidence *evidence, Runner *runner, Tree *tree, const Case *test_case,
                        GError **error) {
    const FixCheck *check = evidence->setup.check;
    bool is_of_runner = test_case->name && test_case->by_test_runner && !test_case->framework &&
                        g_strcmp0(test_case->name, evidence->test_case->name) != 0;
    RunOptions options = {.goal = RUN_SINGLE,
                          .time_bound = time_bound_of(evidence, test_case),
                          .observes = true,
                          .finds_tests = is_of_runner,
                          .is_sealed = check->options.is_sealed,
                          .keeps_alignment = true,
                          .contents = evidence->contents};
    g_autoptr(RunResult) run =
        evidence_build(runner, tree, error) ? runner_run(runner, test_case, &options, error) : NULL;
    Behaviour *behaviour = g_new0(Behaviour, 1);
    if (!run)
        return behaviour;
    g_autoptr(Verdict) verdict =
        fix_check_verdict(check, &(CheckedCase){.test_case = test_case}, run, tree);
    ReplayOutcome *outcome = run->outcome;
    behaviour->has_fault = verdict->result == RESULT_FAIL;
    behaviour->stops_short = verdict_stops_short(verdict);
    behaviour->is_known = behaviour->has_fault ||
                          (fix_check_was_served(run) && outcome->report->ending == ENDING_EXITED &&
                           !outcome_lacks_result(outcome));
    if (verdict->resolution != RESOLUTION_FIXED)
        behaviour->failure = g_steal_pointer(&outcome->failure);
    behaviour->tests = is_of_runner ? run_test_names(run) : NULL;
    /* Only the exit status tells of a runner whose passes have no names. */
    if (behaviour->tests && run->outcome->tests->omits_passes)
        g_clear_pointer(&behaviour->tests, test_names_free);
    behaviour->caught_signal = (int)outcome->report->caught_signal;
    behaviour->output = g_steal_pointer(&outcome->observation->output);
    behaviour->errors = g_steal_pointer(&outcome->observation->errors);
    add_files(behaviour, outcome->observation->written);
    return behaviour;
}

bool behaviours_end_alike(const Behaviour *a, const Behaviour *b) {
    if (!a->is_known || !b->is_known || !a->failure || !b->failure)
        return a->is_known == b->is_known && !a->failure == !b->failure;
    return a->failure->kind == b->failure->kind && a->failure->status == b->failure->status &&
           (a->failure->kind == KIND_EXIT || g_strcmp0(a->failure->title, b->failure->title) == 0);
}

bool behaviours_are_equal(const Behaviour *a, const Behaviour *b) {
    return behaviours_end_alike(a, b) &&
           (!a->is_known ||
            (g_bytes_equal(a->output, b->output) && strcmp(a->file_sums, b->file_sums) == 0));
}

static bool has_same_lines(const Edit *edit, const Failure *before, const Failure *now) {
    guint compared = 0;
    FOR_EACH (const Frame, old, before->frames) {
        const Frame *new = old_index < now->frames->len ? now->frames->pdata[old_index] : NULL;
        if (!new || !old->own || !old->file || !new->file || ++compared > COMPARED_FRAMES)
            continue;
        if (strcmp(old->file, new->file) != 0 ||
            !(edit_hunk_at(edit, old->file, old->line) ||
              hunks_map_line(edit->hunks, old->file, old->line, new->line)))
            return false;
    }
    return true;
}

/* An exception's message names the key or the value. A sanitizer's has addresses. */
bool behaviour_still_fails(const Edit *edit, const Behaviour *before, const Behaviour *now) {
    if (!before->has_fault || !now->has_fault || before->failure->kind == KIND_HANG)
        return before->has_fault && now->has_fault;
    const char *message = before->failure->detail;
    return has_same_lines(edit, before->failure, now->failure) &&
           (before->failure->kind != KIND_EXCEPTION || !message || strstr(message, "0x") ||
            g_strcmp0(message, now->failure->detail) == 0);
}

char *behaviour_describe(const Behaviour *behaviour) {
    if (!behaviour->is_known)
        return g_strdup("does not run to its end");
    if (behaviour->failure) {
        g_autofree char *summary = failure_summary(behaviour->failure, "it");
        return str_after(summary, "it ") ? g_strdup(str_after(summary, "it "))
                                         : g_strconcat("fails: ", summary, NULL);
    }
    gsize size = 0;
    const char *bytes = g_bytes_get_data(behaviour->output, &size);
    g_autofree char *text = text_from_output(size ? bytes : "", MIN(size, MAX_QUOTE));
    return size ? g_strdup_printf("prints \"%s%s\"", g_strdelimit(g_strstrip(text), "\n", ' '),
                                  size > MAX_QUOTE ? "..." : "")
                : g_strdup("prints nothing");
}

/* A response is how a side ends a case or a guard: its exit status, its output and the files that
 * it writes. This records the responses of a bundle's sides, and compares a candidate's with them.
 */
#include "share/check/checker_parts.h"

#include "store/blobs.h"
#include "util/sha256.h"

#include <sys/wait.h>

enum {
    KEPT_ERRORS = 2000,
    MAX_QUOTE = 60,
    MAX_TIMED_RUNS = 16,
    TIMED_RUNS_S = 2,
};

static int status_of(const CheckResult *result) {
    return WEXITSTATUS(result->outcome->report->status);
}

/* Masks durations in an output, since a test framework prints how long it took. */
static GBytes *without_durations(const Case *test_case, GBytes *output) {
    static GRegex *duration;
    if (!test_case->by_test_runner && !(test_case->ambient && test_case->ambient->readings))
        return g_bytes_ref(output);
    gsize size = 0;
    const char *data = g_bytes_get_data(output, &size);
    if (!g_utf8_validate_len(data, size, NULL))
        return g_bytes_ref(output);
    char *text = g_regex_replace_literal(
        text_pattern(&duration, "\\b\\d+(?:\\.\\d+)? ?(?:[mnuµ]?s|secs?|seconds)\\b"),
        size ? data : "", (gssize)size, 0, "#", 0, NULL);
    return g_bytes_new_take(text, strlen(text));
}

static bool is_same_output(const Case *test_case, GBytes *a, GBytes *b) {
    g_autoptr(GBytes) one = without_durations(test_case, a);
    g_autoptr(GBytes) other = without_durations(test_case, b);
    return g_bytes_equal(one, other);
}

/* Records one case or guard. Only what is alike in all its runs on the first side is kept. */
typedef struct {
    BundleChecker *checker;
    const Recording *recording;
    const Case *test_case;
    bool has_output; /* its output was the same each time */
    GHashTable
        *files; /* the set of files that it wrote alike each time; NULL before the first side */
} Recorder;

static void recorder_clear(Recorder *recorder) {
    g_clear_pointer(&recorder->files, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, recorder_clear)

static CheckResult *observe(const Recorder *recorder, Side side, RunGoal goal, GError **error) {
    const Recording *recording = recorder->recording;
    CheckResult *result = checker_run(recorder->checker, side, recorder->test_case, goal, error);
    if (result && recording->touched) {
        observation_merge_paths(recording->touched, result->outcome->observation->touched);
        FOR_EACH (const Code, code, result->outcome->code_used)
            set_add(recording->code, code->place ? code->place : code->path);
    }
    return result;
}

/* One failure is enough for a response, so its rate is measured only if it is in doubt. */
static CheckResult *observe_failure(const Recorder *recorder, GError **error) {
    g_autoptr(CheckResult) result = recorder->checker->bundle->manifest->steadiness
                                        ? NULL
                                        : observe(recorder, SIDE_BUGGY, RUN_ONCE, error);
    return check_result_is(result, RESULT_FAIL) || *error
               ? g_steal_pointer(&result)
               : observe(recorder, SIDE_BUGGY, RUN_EXPECT_FAILURE, error);
}

/* A program that reads the clock gets more runs, since a few can agree by chance. */
static int64_t count_runs(const Recording *recording, const ReplayOutcome *first) {
    int64_t affordable = TIMED_RUNS_S * NS_PER_S / MAX(first->report->duration, 1);
    return recording->runs > 1 && first->made_up_time
               ? CLAMP(affordable, recording->runs, MAX_TIMED_RUNS)
               : recording->runs;
}

static bool find_repeatable(Recorder *recorder, Side side, const CheckResult *first,
                            GError **error) {
    const Observation *observation = first->outcome->observation;
    recorder->files = table_new(NULL);
    if (case_is_test_run(recorder->test_case))
        return true;
    recorder->has_output = true;
    FOR_EACH_ENTRY (path, void, bytes, observation->written)
        set_add(recorder->files, path);
    for (int64_t left = count_runs(recorder->recording, first->outcome) - 1; left > 0; left--) {
        g_autoptr(CheckResult) result = observe(recorder, side, RUN_ONCE, error);
        if (!check_result_is(result, RESULT_PASS) || status_of(result) != status_of(first))
            return false;
        const Observation *again = result->outcome->observation;
        recorder->has_output &=
            is_same_output(recorder->test_case, observation->output, again->output);
        FOR_EACH_ENTRY (path, GBytes, bytes, observation->written) {
            GBytes *other = g_hash_table_lookup(again->written, path);
            if (!other || !g_bytes_equal(bytes, other))
                g_hash_table_remove(recorder->files, path);
        }
    }
    return true;
}

static bool may_keep(const Recording *recording, GBytes *bytes) {
    return !recording->is_local || !recording->is_local(bytes, recording->context);
}

static Response *response_of(const Recorder *recorder, Side side, const CheckResult *result,
                             GError **error) {
    const Observation *observation = result->outcome->observation;
    Response *response = response_new();
    response->side = side;
    response->status = status_of(result);
    if (recorder->has_output && may_keep(recorder->recording, observation->output))
        response->output = blobs_put(recorder->checker->bundle->folder, observation->output, error);
    size_t length = strlen(observation->errors);
    g_autoptr(GBytes) errors = g_bytes_new(observation->errors, length);
    if (response->status != 0 && may_keep(recorder->recording, errors))
        response->errors =
            g_utf8_make_valid(observation->errors + length - MIN(length, KEPT_ERRORS), -1);
    g_autoptr(GPtrArray) paths = table_sorted_keys(recorder->files);
    FOR_EACH (char, path, paths) {
        GBytes *bytes = g_hash_table_lookup(observation->written, path);
        if (!bytes || !may_keep(recorder->recording, bytes))
            continue;
        g_autofree char *hash = bytes_sha256(bytes);
        Member file = {path, (int64_t)g_bytes_get_size(bytes), hash};
        g_ptr_array_add(response->files, record_copy(&member_schema, &file));
    }
    return response;
}

/* Returns why the case or guard is of no use, or NULL. A guard is of no use if the fix itself
 * changes its response. */
static char *record_side(Recorder *recorder, BundleCase *bundle_case, Side side, bool is_fix,
                         GError **error) {
    const Bundle *bundle = recorder->checker->bundle;
    g_autoptr(CheckResult) result = observe(recorder, side, RUN_ONCE, error);
    if (!check_result_is(result, RESULT_PASS))
        return result ? check_result_summary(result) : NULL;
    if (!recorder->files && !find_repeatable(recorder, side, result, error))
        return g_strdup("ends in another way each time");
    char *difference = is_fix ? response_difference(result, bundle_case, bundle) : NULL;
    if (!difference)
        g_ptr_array_add(bundle_case->responses, response_of(recorder, side, result, error));
    return difference;
}

static char *record_bundle_case(BundleChecker *checker, const Recording *recording,
                                BundleCase *bundle_case, bool is_guard, GError **error) {
    g_auto(Recorder) recorder = {checker, recording, bundle_case->test_case, false, NULL};
    Side fix = checker->sides[SIDE_ISOLATED] ? SIDE_ISOLATED : SIDE_FIXED;
    g_ptr_array_set_size(bundle_case->responses, 0);
    for (int side = SIDES - 1; side >= 0 && !*error; side--) {
        if (!checker->sides[side])
            continue;
        g_autoptr(CheckResult) failure =
            side == SIDE_BUGGY && !is_guard ? observe_failure(&recorder, error) : NULL;
        g_autofree char *flaw =
            failure ? (check_result_is(failure, RESULT_FAIL) ? NULL : check_result_summary(failure))
            : *error
                ? NULL
                : record_side(&recorder, bundle_case, side, is_guard && side == (int)fix, error);
        if (flaw)
            return g_strdup_printf("on the %s side its case %s", side_names[side], flaw);
        if (failure && recording->saw_failure)
            recording->saw_failure(bundle_case->test_case, failure->outcome->failure,
                                   recording->context);
    }
    return NULL;
}

bool checker_record_responses(BundleChecker *checker, const Recording *recording, GError **error) {
    const Suite *suite = checker->bundle->suite;
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(suite);
    FOR_EACH (BundleCase, bundle_case, bundle_cases) {
        bool is_guard = g_ptr_array_find(suite->guards, bundle_case, NULL);
        budget_report(checker->budget, "running case or guard %u of %u", bundle_case_index + 1,
                      bundle_cases->len);
        g_autofree char *flaw =
            record_bundle_case(checker, recording, bundle_case, is_guard, error);
        if (*error || (flaw && bundle_case_index == 0))
            return FAIL(error, "%s", flaw ? flaw : "");
        if (flaw)
            g_ptr_array_remove(is_guard ? suite->guards : suite->cases, bundle_case);
    }
    return true;
}

static char *quote_line(GBytes *bytes, size_t start) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *line = g_strndup(size ? data + start : "", MIN(size - start, MAX_QUOTE));
    line[strcspn(line, "\r\n")] = '\0';
    return start < size ? g_strdup_printf("\"%s\"", line) : g_strdup("nothing");
}

static char *output_difference(GBytes *wanted, GBytes *found) {
    const char *a = g_bytes_get_data(wanted, NULL);
    const char *b = g_bytes_get_data(found, NULL);
    size_t common = MIN(g_bytes_get_size(wanted), g_bytes_get_size(found));
    size_t start = 0;
    int line = 1;
    for (size_t i = 0; i < common && a[i] == b[i]; i++)
        if (a[i] == '\n') {
            start = i + 1;
            line++;
        }
    g_autofree char *one = quote_line(found, start);
    g_autofree char *other = quote_line(wanted, start);
    return g_strdup_printf("prints %s as line %d, and not %s", one, line, other);
}

static char *difference_from(const CheckResult *result, const Case *test_case,
                             const Response *response, const Bundle *bundle) {
    const Observation *observation = result->outcome->observation;
    /* Which status stands for an error that was a crash is the choice of whoever fixes it. */
    if (status_of(result) && response->status && failure_is_crash(test_case->failure))
        return NULL;
    if (status_of(result) != response->status)
        return g_strdup_printf("exits %d, and not %d", status_of(result), (int)response->status);
    g_autoptr(GBytes) output = bundle_blob(bundle, response->output);
    if (output && !is_same_output(test_case, output, observation->output))
        return output_difference(output, observation->output);
    FOR_EACH (const Member, file, response->files) {
        GBytes *bytes = g_hash_table_lookup(observation->written, file->name);
        g_autofree char *hash = bytes ? bytes_sha256(bytes) : NULL;
        if (g_strcmp0(hash, file->sha256) != 0)
            return g_strdup_printf(bytes ? "writes something else to %s" : "does not write %s",
                                   path_name(file->name));
    }
    return NULL;
}

char *response_difference(const CheckResult *result, const BundleCase *bundle_case,
                          const Bundle *bundle) {
    if (!check_result_is(result, RESULT_PASS))
        return check_result_summary(result);
    /* A test's result decides, and not what it logs. */
    if (case_is_test_run(bundle_case->test_case) && !result->outcome->failure)
        return NULL;
    g_autofree char *first = NULL;
    FOR_EACH (const Response, response, bundle_case->responses) {
        g_autofree char *difference =
            difference_from(result, bundle_case->test_case, response, bundle);
        if (!difference)
            return NULL;
        if (!first)
            first = g_steal_pointer(&difference);
    }
    return g_steal_pointer(&first);
}

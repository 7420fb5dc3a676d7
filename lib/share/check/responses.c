/* How the sides end a case or a guard, which is what a candidate fix is held to. */
#include "share/check/lab_parts.h"

#include "base/paths.h"
#include "store/blobs.h"
#include "util/sha256.h"
#include "util/text.h"

#include <sys/wait.h>

enum {
    KEPT_ERRORS = 2000,
    MAX_QUOTE = 60,
    MAX_TIMED_RUNS = 16,
    TIMED_RUNS_S = 2,
};

static int status_of(const Take *take) {
    return WEXITSTATUS(take->outcome->report->status);
}

/* A test framework prints how long it took. */
static GBytes *without_durations(const Case *run, GBytes *output) {
    static GRegex *duration;
    if (!run->by_test_runner && !(run->ambient && run->ambient->readings))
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

static bool is_same_output(const Case *run, GBytes *a, GBytes *b) {
    g_autoptr(GBytes) one = without_durations(run, a);
    g_autoptr(GBytes) other = without_durations(run, b);
    return g_bytes_equal(one, other);
}

/* What was alike in all runs on the first side. */
typedef struct {
    Lab *lab;
    const Recording *recording;
    const Case *run;
    bool has_output;
    GHashTable *files; /* NULL before the first side */
} Constants;

static void constants_clear(Constants *constants) {
    g_clear_pointer(&constants->files, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Constants, constants_clear)

static Take *observe(const Constants *constants, Side side, Aim aim, GError **error) {
    const Recording *recording = constants->recording;
    Take *take = assembly_run(constants->lab->sides[side], constants->run, aim, error);
    if (take && recording->touched) {
        observation_merge_paths(recording->touched, take->outcome->observation->touched);
        FOR_EACH (const Code, code, take->outcome->code_used)
            set_add(recording->code, code->place ? code->place : code->path);
    }
    return take;
}

/* A few runs can agree by chance on something that the clock picks. */
static int64_t count_runs(const Recording *recording, const ReplayOutcome *first) {
    int64_t affordable = TIMED_RUNS_S * NS_PER_S / MAX(first->report->duration, 1);
    return recording->runs > 1 && first->made_up_time
               ? CLAMP(affordable, recording->runs, MAX_TIMED_RUNS)
               : recording->runs;
}

static bool find_constants(Constants *constants, Side side, const Take *first, GError **error) {
    const Observation *observation = first->outcome->observation;
    constants->has_output = true;
    constants->files = table_new(NULL);
    FOR_EACH_ENTRY (path, void, bytes, observation->written)
        set_add(constants->files, path);
    for (int64_t left = count_runs(constants->recording, first->outcome) - 1; left > 0; left--) {
        g_autoptr(Take) take = observe(constants, side, AIM_ONCE, error);
        if (!take_is(take, RESULT_PASS) || status_of(take) != status_of(first))
            return false;
        const Observation *again = take->outcome->observation;
        constants->has_output &= is_same_output(constants->run, observation->output, again->output);
        FOR_EACH_ENTRY (path, GBytes, bytes, observation->written) {
            GBytes *other = g_hash_table_lookup(again->written, path);
            if (!other || !g_bytes_equal(bytes, other))
                g_hash_table_remove(constants->files, path);
        }
    }
    return true;
}

static bool may_keep(const Recording *recording, GBytes *bytes) {
    return !recording->is_local || !recording->is_local(bytes, recording->context);
}

static Response *response_of(const Constants *constants, Side side, const Take *take,
                             GError **error) {
    const Observation *observation = take->outcome->observation;
    Response *response = response_new();
    response->side = side;
    response->status = status_of(take);
    if (constants->has_output && may_keep(constants->recording, observation->output))
        response->output = blobs_put(constants->lab->bundle->folder, observation->output, error);
    size_t length = strlen(observation->errors);
    g_autoptr(GBytes) errors = g_bytes_new(observation->errors, length);
    if (response->status != 0 && may_keep(constants->recording, errors))
        response->errors =
            g_utf8_make_valid(observation->errors + length - MIN(length, KEPT_ERRORS), -1);
    g_autoptr(GPtrArray) paths = table_sorted_keys(constants->files);
    FOR_EACH (char, path, paths) {
        GBytes *bytes = g_hash_table_lookup(observation->written, path);
        if (!bytes || !may_keep(constants->recording, bytes))
            continue;
        g_autofree char *hash = bytes_sha256(bytes);
        Member file = {path, (int64_t)g_bytes_get_size(bytes), hash};
        g_ptr_array_add(response->files, record_copy(&member_schema, &file));
    }
    return response;
}

/* Why the bundle_case is of no use, or NULL. A guard is of none if the fix itself changes what it
 * does.
 */
static char *record_side(Constants *constants, BundleCase *bundle_case, Side side, bool is_fix,
                         GError **error) {
    const Bundle *bundle = constants->lab->bundle;
    g_autoptr(Take) take = observe(constants, side, AIM_ONCE, error);
    if (!take_is(take, RESULT_PASS))
        return take ? take_describe(take) : NULL;
    if (!constants->files && !find_constants(constants, side, take, error))
        return g_strdup("ends in another way each time");
    char *difference = is_fix ? take_difference(take, bundle_case, bundle) : NULL;
    if (!difference)
        g_ptr_array_add(bundle_case->responses, response_of(constants, side, take, error));
    return difference;
}

static char *record_bundle_case(Lab *lab, const Recording *recording, BundleCase *bundle_case,
                                bool is_guard, GError **error) {
    g_auto(Constants) constants = {lab, recording, bundle_case->test_case, false, NULL};
    Side fix = lab->sides[SIDE_ISOLATED] ? SIDE_ISOLATED : SIDE_FIXED;
    g_ptr_array_set_size(bundle_case->responses, 0);
    for (int side = SIDES - 1; side >= 0 && !*error; side--) {
        if (!lab->sides[side])
            continue;
        g_autoptr(Take) failure =
            side == SIDE_BUGGY && !is_guard ? observe(&constants, side, AIM_FAILURE, error) : NULL;
        g_autofree char *flaw =
            failure ? (take_is(failure, RESULT_FAIL) ? NULL : take_describe(failure))
            : *error
                ? NULL
                : record_side(&constants, bundle_case, side, is_guard && side == (int)fix, error);
        if (flaw)
            return g_strdup_printf("on the %s side its case %s", side_names[side], flaw);
        if (failure && recording->saw_failure)
            recording->saw_failure(bundle_case->test_case, failure->outcome->failure,
                                   recording->context);
    }
    return NULL;
}

bool lab_record_responses(Lab *lab, const Recording *recording, GError **error) {
    const Suite *suite = lab->bundle->suite;
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(suite);
    FOR_EACH (BundleCase, bundle_case, bundle_cases) {
        bool is_guard = g_ptr_array_find(suite->guards, bundle_case, NULL);
        budget_report(lab->budget, "running case or guard %u of %u", bundle_case_index + 1,
                      bundle_cases->len);
        g_autofree char *flaw = record_bundle_case(lab, recording, bundle_case, is_guard, error);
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

static char *difference_from(const Take *take, const Response *response, const Bundle *bundle) {
    const Observation *observation = take->outcome->observation;
    if (status_of(take) != response->status)
        return g_strdup_printf("exits %d, and not %d", status_of(take), (int)response->status);
    g_autoptr(GBytes) output = bundle_blob(bundle, response->output);
    if (output && !is_same_output(take->trial->row->body, output, observation->output))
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

char *take_difference(const Take *take, const BundleCase *bundle_case, const Bundle *bundle) {
    if (!take_is(take, RESULT_PASS))
        return take_describe(take);
    g_autofree char *first = NULL;
    FOR_EACH (const Response, response, bundle_case->responses) {
        g_autofree char *difference = difference_from(take, response, bundle);
        if (!difference)
            return NULL;
        if (!first)
            first = g_steal_pointer(&difference);
    }
    return g_steal_pointer(&first);
}

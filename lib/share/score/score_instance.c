/* Scores one prediction, and keeps its logs under the names that SWE-bench's harness uses.
 *
 * The instance's report.json is removed first and written last, and only for a patch that was
 * judged. So an instance that was interrupted or had an error is scored again by the next run. */
#include "share/score/score_parts.h"

#include "share/foreign_bundle.h"
#include "share/tasks.h"
#include "util/fields.h"
#include "util/sha256.h"
#include "util/shown.h"

#define PATCH_FILE "patch.diff"
#define LOG_FILE "run_instance.log"

static bool take_kept_result(Score *score, const char *path, const char *patch_hash) {
    g_autoptr(json_t) saved = json_load_file(path, 0, NULL);
    const json_t *entry = json_object_get(saved, score->instance->id);
    const json_t *resolved = json_object_get(entry, "resolved");
    if (!json_is_boolean(resolved) ||
        g_strcmp0(field_text(entry, "uid"), score->instance->uid) != 0 ||
        g_strcmp0(field_text(entry, "patch_sha256"), patch_hash) != 0)
        return false;
    score->result = json_is_true(resolved) ? SCORE_RESOLVED : SCORE_UNRESOLVED;
    score->reason = g_strdup(field_text(entry, "reason"));
    score->is_kept = true;
    return true;
}

static Report *try_patch(const Score *score, const ScoreOptions *options, GError **error) {
    if (g_bytes_get_size(score->patch) > BUNDLE_MAX_PATCH)
        return FAIL_WITH(NULL, error, "the patch is larger than %d MB", BUNDLE_MAX_PATCH >> 20);
    Effort silent = {options->effort.cancel_fd, options->effort.time_limit, NULL};
    g_autoptr(ForeignBundle) bundle = foreign_bundle_open(options->home_path, score->instance->file,
                                                          silent, TOOLCHAINS_ALL, error);
    if (bundle && strcmp(bundle->bundle->uid, score->instance->uid) != 0)
        return FAIL_WITH(NULL, error, "%s has changed meanwhile", score->instance->file);
    return bundle ? bundle_try(bundle->checker, (CandidateFix){.patch = score->patch}, error)
                  : NULL;
}

/* As in the harness, a run that does not end is an error, and a build that fails is not. */
static ScoreResult result_of(const Report *report) {
    if (report->result == REPORT_PASS)
        return SCORE_RESOLVED;
    return report->result == REPORT_FAIL || report->result == REPORT_BUILD_FAILED ? SCORE_UNRESOLVED
                                                                                  : SCORE_ERROR;
}

static void G_GNUC_PRINTF(2, 3) add_line(GString *log, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = text_printable_format(format, arguments);
    va_end(arguments);
    g_string_append_printf(log, "%s\n", line);
}

/* `report` is NULL if nothing was judged. */
static bool save_log(const Score *score, const Report *report, const char *folder, GError **error) {
    g_autoptr(GString) log = g_string_new(NULL);
    add_line(log, "%-8s %s", "bundle", score->instance->file);
    if (report) {
        FOR_EACH (const char, path, report->skipped)
            add_line(log, "%-8s %s", "skipped", path);
        FOR_EACH (const ReportLine, line, report->lines)
            add_line(log, "%-8s %s  %s", line->name, line->command, line->outcome);
    }
    add_line(log, "%s%s%s", score_result_names[score->result], score->reason ? ": " : "",
             score->reason ? score->reason : "");
    g_autofree char *path = g_build_filename(folder, LOG_FILE, NULL);
    return file_save_text(path, log->str, 0666, error);
}

/* `sort` is the first word of the names of the report's lines. */
/* The tests have the names that they have in a data set. */
static json_t *status_of_tests(const Report *report, const char *sort) {
    g_autoptr(GPtrArray) passed = strings_new();
    g_autoptr(GPtrArray) failed = strings_new();
    FOR_EACH (const ReportLine, line, report->lines) {
        if (!g_str_has_prefix(line->name, sort))
            continue;
        strings_add_missing(passed, line->passed);
        strings_add_missing(failed, line->failed);
        if (line->passed->len + line->failed->len == 0)
            g_ptr_array_add(line->is_right ? passed : failed,
                            g_strdup_printf("%s: %s", line->name, line->command));
    }
    return json_pack("{soso}", "success", shown_words(passed), "failure", shown_words(failed));
}

static bool save_result(const Score *score, const Report *report, const char *path,
                        const char *patch_hash, GError **error) {
    json_t *entry =
        json_pack("{sbsbsbsbs{soso}}", "patch_is_None", false, "patch_exists", true,
                  "patch_successfully_applied", true, "resolved", score->result == SCORE_RESOLVED,
                  "tests_status", "FAIL_TO_PASS", status_of_tests(report, "case"), "PASS_TO_PASS",
                  status_of_tests(report, "guard"));
    field_set_text(entry, "result", report_result_names[report->result]);
    json_object_set_new(entry, "reason", shown_text(score->reason));
    json_object_set_new(entry, "skipped", shown_words(report->skipped));
    field_set_text(entry, "uid", score->instance->uid);
    field_set_text(entry, "patch_sha256", patch_hash);
    g_autoptr(json_t) saved = json_pack("{so}", score->instance->id, entry);
    return score_save_json(path, saved, error);
}

static Report *judge(Score *score, const ScoreOptions *options, GError **error) {
    g_autoptr(GError) cause = NULL;
    Report *report = try_patch(score, options, &cause);
    error_pass_storage(error, cause);
    score->result = report ? result_of(report) : SCORE_ERROR;
    score->reason = g_strdup(report ? report->reason : cause->message);
    return report;
}

bool score_instance(Score *score, const char *folder, const ScoreOptions *options, GError **error) {
    g_autofree char *result_file = g_build_filename(folder, SCORE_REPORT_FILE, NULL);
    g_autofree char *patch_file = g_build_filename(folder, PATCH_FILE, NULL);
    g_autofree char *hash = score->patch ? bytes_sha256(score->patch) : NULL;
    if (hash && take_kept_result(score, result_file, hash))
        return true;
    if (g_mkdir_with_parents(folder, 0777) < 0)
        return FAIL_ERRNO(error, "cannot make %s", folder);
    unlink(result_file);
    unlink(patch_file);
    if (!score->patch) {
        score->result = SCORE_EMPTY_PATCH;
        return save_log(score, NULL, folder, error);
    }
    g_autoptr(Report) report =
        file_save(patch_file, score->patch, 0666, error) ? judge(score, options, error) : NULL;
    /* A run that was cut short may look like one that has failed. */
    return !*error && !effort_is_cancelled(options->effort) &&
           save_log(score, report, folder, error) &&
           (!report || score->result == SCORE_ERROR ||
            save_result(score, report, result_file, hash, error));
}

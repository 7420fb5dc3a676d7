/* `afid export`: writes a fault as a bundle or as a test that needs no afid, or all as a data set.
 */
#include "command.h"

#include "analysis/tasks.h"
#include "print/export_report.h"
#include "print/output.h"
#include "share/export/data_set.h"
#include "slow_command.h"
#include "util/fields.h"

static char *file;
static char *test_folder;
static gboolean all;
static gboolean is_public;
static gboolean history;
static gboolean anonymize;
static gboolean no_anonymize;

static const GOptionEntry options[] = {
    CLI_TEXT("output", 'o', &file, "Write the bundle there, or with --all the folder", "FILE"),
    CLI_FLAG("all", &all, "Write a data set: each fixed fault's bundle, and instances.jsonl"),
    CLI_FLAG("public", &is_public, "The project is public: name its repository and commits"),
    CLI_HISTORY(&history),
    CLI_ANONYMIZE(&anonymize),
    CLI_FLAG("no-anonymize", &no_anonymize,
             "Keep the case as it is, whatever upload.anonymize says"),
    CLI_TEXT("test", 0, &test_folder, "Write a test that needs no afid, in place of a bundle",
             "DIR"),
    CLI_JSON,
    CLI_TIMEOUT,
    {0},
};

static Exit export_test(const FaultTask *task, GError **error) {
    g_autoptr(GPtrArray) warnings = strings_new();
    if (!task_write_test(task, test_folder, warnings, error))
        return cli_exit_for(*error);
    progress_clear();
    FOR_EACH (const char, warning, warnings)
        text_complain("take care: %s", warning);
    g_autofree char *script = g_build_filename(test_folder, "run.sh", NULL);
    if (cli_wants_json)
        output_json(
            json_pack("{soso}", "script", shown_text(script), "warnings", shown_words(warnings)));
    else
        output_line("%s tests for fault %" PRId64 "%s", script, task->fault->number,
                    task->fault->state == STATE_FIXED && !fault_is_hidden(task->fault)
                        ? ""
                        : ", and fails until that is fixed");
    return EXIT_DONE;
}

static void warn_of(const Fault *fault, const GPtrArray *leaks) {
    FOR_EACH (const Leak, leak, leaks) {
        g_autofree char *where = leak_describe(leak);
        if (all)
            text_complain("take care: in fault %" PRId64 ", %s", fault->number, where);
        else
            text_complain("take care: %s", where);
    }
}

/* Writes the bundle of the task's fault to `path`, and warns of what it holds. */
static ExportResult *write_bundle(FaultTask *task, const char *path, GError **error) {
    g_autoptr(Settings) settings = settings_load(NULL);
    ExportOptions choices = {.has_history = history,
                             .anonymizes = anonymize || (settings->anonymizes && !no_anonymize),
                             .is_public = is_public};
    g_autoptr(ExportResult) bundle = export_with_progress(task, &choices, error);
    if (!bundle || !file_save(path, bundle->bytes, 0666, error))
        return NULL;
    if (is_public && !bundle->has_origin)
        text_complain("fault %" PRId64 " gets no origin, as %s", task->fault->number,
                      choices.anonymizes ? "upload.anonymize is set; add --no-anonymize"
                                         : "git lacks the commit that it was built on");
    warn_of(task->fault, bundle->inventory->secrets);
    warn_of(task->fault, bundle->inventory->mentions);
    warn_of(task->fault, bundle->inventory->remarks);
    return g_steal_pointer(&bundle);
}

static Exit export_bundle(FaultTask *task, GError **error) {
    g_autoptr(ExportResult) bundle = write_bundle(task, file, error);
    if (!bundle)
        return cli_exit_for(*error);
    json_int_t bytes = (json_int_t)g_bytes_get_size(bundle->bytes);
    g_autofree char *size = text_size(bytes);
    if (cli_wants_json) {
        output_json(json_pack("{sssosIso}", "uid", bundle->uid, "file", shown_text(file), "size",
                              bytes, "anonymized", anonymize_report_to_json(bundle->anonymity)));
    } else if (g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        output_line("fault %" PRId64 " is in %s (%s), as %s", task->fault->number, file, size,
                    bundle->uid);
        anonymize_report_print(bundle->anonymity);
    }
    return EXIT_DONE;
}

/* Returns the fault's element of `instances` in the JSON. */
static json_t *add_to_set(FaultTask *task, const char *id, const DataSet *set, GError **error) {
    g_autoptr(ExportResult) bundle =
        fault_task_choose(task, id, error) ? write_bundle(task, set->incoming, error) : NULL;
    g_autoptr(json_t) instance = bundle ? data_set_add(set, error) : NULL;
    if (!instance)
        return NULL;
    const char *name = field_text(instance, "instance_id");
    if (!cli_wants_json) {
        output_line("fault %s is %s", id, name);
        anonymize_report_print(bundle->anonymity);
    }
    return json_pack("{sIsssssb}", "id", (json_int_t)task->fault->number, "instance_id", name,
                     "uid", field_text(instance, "uid"), "public", bundle->has_origin);
}

/* A fault of which no bundle can be made does not stop the others. */
static Exit export_all(GError **error) {
    g_autoptr(FaultTask) task = slow_command_open(error);
    g_autoptr(GPtrArray) ids = task ? export_list_faults(task->faults, error) : NULL;
    g_autoptr(DataSet) set = ids ? data_set_new(task->faults->home.path, file, error) : NULL;
    if (!set)
        return EXIT_TROUBLE;
    g_autoptr(json_t) instances = json_array();
    g_autoptr(json_t) skipped = json_array();
    FOR_EACH (const char, id, ids) {
        g_autoptr(GError) cause = NULL;
        json_t *instance = add_to_set(task, id, set, &cause);
        progress_clear();
        (void)fflush(stdout);
        if (instance) {
            json_array_append_new(instances, instance);
        } else if (progress_was_interrupted() || error_is_storage(cause) || !task->faults->store) {
            error_pass(error, cause);
            return EXIT_TROUBLE;
        } else {
            text_complain("%s", cause->message);
            json_array_append_new(skipped, json_pack("{sIso}", "id",
                                                     (json_int_t)g_ascii_strtoll(id, NULL, 10),
                                                     "reason", shown_text(cause->message)));
        }
    }
    size_t count = json_array_size(instances);
    if (cli_wants_json)
        output_json(json_pack("{sosOsO}", "file", shown_text(set->index), "instances", instances,
                              "skipped", skipped));
    else
        output_line("%s has %zu of %u fixed fault%s", set->index, count, ids->len,
                    text_plural(ids->len));
    return count == ids->len ? EXIT_DONE : EXIT_NO;
}

/* Refuses a bad target before the slow work, and not after it. */
static bool check_target(GError **error) {
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    g_autoptr(GPtrArray) names = test_folder ? folder_names(AT_FDCWD, test_folder) : NULL;
    if (test_folder)
        return names->len == 0 || folder_make_empty(test_folder, error);
    return (g_file_test(folder, G_FILE_TEST_IS_DIR) && !g_file_test(file, G_FILE_TEST_IS_DIR)) ||
           FAIL(error, "cannot write %s: -o takes a file in a folder that exists", file);
}

static Exit run(char **arguments, GError **error) {
    if (!file == !test_folder || (test_folder && (history || anonymize || all || is_public)) ||
        (anonymize && (no_anonymize || is_public)) || (all && arguments[0]))
        return cli_usage_error(error);
    if (all)
        return export_all(error);
    if (!check_target(error))
        return EXIT_TROUBLE;
    g_autoptr(FaultTask) task = slow_command_begin(arguments[0], error);
    return !task         ? EXIT_TROUBLE
           : test_folder ? export_test(task, error)
                         : export_bundle(task, error);
}

const Command export_command = {
    .name = "export",
    .usage = "[ID|--all] -o FILE [--public] [--history] [--[no-]anonymize] | --test DIR",
    .summary = "write a fault as a bundle or a standalone test, or all as a data set",
    .example = "afid export 3 -o fault.tar.zst",
    .options = options,
    .max_arguments = 1,
    .run = run,
};

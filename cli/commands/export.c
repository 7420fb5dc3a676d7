/* `afid export`: writes a fault as a bundle, or as a test that needs no afid. */
#include "command.h"

#include "analysis/tasks.h"
#include "print/export_report.h"
#include "print/output.h"
#include "slow_command.h"

static char *file;
static char *test_folder;
static gboolean history;
static gboolean anonymize;
static gboolean no_anonymize;

static const GOptionEntry options[] = {
    CLI_TEXT("output", 'o', &file, "Write the bundle there", "FILE"),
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

static void warn_of(const GPtrArray *leaks) {
    FOR_EACH (const Leak, leak, leaks) {
        g_autofree char *where = leak_describe(leak);
        text_complain("take care: %s", where);
    }
}

static Exit export_bundle(FaultTask *task, GError **error) {
    g_autoptr(Settings) settings = settings_load(NULL);
    ExportOptions choices = {.has_history = history,
                             .anonymizes = anonymize || (settings->anonymizes && !no_anonymize)};
    g_autoptr(ExportResult) bundle = export_with_progress(task, &choices, error);
    if (!bundle)
        return cli_exit_for(*error);
    if (!file_save(file, bundle->bytes, 0666, error))
        return EXIT_TROUBLE;
    warn_of(bundle->inventory->secrets);
    warn_of(bundle->inventory->mentions);
    warn_of(bundle->inventory->remarks);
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
    if (!file == !test_folder || (test_folder && (history || anonymize)) ||
        (anonymize && no_anonymize))
        return cli_usage_error(error);
    if (!check_target(error))
        return EXIT_TROUBLE;
    g_autoptr(FaultTask) task = slow_command_begin(arguments[0], error);
    return !task         ? EXIT_TROUBLE
           : test_folder ? export_test(task, error)
                         : export_bundle(task, error);
}

const Command export_command = {
    .name = "export",
    .usage = "[ID] -o FILE [--history] [--[no-]anonymize] | --test DIR",
    .summary = "write a fault as a bundle that runs anywhere, or as a standalone test",
    .example = "afid export 3 -o fault.tar.zst",
    .options = options,
    .max_arguments = 1,
    .run = run,
};

#include "sharing.h"

#include "analysis/standalone/standalone.h"
#include "util/files.h"
#include "util/text.h"

#include <fcntl.h>
#include <inttypes.h>

static Exit export_test(const Labour *labour, const char *folder, bool json, GError **error) {
    static const char what[] = "made a plain test";
    g_autoptr(FaultJob) job = NULL;
    Exit result = labour_inquire_steady(labour, what, &job, error);
    g_autoptr(GPtrArray) warnings = strings_new();
    if (result != EXIT_DONE)
        return result;
    if (!standalone_write_test(job, folder, warnings, error)) {
        labour_blame(labour, what, error);
        return EXIT_TROUBLE;
    }
    progress_clear();
    FOR_EACH (const char, warning, warnings)
        text_complain("take care: %s", warning);
    g_autofree char *script = g_build_filename(folder, "run.sh", NULL);
    if (json)
        output_json(
            json_pack("{soso}", "script", shown_text(script), "warnings", shown_words(warnings)));
    else
        output_line("%s tests for fault %" PRId64 "%s", script, labour->fault->number,
                    labour->fault->state == STATE_FIXED ? "" : ", and fails until that is fixed");
    return EXIT_DONE;
}

static void warn_of(const GPtrArray *flaws) {
    FOR_EACH (const Leak, flaw, flaws) {
        g_autofree char *where = flaw_describe(flaw);
        text_complain("take care: %s", where);
    }
}

static Exit export_bundle(Labour *labour, const ExportOptions *order, const char *file, bool json,
                          GError **error) {
    g_autoptr(ExportResult) parcel = NULL;
    Exit result = parcel_make(labour, order, &parcel, error);
    if (result != EXIT_DONE)
        return result;
    if (!file_save(file, parcel->bytes, 0666, error))
        return EXIT_TROUBLE;
    warn_of(parcel->inventory->secrets);
    warn_of(parcel->inventory->mentions);
    warn_of(parcel->inventory->remarks);
    json_int_t bytes = (json_int_t)g_bytes_get_size(parcel->bytes);
    g_autofree char *size = text_size(bytes);
    if (json) {
        output_json(json_pack("{sssosIso}", "uid", parcel->uid, "file", shown_text(file), "size",
                              bytes, "anonymized", anonymity_to_json(parcel->anonymity)));
    } else if (g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        output_line("fault %" PRId64 " is in %s (%s), as %s", labour->fault->number, file, size,
                    parcel->uid);
        anonymity_print(parcel->anonymity);
    }
    return EXIT_DONE;
}

/* Before any long work. */
static bool check_target(const char *file, const char *test, GError **error) {
    g_autofree char *folder = file ? g_path_get_dirname(file) : NULL;
    g_autoptr(GPtrArray) names = test ? folder_names(AT_FDCWD, test) : NULL;
    if (test)
        return names->len == 0 || folder_make_empty(test, error);
    return (g_file_test(folder, G_FILE_TEST_IS_DIR) && !g_file_test(file, G_FILE_TEST_IS_DIR)) ||
           FAIL(error, "cannot write %s: -o takes a file in a folder that exists", file);
}

static Exit run(char **arguments, GError **error) {
    g_autofree char *file = NULL;
    g_autofree char *test = NULL;
    gboolean history = FALSE;
    gboolean anonymize = FALSE;
    gboolean plain = FALSE;
    gboolean json = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {
        CLI_TEXT("output", 'o', &file, "Write the bundle there", "FILE"),
        CLI_FLAG("history", &history, "Add each revision from the first failure to the fix"),
        SHARING_ANONYMIZE(&anonymize),
        CLI_FLAG("no-anonymize", &plain, "Keep the case as it is, whatever upload.anonymize says"),
        CLI_TEXT("test", 0, &test, "Write a test that needs no afid, in place of a bundle", "DIR"),
        CLI_JSON(&json),
        LABOUR_TIMEOUT(&timeout),
        {0}};
    g_auto(Labour) labour = {0};
    if (!cli_parse(&export_command, arguments, options, 1, error) || !file == !test ||
        (test && (history || anonymize)) || (anonymize && plain))
        return cli_misuse(&export_command, error);
    if (!check_target(file, test, error) || !labour_begin(&labour, arguments[1], timeout, error))
        return EXIT_TROUBLE;
    g_autoptr(Settings) settings = settings_load(NULL);
    ExportOptions order = {.has_history = history,
                           .anonymizes = anonymize || (settings->anonymizes && !plain)};
    return test ? export_test(&labour, test, json, error)
                : export_bundle(&labour, &order, file, json, error);
}

const Command export_command = {"export",
                                "[ID] -o FILE [--history] [--[no-]anonymize] | --test DIR",
                                "write a fault as a bundle that runs anywhere, or as a plain test",
                                "afid export 3 -o fault.tar.zst", run};

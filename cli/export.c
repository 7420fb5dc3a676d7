#include "sharing.h"

#include "files.h"
#include "text.h"

#include <inttypes.h>

static Exit run(char **arguments, GError **error) {
    g_autofree char *file = NULL;
    gboolean history = FALSE;
    gboolean json = FALSE;
    double timeout = PROVE_BUDGET_S;
    const GOptionEntry options[] = {
        CLI_TEXT("output", 'o', &file, "Write the bundle there", "FILE"),
        CLI_FLAG("history", &history, "Add each revision from the first failure to the fix"),
        CLI_JSON(&json),
        LABOUR_TIMEOUT(&timeout),
        {0}};
    g_auto(Labour) labour = {0};
    if (!cli_parse(&export_command, arguments, options, 1, error) || !file)
        return cli_misuse(&export_command, error);
    g_autofree char *folder = g_path_get_dirname(file);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || g_file_test(file, G_FILE_TEST_IS_DIR))
        error_set(error, AFID_ERROR_FAILED, 0,
                  "cannot write %s: -o takes a file in a folder that exists", file);
    if (*error || !labour_begin(&labour, arguments[1], timeout, error))
        return EXIT_TROUBLE;
    g_autoptr(Parcel) parcel = NULL;
    Exit result = parcel_make(&labour, &(Order){.has_history = history}, &parcel, error);
    if (result != EXIT_DONE)
        return result;
    if (!file_save(file, parcel->bytes, 0666, error))
        return EXIT_TROUBLE;
    FOR_EACH (const Flaw, secret, parcel->inventory->secrets) {
        g_autofree char *where = flaw_describe(secret);
        text_complain("take care: %s", where);
    }
    json_int_t bytes = (json_int_t)g_bytes_get_size(parcel->bytes);
    g_autofree char *size = text_size(bytes);
    if (json)
        output_json(
            json_pack("{sssosI}", "uid", parcel->uid, "file", shown_text(file), "size", bytes));
    else if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
        output_line("fault %" PRId64 " is in %s (%s), as %s", labour.fault->number, file, size,
                    parcel->uid);
    return EXIT_DONE;
}

const Command export_command = {"export", "[ID] -o FILE [--history]",
                                "write a fixed fault as a bundle that runs anywhere",
                                "afid export 3 -o fault.tar.zst", run};

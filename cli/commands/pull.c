/* `afid pull`: downloads one bundle from the server, or all that match a query. */
#include "command.h"

#include "print/output.h"
#include "print/progress.h"
#include "server.h"
#include "util/fields.h"

static char *target;
static SearchQuery query;

static const GOptionEntry options[] = {
    CLI_TEXT("output", 'o', &target, "The file, or with --query the folder", "PATH"),
    CLI_TEXT("query", 0, &query.text, "All that `afid search TEXT` finds; \"\" for all", "TEXT"),
    CLI_QUERY_OPTIONS(query),
    {0},
};

static char *file_in(const char *folder, const char *uid) {
    g_autofree char *name = g_strconcat(uid, BUNDLE_EXTENSION, NULL);
    return g_build_filename(folder, name, NULL);
}

/* A bundle that is damaged or has been withdrawn does not stop the others. */
static Exit pull_all(Remote *remote, const char *home_path, const char *folder, GError **error) {
    g_autoptr(json_t) faults = remote_search(remote, &query, error);
    if (!faults ||
        !(g_mkdir_with_parents(folder, 0777) == 0 || FAIL_ERRNO(error, "cannot make %s", folder)))
        return EXIT_TROUBLE;
    int64_t failures = 0;
    FOR_EACH_JSON(fault, faults) {
        const char *uid = field_text(fault, "uid");
        g_autofree char *file = file_in(folder, uid);
        g_autofree char *step =
            g_strdup_printf("%zu of %zu", fault_index + 1, json_array_size(faults));
        progress_show(step);
        if (progress_was_interrupted())
            return EXIT_TROUBLE;
        if (transfer_pull(remote, home_path, uid, file, error))
            continue;
        if (!error_blames_data(*error) && remote->status != 404)
            return EXIT_TROUBLE;
        progress_clear();
        text_complain("%s", (*error)->message);
        g_clear_error(error);
        failures++;
    }
    progress_clear();
    int64_t count = (int64_t)json_array_size(faults) - failures;
    output_line("%" G_GINT64_FORMAT " bundle%s in %s", count, text_plural(count), folder);
    return failures ? EXIT_TROUBLE : EXIT_DONE;
}

static Exit run(char **arguments, GError **error) {
    const char *name = arguments[0];
    if (!target || !name == !(query.text || query.project || query.kind || query.language))
        return cli_usage_error(error);
    g_auto(AfidHome) home = {0};
    g_autoptr(Remote) remote = server_connect(error);
    if (!remote || !afid_home_open(&home, error))
        return EXIT_TROUBLE;
    if (!name)
        return pull_all(remote, home.path, target, error);
    g_autofree char *uid = remote_full_uid(remote, name, error);
    if (!uid)
        return EXIT_TROUBLE;
    g_autofree char *file =
        g_file_test(target, G_FILE_TEST_IS_DIR) ? file_in(target, uid) : g_strdup(target);
    return transfer_pull(remote, home.path, uid, file, error) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command pull_command = {
    .name = "pull",
    .usage = "UID|INSTANCE -o FILE | --query TEXT -o DIR",
    .summary = "download bundles from the server",
    .example = "afid pull --query SIGSEGV -o faults",
    .options = options,
    .max_arguments = 1,
    .run = run,
};

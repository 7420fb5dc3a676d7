/* `afid gc`: has the daemon free disk space, once AFID_HOME is known to be undamaged. */
#include "command.h"

#include "faults/faults.h"
#include "faults/maintenance.h"
#include "print/output.h"
#include "share/check/caches.h"

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    g_auto(AfidHome) home = {0};
    int64_t before = 0;
    int64_t after = 0;
    if (!afid_home_open(&home, error) ||
        !maintenance_gc(&home, bundle_caches, &before, &after, error))
        return EXIT_TROUBLE;
    g_autofree char *was = text_size(before);
    g_autofree char *is = text_size(after);
    /* These may only have been moved, or be on a disk that is not mounted, so the user decides. */
    g_autoptr(GPtrArray) gone = faults_missing_projects(&home, error);
    if (*error)
        return EXIT_TROUBLE;
    if (cli_wants_json) {
        output_json(json_pack("{sIsIso}", "disk_bytes_before", (json_int_t)before, "disk_bytes",
                              (json_int_t)after, "gone_projects", shown_words(gone)));
        return EXIT_DONE;
    }
    output_line("%s takes %s, and took %s", home.path, is, was);
    FOR_EACH (const char, root, gone)
        output_line("%s is gone; `afid forget --project DIR` erases what afid has of it", root);
    return EXIT_DONE;
}

const Command gc_command = {
    .name = "gc",
    .usage = "",
    .summary = "pack the histories, and drop what can be rebuilt or has expired",
    .example = "afid gc",
    .options = cli_json_options,
    .run = run,
};

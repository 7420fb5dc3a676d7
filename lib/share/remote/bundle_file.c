/* Prepares a bundle file for `afid push`: it is listed and searched for keys, like a bundle that is
 * made on the spot. */
#include "share/export/export_parts.h"
#include "share/remote/transfer.h"

/* The file may come from anywhere, so its draft is empty: no project or case of this machine tells
 * of further secrets. */
static Inventory *inventory_of(const Bundle *bundle, const ExportOptions *options, GError **error) {
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GHashTable) empty = table_new(NULL);
    g_autoptr(Settings) settings = settings_load(NULL);
    Project project = {.root = bundle->path};
    RunContext context = {.settings = settings};
    RebuildPlan plan = {.project = &project, .context = &context, .cases = none};
    Draft draft = {.plan = &plan, .touched = empty, .sources = empty};
    const BundleCase *first = bundle->suite->cases->pdata[0];
    g_autoptr(Scrubber) scrubber =
        scrubber_new(first->test_case, bundle->manifest->folder, none, LENGTH_ANY);
    return inventory_of_bundle(&draft, bundle, scrubber, options, error);
}

ExportResult *transfer_read_file(const char *home_path, const char *file,
                                 const ExportOptions *options, char **summary, GError **error) {
    g_autoptr(TempBundle) bundle = temp_bundle_open(home_path, file, error);
    if (!bundle)
        return NULL;
    if (options->anonymizes && !bundle->manifest->anonymized)
        return FAIL_WITH(NULL, error,
                         "%s is not anonymized, as --anonymize or upload.anonymize asks; make it "
                         "with `afid export --anonymize`",
                         file);
    Stamp stamp;
    g_auto(Fd) fd = file_open_regular(AT_FDCWD, file, &stamp);
    g_autoptr(GBytes) bytes = file_map(fd);
    if (!bytes)
        return FAIL_WITH(NULL, error, "cannot send %s: it is no plain file", file);
    Inventory *inventory = inventory_of(bundle, options, error);
    if (!inventory)
        return NULL;
    *summary = g_strdup(bundle->manifest->summary);
    ExportResult result = {
        .uid = g_strdup(bundle->uid), .bytes = g_steal_pointer(&bytes), .inventory = inventory};
    return g_memdup2(&result, sizeof result);
}

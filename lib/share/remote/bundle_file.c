/* Prepares a bundle file for `afid push`: it is listed and searched for keys, like a bundle that is
 * made on the spot. */
#include "share/remote/transfer.h"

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
    Inventory *inventory = inventory_of_finished(bundle, options, error);
    if (!inventory)
        return NULL;
    *summary = g_strdup(bundle->manifest->summary);
    ExportResult result = {
        .uid = g_strdup(bundle->uid), .bytes = g_steal_pointer(&bytes), .inventory = inventory};
    return g_memdup2(&result, sizeof result);
}

/* Prepares bundles that exist already for leaving: a file, or that of a mined fault. */
#include "share/export/export_parts.h"

#include "share/export/origin.h"
#include "store/blobs.h"

/* The bundle may come from anywhere, so its draft is empty: no project or case of this machine
 * tells of further secrets. */
Inventory *inventory_of_finished(const Bundle *bundle, const ExportOptions *options,
                                 GError **error) {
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

static Origin *origin_of_mined(const Faults *faults, const Fault *fault, GError **error) {
    g_autoptr(GBytes) patch = blobs_read(faults->home.fd, fault->mined->test_patch, error);
    Origin *origin =
        origin_of_commits(faults->project->root, fault->mined->parent, fault->fixed_commit->id);
    origin->test_patch = patch && g_bytes_get_size(patch) > 0 ? bytes_as_string(patch) : NULL;
    return origin;
}

ExportResult *export_mined(const Faults *faults, const Fault *fault, const ExportOptions *options,
                           GError **error) {
    if (options->anonymizes || options->has_history) {
        error_set(error, AFID_ERROR_NO_RESULT, 0, "fault %" PRId64 " was mined, and so %s",
                  fault->number,
                  options->anonymizes ? "cannot be anonymized" : "has no history of builds");
        return NULL;
    }
    g_autoptr(Settings) settings = settings_load(faults->project->root);
    g_autoptr(Origin) origin =
        options->is_public || settings->is_public ? origin_of_mined(faults, fault, error) : NULL;
    g_autofree char *file = blobs_path(faults->home.path, fault->mined->bundle);
    g_autoptr(TempBundle) bundle = *error ? NULL : temp_bundle_open(faults->home.path, file, error);
    g_autoptr(GBytes) bytes = bundle ? bundle_with_origin(bundle, origin, error) : NULL;
    Inventory *inventory = bytes ? inventory_of_finished(bundle, options, error) : NULL;
    if (!inventory)
        return NULL;
    ExportResult result = {.uid = g_strdup(bundle->uid),
                           .bytes = g_steal_pointer(&bytes),
                           .inventory = inventory,
                           .has_origin = origin != NULL};
    return g_memdup2(&result, sizeof result);
}

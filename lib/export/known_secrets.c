/* Gathers the values that the last check of a bundle looks for, whatever their shape. */
#include "export_parts.h"

#include "files.h"
#include "paths.h"

#include <fcntl.h>

static void learn_environment(Mask *mask) {
    g_auto(GStrv) variables = g_get_environ();
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (char **entry = variables; *entry; entry++)
        g_ptr_array_add(entries, *entry);
    mask_learn_variables(mask, entries);
}

static void learn_secret_files(Mask *mask, const char *root) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, root);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(root, name, NULL);
        Stamp stamp;
        g_auto(Fd) fd = path_is_secret(name) ? file_open_regular(AT_FDCWD, path, &stamp) : -1;
        if (fd >= 0)
            mask_learn_file(mask, fd, MASK_INPUT);
    }
}

Mask *known_secrets_find(const Draft *draft, const Order *order) {
    const char *root = draft->dossier->project->root;
    Mask *mask = mask_new();
    FOR_EACH (const CaseRow, row, draft->dossier->cases)
        mask_learn_fingerprints(mask, row->body->fingerprints);
    learn_environment(mask);
    learn_secret_files(mask, root);
    if (order->token)
        mask_learn_value(mask, order->token);
    mask_spare_path(mask, path_name(root));
    FOR_EACH_ENTRY (path, void, value, draft->sources)
        mask_spare_path(mask, path);
    return mask;
}

/* Gathers the values that the last check of a bundle looks for, whatever their shape. */
#include "share/export/export_parts.h"

#include "base/paths.h"
#include "project/workspace.h"
#include "util/files.h"

#include <fcntl.h>

static void learn_environment(Mask *mask) {
    g_auto(GStrv) variables = g_get_environ();
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (char **entry = variables; *entry; entry++)
        g_ptr_array_add(entries, *entry);
    mask_learn_variables(mask, entries);
}

static void learn_secret_files(Mask *mask, const Settings *settings) {
    FOR_EACH (const char, path, settings->secret_targets) {
        Stamp stamp;
        g_auto(Fd) fd = file_open_regular(AT_FDCWD, path, &stamp);
        if (fd >= 0)
            mask_learn_file(mask, fd, MASK_INPUT);
    }
}

void known_secrets_settle_doubts(const Draft *draft, Mask *mask) {
    mask_spare_path(mask, path_name(draft->plan->project->root));
    bool has_doubts = mask_has_doubts(mask);
    FOR_EACH_ENTRY (path, void, value, draft->sources) {
        const TreeFile *file =
            has_doubts && (workspace_is_source(path) || language_of_script(path) != LANGUAGE_NONE)
                ? g_hash_table_lookup(draft->checker->trees[SIDE_BUGGY], path)
                : NULL;
        g_autoptr(GBytes) code =
            file ? history_blob(draft->checker->context.history, file->blob, NULL) : NULL;
        mask_spare_path(mask, path);
        mask_settle_by_code(mask, code);
    }
    FOR_EACH_ENTRY (path, void, need, draft->touched)
        if (has_doubts && g_file_test(path, G_FILE_TEST_EXISTS))
            mask_settle_by_path(mask, path, checker_first_case(draft->checker)->cwd);
}

Mask *known_secrets_find(const Draft *draft, const ExportOptions *order) {
    Mask *mask = mask_new();
    FOR_EACH (const CaseRow, row, draft->plan->cases)
        mask_learn_fingerprints(mask, row->body->fingerprints);
    learn_environment(mask);
    learn_secret_files(mask, draft->plan->context->settings);
    if (order->token)
        mask_learn_value(mask, order->token);
    known_secrets_settle_doubts(draft, mask);
    return mask;
}

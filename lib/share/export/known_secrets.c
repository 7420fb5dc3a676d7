/* Gathers the credentials that the leak check looks for by their value: those of the cases, of this
 * process's variables, and of the secret files in the project's root. */
#include "share/export/export_parts.h"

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

void known_secrets_exempt_code(const Draft *draft, Mask *mask) {
    mask_spare_path(mask, path_name(draft_root(draft)));
    bool has_doubts = mask_has_doubts(mask);
    FOR_EACH_ENTRY (path, void, value, draft->sources) {
        bool is_code = language_is_compiled_source(path) || path_is_script(path);
        g_autoptr(GBytes) code =
            has_doubts && is_code ? draft_source(draft, SIDE_BUGGY, path) : NULL;
        mask_spare_path(mask, path);
        mask_settle_by_code(mask, code);
    }
    FOR_EACH_ENTRY (path, void, need, draft->touched)
        if (has_doubts && g_file_test(path, G_FILE_TEST_EXISTS))
            mask_settle_by_path(mask, path, checker_first_case(draft->checker)->cwd);
}

Mask *known_secrets_find(const Draft *draft, const ExportOptions *options) {
    Mask *mask = mask_new();
    FOR_EACH (const CaseRow, row, draft->plan->cases)
        mask_learn_fingerprints(mask, row->body->fingerprints);
    learn_environment(mask);
    learn_secret_files(mask, draft->plan->context->settings);
    if (options->token)
        mask_learn_value(mask, options->token);
    known_secrets_exempt_code(draft, mask);
    return mask;
}

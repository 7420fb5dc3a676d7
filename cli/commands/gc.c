#include "cli.h"

#include "faults/control/control.h"
#include "project/quota.h"
#include "share/check/caches.h"
#include "util/text.h"

/* They may only have been moved, or be on a disk that is not mounted, so the user has to say. */
static GPtrArray *find_gone_projects(const Context *context) {
    GPtrArray *roots = strings_new();
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Store) store = store_open(context->home_path, STORE_READ, &trouble);
    g_autoptr(GPtrArray) projects =
        store ? store_projects(store, store_pending(store)) : g_ptr_array_new();
    FOR_EACH (const Project, project, projects)
        if (!g_file_test(project->root, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(roots, g_strdup(project->root));
    return roots;
}

/* What would be deleted may be just what a repair needs. */
static bool is_sound(const Context *context, GError **error) {
    /* What a running daemon has just removed can look like damage, but not twice. */
    for (int looks = 0; looks < 2; looks++) {
        g_autoptr(GPtrArray) damages =
            fsck_run(context->home, context->home_path, STORE_READ, bundle_caches, error);
        if (!damages || damages->len == 0)
            return damages &&
                   (!damage_is_unexplained(context->home) || FAIL(error, DAMAGE_BARS_GC));
    }
    damage_note(context->home, DAMAGE_REMAINS, "`afid gc` has found damage");
    return FAIL(error, DAMAGE_BARS_GC);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&gc_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_HOME, error) || !is_sound(&context, error))
        return EXIT_TROUBLE;
    json_int_t before = quota_measure(context.home);
    if (ask_daemon(&context, CONTROL_GC "\n", 0, error) != EXIT_DONE)
        return EXIT_TROUBLE;
    json_int_t after = quota_measure(context.home);
    g_autofree char *was = text_size(before);
    g_autofree char *is = text_size(after);
    g_autoptr(GPtrArray) gone = find_gone_projects(&context);
    if (json) {
        output_json(json_pack("{sIsIso}", "disk_bytes_before", before, "disk_bytes", after,
                              "gone_projects", shown_words(gone)));
        return EXIT_DONE;
    }
    output_line("%s takes %s, and took %s", context.home_path, is, was);
    FOR_EACH (const char, root, gone)
        output_line("%s is gone; `afid forget --project DIR` erases what afid has of it", root);
    return EXIT_DONE;
}

const Command gc_command = {
    "gc", "", "pack the histories, and drop what can be rebuilt or has expired", "afid gc", run};

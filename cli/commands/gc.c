/* `afid gc`: has the daemon free disk space, once AFID_HOME is known to be undamaged. */
#include "command.h"

#include "faults/control/control.h"
#include "faults/faults.h"
#include "print/output.h"
#include "project/quota.h"
#include "share/check/caches.h"
#include "util/text.h"

static gboolean json;

static const GOptionEntry options[] = {
    CLI_JSON(&json),
    {0},
};

/* Nothing is deleted from a damaged AFID_HOME, since a repair may need it. */
static bool is_sound(const AfidHome *home, GError **error) {
    /* A file that the running daemon has just removed looks like damage, but only once. */
    for (int looks = 0; looks < 2; looks++) {
        g_autoptr(GPtrArray) damages =
            fsck_run(home->fd, home->path, STORE_READ, bundle_caches, error);
        if (!damages || damages->len == 0)
            return damages && (!damage_is_unexplained(home->fd) || FAIL(error, DAMAGE_BARS_GC));
    }
    damage_note(home->fd, DAMAGE_REMAINS, "`afid gc` has found damage");
    return FAIL(error, DAMAGE_BARS_GC);
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    g_auto(AfidHome) home = {0};
    if (!afid_home_open(&home, error) || !is_sound(&home, error))
        return EXIT_TROUBLE;
    json_int_t before = quota_measure(home.fd);
    if (!afid_home_ask(CONTROL_GC, 0, error))
        return EXIT_TROUBLE;
    json_int_t after = quota_measure(home.fd);
    g_autofree char *was = text_size(before);
    g_autofree char *is = text_size(after);
    /* These may only have been moved, or be on a disk that is not mounted, so the user decides. */
    g_autoptr(GPtrArray) gone = faults_missing_projects(&home, error);
    if (*error)
        return EXIT_TROUBLE;
    if (json) {
        output_json(json_pack("{sIsIso}", "disk_bytes_before", before, "disk_bytes", after,
                              "gone_projects", shown_words(gone)));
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
    .options = options,
    .run = run,
};

#include "cli.h"

#include "faults/control/control.h"
#include "share/check/caches.h"

#include <errno.h>
#include <unistd.h>

enum {
    LOCK_ATTEMPTS = 10
};

/* Only the daemon may write, so this process takes its place for a moment. */
static GPtrArray *repair(const Context *context, GError **error) {
    int lock = -1;
    for (int attempt = 0; lock < 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (!control_stop_daemon(context->home_path, error))
            return NULL;
        lock = control_lock(context->home);
    }
    if (lock < 0) {
        error_set(error, AFID_ERROR_FAILED, errno,
                  "there is damage, but no repair can begin, as %s cannot be locked",
                  context->home_path);
        return NULL;
    }
    umask(077);
    mkdirat(context->home, HOME_SCRATCH, 0700);
    GPtrArray *damages =
        fsck_run(context->home, context->home_path, STORE_WRITE, bundle_caches, error);
    close(lock);
    control_start_daemon(context->home, context->home_path, NULL);
    return damages;
}

static void print_damages(const Context *context, const GPtrArray *damages) {
    static const Style styles[] = {[DAMAGE_REMAINS] = STYLE_BAD,
                                   [DAMAGE_REPAIRED] = STYLE_GOOD,
                                   [DAMAGE_WRITTEN_OFF] = STYLE_DOUBTFUL};
    bool remains = false;
    FOR_EACH (const Damage, damage, damages) {
        output_styled(styles[damage->outcome], "%-8s  %s", damage_outcome_names[damage->outcome],
                      damage->what);
        remains |= damage->outcome == DAMAGE_REMAINS;
    }
    if (damages->len == 0)
        output_line("%s is clean", context->home_path);
    else if (remains)
        output_line(
            "Remove the cause and run this again, restore %s from a backup, or move it away "
            "to start afresh.",
            context->home_path);
}

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Context) context = {0};
    if (!cli_parse(&fsck_command, arguments, options, 0, error) ||
        !context_open(&context, OPEN_HOME, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) damages =
        fsck_run(context.home, context.home_path, STORE_READ, bundle_caches, error);
    /* What a running daemon has just removed may have looked like damage, and does not now. */
    if (damages && (damages->len > 0 || damage_is_unexplained(context.home))) {
        g_ptr_array_unref(damages);
        damages = repair(&context, error);
    }
    if (!damages)
        return EXIT_TROUBLE;
    g_autoptr(json_t) found = json_array();
    FOR_EACH (const Damage, damage, damages)
        json_array_append_new(found, json_pack("{soss}", "what", shown_text(damage->what),
                                               "outcome", damage_outcome_names[damage->outcome]));
    if (json)
        output_json(json_pack("{sbsO}", "clean", damages->len == 0, "damage", found));
    else
        print_damages(&context, damages);
    return damages->len > 0 ? EXIT_NO : EXIT_DONE;
}

const Command fsck_command = {"fsck", "", "check all that is stored, and repair what can be",
                              "afid fsck", run};

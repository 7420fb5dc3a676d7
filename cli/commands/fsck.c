/* `afid fsck`: checks all that is stored in AFID_HOME, and repairs what it can. */
#include "command.h"

#include "faults/afid_home.h"
#include "faults/control/control.h"
#include "monitor/home/home.h"
#include "print/output.h"
#include "share/check/caches.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean json;

static const GOptionEntry options[] = {
    CLI_JSON(&json),
    {0},
};

enum {
    LOCK_ATTEMPTS = 10
};

/* Only the holder of the daemon's lock may write, so this stops the daemon and takes the lock. */
static GPtrArray *repair(const AfidHome *home, GError **error) {
    int lock = -1;
    for (int attempt = 0; lock < 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (!control_stop_daemon(home->path, error))
            return NULL;
        lock = control_lock(home->fd);
    }
    if (lock < 0) {
        error_set(error, AFID_ERROR_FAILED, errno,
                  "there is damage, but no repair can begin, as %s cannot be locked", home->path);
        return NULL;
    }
    umask(077);
    mkdirat(home->fd, HOME_SCRATCH, 0700);
    GPtrArray *damages = fsck_run(home->fd, home->path, STORE_WRITE, bundle_caches, error);
    close(lock);
    control_start_daemon(home->fd, home->path, NULL);
    return damages;
}

static void print_damages(const AfidHome *home, const GPtrArray *damages) {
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
        output_line("%s is clean", home->path);
    else if (remains)
        output_line(
            "Remove the cause and run this again, restore %s from a backup, or move it away "
            "to start afresh.",
            home->path);
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    g_auto(AfidHome) home = {0};
    if (!afid_home_open(&home, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) damages = fsck_run(home.fd, home.path, STORE_READ, bundle_caches, error);
    /* The repair checks again with the daemon stopped, so a file that the daemon had just removed
     * is not reported as damage. */
    if (damages && (damages->len > 0 || damage_is_unexplained(home.fd))) {
        g_ptr_array_unref(damages);
        damages = repair(&home, error);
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
        print_damages(&home, damages);
    return damages->len > 0 ? EXIT_NO : EXIT_DONE;
}

const Command fsck_command = {
    .name = "fsck",
    .usage = "",
    .summary = "check all that is stored, and repair what can be",
    .example = "afid fsck",
    .options = options,
    .run = run,
};

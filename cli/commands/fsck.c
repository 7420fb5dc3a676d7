/* `afid fsck`: checks all that is stored in AFID_HOME, and repairs what it can. */
#include "command.h"

#include "faults/maintenance.h"
#include "print/output.h"
#include "share/check/caches.h"

static void print_damages(const AfidHome *home, const GPtrArray *damages) {
    static const Style styles[] = {[DAMAGE_REMAINS] = STYLE_BAD,
                                   [DAMAGE_REPAIRED] = STYLE_GOOD,
                                   [DAMAGE_WRITTEN_OFF] = STYLE_WARNING};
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
    g_autoptr(GPtrArray) damages = maintenance_fsck(&home, bundle_caches, error);
    if (!damages)
        return EXIT_TROUBLE;
    g_autoptr(json_t) found = json_array();
    FOR_EACH (const Damage, damage, damages)
        json_array_append_new(found, json_pack("{soss}", "what", shown_text(damage->what),
                                               "outcome", damage_outcome_names[damage->outcome]));
    if (cli_wants_json)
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
    .options = cli_json_options,
    .run = run,
};

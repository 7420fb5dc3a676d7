/* The damage log, with one Damage as JSON on each line. Its mere existence stops the daemon from
 * deleting anything, so that works even if the log is damaged itself. */
#include "store/fsck/damage.h"

#include "monitor/home/notices.h"
#include "util/sync.h"

#define LOG_FILE "damage.log"
#define NOTICE "some of afid's stored data is damaged; run `afid fsck`"

enum {
    MAX_LOG_SIZE = 1 << 20
};

const char *const damage_outcome_names[] = {"remains", "repaired", "lost", NULL};

DEFINE_RECORD(Damage, damage, FIELD(Damage, what, NAME),
              FIELD_OF_AS(Damage, outcome, "aftermath", CHOICE, damage_outcome_names));

void damage_note(int home, DamageOutcome outcome, const char *what) {
    g_autofree char *text = record_to_text(&damage_schema, &(Damage){(char *)what, outcome});
    g_autofree char *line = g_strconcat("\n", text, "\n", NULL);
    Stamp stamp;
    g_autoptr(GBytes) log = file_read_steady(home, LOG_FILE, &stamp);
    if (stamp.size > MAX_LOG_SIZE || bytes_contain(log, line))
        return;
    g_auto(Fd) fd = openat(home, LOG_FILE, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file_write_all(fd, line, strlen(line)) && fsync(fd) == 0)
        sync_path(home, ".");
    notices_post(home, NOTICES_NO_FAULT, "/", NOTICE, NOTICE);
}

bool damage_is_unexplained(int home) {
    return faccessat(home, LOG_FILE, F_OK, 0) == 0;
}

/* DAMAGE_REMAINS is left out, because fsck has just looked for such damage again. */
void damage_take_log(int home, GPtrArray *damages) {
    g_autoptr(GBytes) log = file_read_steady(home, LOG_FILE, &(Stamp){0});
    g_autofree char *text = bytes_as_string(log);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    bool has_note = false;
    for (char **line = lines; *line; line++) {
        g_autoptr(Damage) damage = **line ? record_from_text(&damage_schema, *line, NULL) : NULL;
        has_note |= damage != NULL;
        if (damage && damage->outcome != DAMAGE_REMAINS)
            g_ptr_array_add(damages, g_steal_pointer(&damage));
    }
    Damage unknown = {LOG_FILE ", which told of earlier damage, is damaged", DAMAGE_WRITTEN_OFF};
    if (log && !has_note)
        g_ptr_array_add(damages, record_copy(&damage_schema, &unknown));
    unlinkat(home, LOG_FILE, 0);
    notices_withdraw(home, NOTICES_NO_FAULT);
}

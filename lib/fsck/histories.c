/* A lost file of a revision may still be in the project, or in the developer's repository. */
#include "fsck_parts.h"

#include "files.h"
#include "history.h"
#include "vcs.h"

#include <fcntl.h>

static GBytes *rescue(void *root, const char *path, const char *blob, int attempt) {
    g_autofree char *live = g_build_filename(root, path, NULL);
    if (attempt == 0)
        return file_read_steady(AT_FDCWD, live, &(Stamp){0});
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)blob);
    g_autoptr(GPtrArray) blobs = vcs_blobs(root, ids);
    return blobs ? g_bytes_ref(blobs->pdata[0]) : NULL;
}

void audit_history(const Audit *audit, const Project *project) {
    g_autoptr(GPtrArray) builds = store_builds(audit->store, project->id);
    g_autoptr(History) history = history_open(audit->home_path, project->id,
                                              audit->repairs ? HISTORY_WRITE : HISTORY_READ, NULL);
    g_autoptr(GHashTable) sound = table_new(NULL);
    g_autoptr(GHashTable) told = table_new(NULL);
    FOR_EACH (BuildRow, build, builds) {
        HistoryHealth health = build->lost ? HISTORY_SOUND
                               : history
                                   ? history_examine(history, build->revision, sound,
                                                     audit->repairs ? rescue : NULL, project->root)
                                   : HISTORY_DAMAGED;
        if (health != HISTORY_SOUND && set_add(told, build->revision))
            audit_report(audit, health == HISTORY_REPAIRED ? DAMAGE_REPAIRED : DAMAGE_WRITTEN_OFF,
                         "revision %.10s of %s is missing or damaged", build->revision,
                         project->root);
        build->lost = health == HISTORY_DAMAGED;
        if (build->lost && audit->repairs)
            store_save_build(audit->store, build);
    }
    g_autoptr(GError) error = NULL;
    if (history && audit->repairs && !history_cut_off_damage(history, sound, &error))
        audit_report(audit, DAMAGE_REMAINS, "%s: %s", project->root, error->message);
}

/* All paths in the store are those of today, so a move rewrites them. */
#include "daemon.h"

#include "base/paths.h"
#include "project/hooks/hooks.h"
#include "store/projects.h"
#include "util/text.h"

#include <inttypes.h>

enum {
    MAX_MOVES = 8 /* for one folder: projects may lie inside each other */
};

typedef struct {
    char *from;
    char *to;
} Route;

static void rewrite(char **slot, void *context) {
    const Route *route = context;
    if (strstr(*slot, route->from))
        string_replace(slot, text_with_moved_paths(*slot, route->from, route->to));
}

/* If it was a folder above the project that moved, build folders beside it went along. */
static Route route_between(const char *from, const char *to) {
    g_autofree char *old_parent = g_path_get_dirname(from);
    g_autofree char *new_parent = g_path_get_dirname(to);
    return strcmp(path_name(from), path_name(to)) == 0 && strlen(new_parent) > 1 &&
                   !g_file_test(old_parent, G_FILE_TEST_EXISTS)
               ? route_between(old_parent, new_parent)
               : (Route){g_strdup(from), g_strdup(to)};
}

/* What the run saw at the new place is covered by the project now. */
static bool is_in_the_way(const Input *input, const Route *route) {
    return !path_below(input->path, route->from) &&
           (path_below(input->path, route->to) ||
            (input->type != INPUT_FOLDER && path_below(route->to, input->path)));
}

static void move_case(CaseRow *row, Route *route) {
    Case *test_case = row->body;
    for (guint i = test_case->inputs->len; i-- > 0;)
        if (is_in_the_way(test_case->inputs->pdata[i], route))
            g_ptr_array_remove_index(test_case->inputs, i);
    record_each_text(&case_row_schema, row, rewrite, route);
    string_replace(&row->key, case_key(test_case));
    /* Programs that were built before, and inputs, may name the old place. */
    Input link = {.path = route->from, .type = INPUT_SYMLINK, .target = route->to, .added = true};
    if (!path_below(route->from, route->to) && !path_below(route->to, route->from))
        g_ptr_array_add(test_case->inputs, record_copy(&input_schema, &link));
}

static void move_project(Store *store, Project *project, const char *root) {
    Route route = route_between(project->root, root);
    store_move_builds(store, project->id, route.from, route.to, rewrite, &route,
                      store_pending(store));
    g_autoptr(GPtrArray) cases = store_project_cases(store, project->id, store_pending(store));
    g_autoptr(GHashTable) faults = g_hash_table_new(NULL, NULL);
    FOR_EACH (CaseRow, row, cases) {
        move_case(row, &route);
        store_save_case(store, row, store_pending(store));
        g_autoptr(Fault) fault = g_hash_table_add(faults, GSIZE_TO_POINTER(row->fault))
                                     ? store_fault(store, row->fault, store_pending(store))
                                     : NULL;
        record_each_text(&fault_schema, fault, rewrite, &route);
        if (fault)
            store_save_fault(store, fault, store_pending(store));
    }
    strings_add_once(project->former_roots, project->root);
    string_replace(&project->root, g_strdup(root));
    store_save_project(store, project, store_pending(store));
    g_free(route.from);
    g_free(route.to);
}

static bool follow(Daemon *daemon, const Move *move, GError **error) {
    Store *store = daemon->storage.store;
    scheduler_stop(daemon);
    prover_stop(daemon);
    store_begin(store, store_pending(store));
    g_autoptr(Project) project = store_project(store, move->project, store_pending(store));
    g_autoptr(Project) ousted = store_project_at(store, move->root, store_pending(store));
    g_autofree char *refuge =
        ousted ? g_strdup_printf("%s.gone-%" PRId64, ousted->root, ousted->id) : NULL;
    if (ousted)
        move_project(store, ousted, refuge);
    if (project) {
        g_autoptr(GPtrArray) paths = strings_new();
        FOR_EACH (const Witness, witness, project->witnesses)
            g_ptr_array_add(paths, g_strdup(witness->path));
        g_autoptr(GError) trouble = NULL;
        if (!shell_follow_move(project->root, move->root, &trouble))
            daemon_log("%s", trouble->message);
        move_project(store, project, move->root);
        projects_note_features(project, paths);
        store_save_project(store, project, store_pending(store));
    }
    daemon->code_changed = true;
    return store_commit(store, error);
}

bool moves_follow(Daemon *daemon, const char *folder, GError **error) {
    for (int i = 0; i < MAX_MOVES; i++) {
        g_autoptr(Move) move =
            projects_find_move(daemon->storage.store, folder, store_pending(daemon->storage.store));
        if (!move)
            break;
        if (!follow(daemon, move, error))
            return false;
    }
    return store_check(daemon->storage.store, error);
}

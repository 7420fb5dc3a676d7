/* Follows a project to a new folder. The store has absolute paths, so all of the project's are
 * rewritten. */
#include "faults/life/life.h"

#include "project/hooks/hooks.h"
#include "store/projects.h"

enum {
    MAX_MOVES = 8 /* at one folder, since projects may lie inside each other */
};

typedef struct {
    char *from;
    char *to;
} PathChange;

static void rewrite(char **slot, void *context) {
    const PathChange *change = context;
    if (strstr(*slot, change->from))
        string_replace(slot, text_with_moved_paths(*slot, change->from, change->to));
}

/* Finds the topmost folder that has moved. If that is above the project, the build folders beside
 * the project have moved with it. */
static PathChange change_between(const char *from, const char *to) {
    g_autofree char *old_parent = g_path_get_dirname(from);
    g_autofree char *new_parent = g_path_get_dirname(to);
    return strcmp(path_name(from), path_name(to)) == 0 && strlen(new_parent) > 1 &&
                   !g_file_test(old_parent, G_FILE_TEST_EXISTS)
               ? change_between(old_parent, new_parent)
               : (PathChange){g_strdup(from), g_strdup(to)};
}

/* Whether the run saw this input at the place where the project is now. */
static bool is_in_the_way(const Input *input, const PathChange *change) {
    return !path_below(input->path, change->from) &&
           (path_below(input->path, change->to) ||
            (input->type != INPUT_FOLDER && path_below(change->to, input->path)));
}

static void move_case(CaseRow *row, PathChange *change) {
    Case *test_case = row->body;
    for (guint i = test_case->inputs->len; i-- > 0;)
        if (is_in_the_way(test_case->inputs->pdata[i], change))
            g_ptr_array_remove_index(test_case->inputs, i);
    record_each_text(&case_row_schema, row, rewrite, change);
    if (row->key)
        string_replace(&row->key, row->suite ? case_command_key(test_case) : case_key(test_case));
    if (row->status == CASE_SUITE)
        string_replace(&row->run_key, case_command_key(test_case));
    /* Older programs and the contents of inputs may name the old place, so a replay gets a symlink.
     */
    Input link = {.path = change->from, .type = INPUT_SYMLINK, .target = change->to, .added = true};
    if (!path_below(change->from, change->to) && !path_below(change->to, change->from))
        g_ptr_array_add(test_case->inputs, record_copy(&input_schema, &link));
}

static void move_project(Store *store, Project *project, const char *root, GError **error) {
    PathChange change = change_between(project->root, root);
    store_move_builds(store, project->id, change.from, change.to, rewrite, &change, error);
    g_autoptr(GPtrArray) cases = store_project_cases(store, project->id, error);
    g_autoptr(GHashTable) faults = g_hash_table_new(NULL, NULL);
    FOR_EACH (CaseRow, row, cases) {
        move_case(row, &change);
        store_save_case(store, row, error);
        g_autoptr(Fault) fault = g_hash_table_add(faults, GSIZE_TO_POINTER(row->fault))
                                     ? store_fault(store, row->fault, error)
                                     : NULL;
        record_each_text(&fault_schema, fault, rewrite, &change);
        if (fault)
            store_save_fault(store, fault, error);
    }
    strings_add_once(project->former_roots, project->root);
    string_replace(&project->root, g_strdup(root));
    store_save_project(store, project, error);
    g_free(change.from);
    g_free(change.to);
}

static bool follow(FaultLife *life, const Move *move, GError **error) {
    Store *store = life->storage.store;
    if (life->listener.moving)
        life->listener.moving(life->listener.context);
    life_begin(life, error);
    g_autoptr(Project) project = store_project(store, move->project, error);
    /* A project that used to be at the new place makes way. It gets a root that does not exist. */
    g_autoptr(Project) displaced = store_project_at(store, move->root, error);
    g_autofree char *unused_root =
        displaced ? g_strdup_printf("%s.gone-%" PRId64, displaced->root, displaced->id) : NULL;
    if (displaced)
        move_project(store, displaced, unused_root, error);
    if (project && !*error) {
        g_debug("the project %s has moved to %s", project->root, move->root);
        g_autoptr(GPtrArray) paths = strings_new();
        FOR_EACH (const KnownFile, known_file, project->known_files)
            g_ptr_array_add(paths, g_strdup(known_file->path));
        g_autoptr(GError) trouble = NULL;
        if (!shell_follow_move(project->root, move->root, &trouble))
            g_message("%s", trouble->message);
        move_project(store, project, move->root, error);
        projects_note_identity(project, paths);
        store_save_project(store, project, error);
    }
    life->has_unwatched_code = true;
    return life_commit(life, error);
}

bool moves_follow(FaultLife *life, const char *folder, GError **error) {
    for (int i = 0; i < MAX_MOVES; i++) {
        g_autoptr(Move) move = projects_find_move(life->storage.store, folder, error);
        if (!move)
            break;
        if (!follow(life, move, error))
            return false;
    }
    return !*error;
}

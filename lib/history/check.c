/* libgit2 checks the hash of each object that it reads. */
#include "history_parts.h"

#include "files.h"

#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb_object, git_odb_object_free)

typedef struct {
    History *history;
    git_odb *objects;
    GHashTable *sound;
    HistoryRescue rescue;
    void *context;
} Examiner;

static bool is_intact(const Examiner *examiner, const git_oid *id) {
    g_autoptr(git_odb_object) object = NULL;
    return git_odb_read(&object, examiner->objects, id) == 0;
}

/* As long as its file is there, no new copy of it would be written. */
static HistoryHealth discard(const Examiner *examiner, const git_oid *id) {
    const char *name = git_oid_tostr_s(id);
    g_autofree char *path = g_strdup_printf(
        "%sobjects/%.2s/%s", git_repository_path(examiner->history->repository), name, name + 2);
    if (examiner->rescue)
        unlink(path);
    return HISTORY_DAMAGED;
}

static HistoryHealth examine_blob(const Examiner *examiner, const git_oid *id, const char *path) {
    if (is_intact(examiner, id))
        return HISTORY_SOUND;
    discard(examiner, id);
    g_autofree char *name = g_strdup(git_oid_tostr_s(id));
    for (int attempt = 0; examiner->rescue && attempt < HISTORY_RESCUE_ATTEMPTS; attempt++) {
        g_autoptr(GBytes) bytes = examiner->rescue(examiner->context, path, name, attempt);
        gsize size = 0;
        const void *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
        git_oid found;
        if (bytes && git_odb_hash(&found, size ? data : "", size, GIT_OBJECT_BLOB) == 0 &&
            git_oid_equal(&found, id))
            g_free(history_add_blob(examiner->history, bytes, NULL));
        if (is_intact(examiner, id))
            return HISTORY_REPAIRED;
    }
    return HISTORY_DAMAGED;
}

static HistoryHealth examine_tree(const Examiner *examiner, const git_oid *id, const char *folder) {
    g_autoptr(git_tree) tree = NULL;
    if (git_tree_lookup(&tree, examiner->history->repository, id) < 0)
        return discard(examiner, id);
    HistoryHealth worst = HISTORY_SOUND;
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const git_oid *child = git_tree_entry_id(entry);
        if (g_hash_table_contains(examiner->sound, git_oid_tostr_s(child)))
            continue;
        g_autofree char *path = g_build_filename(folder, git_tree_entry_name(entry), NULL);
        HistoryHealth health =
            (git_tree_entry_type(entry) == GIT_OBJECT_TREE ? examine_tree
                                                           : examine_blob)(examiner, child, path);
        if (health != HISTORY_DAMAGED)
            set_add(examiner->sound, git_oid_tostr_s(child));
        worst = MAX(worst, health);
    }
    return worst;
}

HistoryHealth history_examine(History *history, const char *revision, GHashTable *sound,
                              HistoryRescue rescue, void *context) {
    g_autoptr(git_odb) objects = NULL;
    g_autoptr(git_commit) commit = NULL;
    git_oid id;
    if (git_oid_fromstr(&id, revision) < 0 || git_repository_odb(&objects, history->repository) < 0)
        return HISTORY_DAMAGED;
    Examiner examiner = {history, objects, sound, rescue, context};
    return git_commit_lookup(&commit, history->repository, &id) < 0
               ? discard(&examiner, &id)
               : examine_tree(&examiner, git_commit_tree_id(commit), "");
}

static bool is_sound(History *history, const git_oid *id, GHashTable *sound) {
    g_autofree char *revision = g_strdup(git_oid_tostr_s(id));
    return history_examine(history, revision, sound, NULL, NULL) == HISTORY_SOUND;
}

/* Walks back from a sound commit, and lists the one whose parent is not. */
static void find_edge(History *history, git_oid id, GHashTable *sound, GString *edges) {
    while (set_add(sound, git_oid_tostr_s(&id))) {
        g_autoptr(git_commit) commit = NULL;
        if (git_commit_lookup(&commit, history->repository, &id) < 0 ||
            git_commit_parentcount(commit) == 0)
            return;
        if (is_sound(history, git_commit_parent_id(commit, 0), sound))
            id = *git_commit_parent_id(commit, 0);
        else
            g_string_append_printf(edges, "%s\n", git_oid_tostr_s(&id));
    }
}

bool history_cut_off_damage(History *history, GHashTable *sound, GError **error) {
    git_strarray names = {0};
    g_autoptr(GString) edges = g_string_new(NULL);
    int result = git_reference_list(&names, history->repository);
    for (size_t i = 0; result >= 0 && i < names.count; i++) {
        git_oid id;
        if (git_reference_name_to_id(&id, history->repository, names.strings[i]) == 0 &&
            is_sound(history, &id, sound))
            find_edge(history, id, sound, edges);
        else
            result = git_reference_remove(history->repository, names.strings[i]);
    }
    git_strarray_dispose(&names);
    g_autofree char *path = g_strconcat(git_repository_path(history->repository), "shallow", NULL);
    if (edges->len == 0)
        unlink(path);
    return history_succeeds(result, error) &&
           (edges->len == 0 || file_save_text(path, edges->str, 0600, error));
}

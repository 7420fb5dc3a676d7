/* Checks revisions and references for `afid fsck`, by reading all that they lead to. libgit2 checks
 * the hash of each object that it reads. */
#include "store/history/history_parts.h"

#include "util/sync.h"

/* git takes each commit that this file lists to have no parent. */
#define SHALLOW_FILE "shallow"

typedef struct {
    History *history;
    GHashTable *sound;
    HistoryRescue rescue;
    void *context;
} Examiner;

static HistoryHealth examine_blob(const Examiner *examiner, const git_oid *id, const char *path) {
    g_autoptr(git_odb_object) object = NULL;
    if (git_odb_read(&object, examiner->history->objects, id) == 0)
        return HISTORY_SOUND;
    g_autofree char *name = g_strdup(git_oid_tostr_s(id));
    for (int attempt = 0; examiner->rescue && attempt < HISTORY_RESCUE_ATTEMPTS; attempt++) {
        g_autoptr(GBytes) bytes = examiner->rescue(examiner->context, path, name, attempt);
        g_autofree char *found = bytes ? history_blob_id(bytes) : NULL;
        gsize size = 0;
        void *data = bytes ? (void *)g_bytes_get_data(bytes, &size) : NULL;
        if (g_strcmp0(found, name) == 0 &&
            stage_object(examiner->history, name, &(LooseObject){GIT_OBJECT_BLOB, size, data}))
            return HISTORY_REPAIRED;
    }
    return HISTORY_DAMAGED;
}

static HistoryHealth examine_tree(const Examiner *examiner, const git_oid *id, const char *folder) {
    g_autoptr(git_tree) tree = NULL;
    if (git_tree_lookup(&tree, examiner->history->repository, id) < 0)
        return HISTORY_DAMAGED;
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
    if (g_hash_table_contains(sound, revision))
        return HISTORY_SOUND;
    g_autoptr(git_tree) root = history_root(history, revision, NULL);
    HistoryHealth health =
        root ? examine_tree(&(Examiner){history, sound, rescue, context}, git_tree_id(root), "")
             : HISTORY_DAMAGED;
    if (health != HISTORY_DAMAGED)
        set_add(sound, revision);
    return health;
}

static bool is_sound(History *history, const git_oid *id, GHashTable *sound) {
    g_autofree char *revision = g_strdup(git_oid_tostr_s(id));
    return history_examine(history, revision, sound, NULL, NULL) == HISTORY_SOUND;
}

/* Walks back from a sound commit, and adds to `edges` the first whose parent is damaged. */
static void find_edge(History *history, git_oid id, GHashTable *sound, GHashTable *seen,
                      GPtrArray *edges) {
    while (set_add(seen, git_oid_tostr_s(&id))) {
        g_autoptr(git_commit) commit = NULL;
        if (git_commit_lookup(&commit, history->repository, &id) < 0 ||
            git_commit_parentcount(commit) == 0)
            return;
        if (is_sound(history, git_commit_parent_id(commit, 0), sound))
            id = *git_commit_parent_id(commit, 0);
        else
            g_ptr_array_add(edges, g_strconcat(git_oid_tostr_s(&id), "\n", NULL));
    }
}

/* Returns the revision, by name, of each reference that leads to a sound one. A repair removes the
 * others. */
static GHashTable *keep_sound_references(History *history, GHashTable *sound, bool *has_flaw,
                                         GError **error) {
    GHashTable *kept = table_new(g_free);
    git_strarray names = {0};
    history_succeeds(git_reference_list(&names, history->repository), error);
    for (size_t i = 0; i < names.count; i++) {
        git_oid id;
        if (git_reference_name_to_id(&id, history->repository, names.strings[i]) == 0 &&
            is_sound(history, &id, sound)) {
            g_hash_table_insert(kept, g_strdup(names.strings[i]), g_strdup(git_oid_tostr_s(&id)));
            continue;
        }
        *has_flaw = true;
        if (history->access == HISTORY_WRITE)
            history_succeeds(git_reference_remove(history->repository, names.strings[i]), error);
    }
    git_strarray_dispose(&names);
    return kept;
}

/* Adds a reference to the table, and to the pairs for stage_publish, unless the table has it. */
static void require(GHashTable *references, const char *name, const char *revision,
                    GPtrArray *missing) {
    if (g_hash_table_contains(references, name))
        return;
    g_hash_table_insert(references, g_strdup(name), g_strdup(revision));
    g_ptr_array_add(missing, g_strdup(name));
    g_ptr_array_add(missing, g_strdup(revision));
}

/* Returns the new text for SHALLOW_FILE, or NULL if that is up to date. */
static char *find_edges(History *history, GHashTable *references, GHashTable *sound) {
    g_autoptr(GHashTable) seen = table_new(NULL);
    g_autoptr(GPtrArray) edges = strings_new();
    FOR_EACH_ENTRY (name, const char, revision, references) {
        git_oid id;
        git_oid_fromstr(&id, revision);
        find_edge(history, id, sound, seen, edges);
    }
    g_autoptr(GBytes) listed = file_read_steady(history->folder, SHALLOW_FILE, &(Stamp){0});
    g_autofree char **lines = strings_as_vector(edges);
    FOR_EACH (const char, edge, edges)
        if (!bytes_contain(listed, edge))
            return g_strjoinv("", lines);
    return NULL;
}

bool history_examine_references(History *history, const GPtrArray *revisions, GHashTable *sound,
                                GPtrArray *flaws, GError **error) {
    bool repairs = history->access == HISTORY_WRITE;
    bool has_flaw = false;
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    g_autoptr(GHashTable) references = keep_sound_references(history, sound, &has_flaw, error);
    g_autoptr(GPtrArray) missing = strings_new();
    for (guint i = revisions->len; i-- > 0;) {
        g_autoptr(git_tree) root = history_root(history, revisions->pdata[i], error);
        g_autofree char *by_tree =
            root ? g_strconcat(HISTORY_TREES, git_oid_tostr_s(git_tree_id(root)), NULL) : NULL;
        if (!root)
            return false;
        require(references, HISTORY_BRANCH, revisions->pdata[i], missing);
        require(references, by_tree, revisions->pdata[i], missing);
    }
    g_autofree char *edges = find_edges(history, references, sound);
    if (has_flaw || missing->len > 0 || edges)
        g_ptr_array_add(flaws, g_strdup("references are missing, or lead to damaged commits"));
    if (repairs && edges && !sync_replace(history->folder, SHALLOW_FILE, edges, strlen(edges)))
        return history_fails(history, error);
    return (!repairs || stage_publish(history, missing, error)) && !*error;
}

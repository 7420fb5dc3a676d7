/* Finds the developer's commit that has a fix. A commit is seldom the exact tree that was built, so
 * the fix is recognized by the lines that it adds to and removes from the program's sources. */
#include "faults/life/life.h"

#include "project/vcs.h"
#include "store/blobs.h"
#include "store/fsck/damage.h"

enum {
    MAX_FAULTS = 50,      /* each commit is checked against so many of the newest fixes */
    MAX_WALK = 20,        /* how far to go back for the first commit that has the fix */
    MAX_ANCESTORS = 1000, /* a link to one of so many ancestors of a new commit is kept */
};

/* Maps each line, without its blanks, to a count. */
typedef GHashTable Lines;

typedef struct {
    char *path;
    GBytes *fixed;
    Lines *before;
    Lines *changes; /* how many of each line the fix adds; negative if it removes them */
} Edit;

static void edit_free(Edit *edit) {
    g_free(edit->path);
    g_bytes_unref(edit->fixed);
    g_hash_table_unref(edit->before);
    g_hash_table_unref(edit->changes);
    g_free(edit);
}

static int count_of(Lines *lines, const char *line) {
    return GPOINTER_TO_INT(g_hash_table_lookup(lines, line));
}

/* Adds `step` to the count of each line. Lines that have only punctuation are left out, and so are
 * the unchanged lines of a patch. */
static void count_lines(Lines *lines, GBytes *bytes, int step, bool is_patch) {
    g_autofree char *text = bytes_as_string(bytes);
    g_auto(GStrv) parts = g_strsplit(text ? text : "", "\n", -1);
    for (char **part = parts; *part; part++) {
        g_autoptr(GString) line = g_string_new(NULL);
        bool has_word = false;
        for (const char *at = !is_patch                        ? *part
                              : **part && strchr("+-", **part) ? *part + 1
                                                               : "";
             *at; at++) {
            has_word |= g_ascii_isalnum(*at);
            if (!g_ascii_isspace(*at))
                g_string_append_c(line, *at);
        }
        if (has_word)
            g_hash_table_replace(lines, g_strdup(line->str),
                                 GINT_TO_POINTER(count_of(lines, line->str) + step));
    }
}

/* `needed` has the lines of the isolated patch, or is empty if there is none yet. Returns NULL if
 * that patch does not need this file's edit. */
static Edit *edit_between(const char *path, GBytes *buggy, GBytes *fixed, Lines *needed) {
    Edit *edit = g_new0(Edit, 1);
    *edit =
        (Edit){g_strdup(path), fixed ? g_bytes_ref(fixed) : NULL, table_new(NULL), table_new(NULL)};
    count_lines(edit->before, buggy, 1, false);
    g_autoptr(GHashTable) all = table_new(NULL);
    count_lines(all, fixed, 1, false);
    count_lines(all, buggy, -1, false);
    bool has_changed_line = false;
    FOR_EACH_ENTRY (line, void, change, all) {
        has_changed_line |= change != NULL;
        if (change && (g_hash_table_size(needed) == 0 || count_of(needed, line)))
            g_hash_table_insert(edit->changes, g_strdup(line), change);
    }
    if (has_changed_line && g_hash_table_size(edit->changes) == 0)
        g_clear_pointer(&edit, edit_free);
    return edit;
}

static Tree *sources_of(Store *store, History *history, int64_t build, GHashTable *paths,
                        GError **error) {
    g_autoptr(BuildRow) row = store_build(store, build, error);
    return row ? history_excerpt(history, row->revision, paths, error) : NULL;
}

static GPtrArray *edits_of(const Storage *storage, const Fault *fault, const Triple *triple,
                           GError **error) {
    Store *store = storage->store;
    GPtrArray *edits = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free);
    g_autoptr(Verdict) pass =
        store_verdict_before(store, triple->case_id, triple->fixed + 1, error);
    g_autoptr(Provenance) provenance = pass ? provenance_new(store, pass->code, error) : NULL;
    g_autoptr(History) history =
        pass ? history_open(storage->home_path, fault->project, HISTORY_READ, error) : NULL;
    g_autoptr(Tree) buggy =
        history ? sources_of(store, history, triple->buggy, provenance->sources, error) : NULL;
    g_autoptr(Tree) fixed =
        buggy ? sources_of(store, history, triple->fixed, provenance->sources, error) : NULL;
    if (!fixed)
        return edits;
    g_autoptr(Proof) proof = store_proof(store, triple, error);

    g_autoptr(GBytes) patch = proof && proof->isolation && proof->isolation->patch
                                  ? blobs_read(storage->home, proof->isolation->patch, error)
                                  : NULL;
    g_autoptr(GHashTable) needed = table_new(NULL);
    count_lines(needed, patch, 1, true);
    g_autoptr(GPtrArray) paths = tree_changes(buggy, fixed);
    FOR_EACH (const char, path, paths) {
        g_autoptr(GBytes) before = history_file(history, buggy, path, error);
        g_autoptr(GBytes) after = history_file(history, fixed, path, error);
        Edit *edit = edit_between(path, before, after, needed);
        if (edit)
            g_ptr_array_add(edits, edit);
    }
    return edits;
}

static bool has_edit(const Edit *edit, GBytes *committed) {
    /* An edit that only moves lines or changes punctuation is recognized by the whole file. */
    if (g_hash_table_size(edit->changes) == 0)
        return committed && edit->fixed && g_bytes_equal(committed, edit->fixed);
    g_autoptr(GHashTable) lines = table_new(NULL);
    count_lines(lines, committed, 1, false);
    FOR_EACH_ENTRY (line, void, change, edit->changes) {
        int wanted = GPOINTER_TO_INT(change);
        int made = count_of(lines, line) - count_of(edit->before, line);
        if (wanted > 0 ? made < wanted : made > wanted)
            return false;
    }
    return committed != NULL;
}

static bool has_fix(const char *root, const char *commit, const GPtrArray *edits) {
    FOR_EACH (const Edit, edit, edits) {
        g_autoptr(GBytes) committed = vcs_committed_file(root, commit, edit->path);
        if (!has_edit(edit, committed))
            return false;
    }
    return edits->len > 0;
}

/* `commits` are newest first. Returns the last of the unbroken series of them that has the fix. */
static const char *first_with_fix(const Storage *storage, const Project *project,
                                  const Fault *fault, const GPtrArray *commits, GError **error) {
    const Triple *triple = fault_triple(fault);
    g_autoptr(GError) unreadable = NULL;
    g_autoptr(GPtrArray) edits = edits_of(storage, fault, triple, &unreadable);
    /* A link is not worth holding up the spool for. The next commit brings another attempt. */
    if (unreadable) {
        life_explain(fault, "its fix is linked to no commit: %s", unreadable->message);
        if (error_is_damaged_storage(unreadable))
            damage_note(storage->home, DAMAGE_REMAINS, unreadable->message);
        return NULL;
    }
    g_autoptr(BuildRow) buggy = store_build(storage->store, triple->buggy, error);
    guint count = 0;
    while (count < MIN(commits->len, MAX_WALK) &&
           has_fix(project->root, commits->pdata[count], edits))
        count++;
    /* If the commit under the buggy build has the fixed lines too, the fault was never committed,
     * and so no commit fixes it. */
    return count == 0 || count == MAX_WALK || !buggy || has_fix(project->root, buggy->head, edits)
               ? NULL
               : commits->pdata[count - 1];
}

static bool link_among(const Storage *storage, const Project *project, Fault *fault,
                       const GPtrArray *commits, GError **error) {
    const Triple *triple = fault_triple(fault);
    const char *commit = triple && resolution_is_fix(triple->resolution)
                             ? first_with_fix(storage, project, fault, commits, error)
                             : NULL;
    g_autofree char *line = commit ? vcs_describe(project->root, commit) : NULL;
    if (!line)
        return false;
    fixed_commit_free(fault->fixed_commit);
    fault->fixed_commit =
        record_copy(&fixed_commit_schema, &(FixedCommit){triple->fixed, (char *)commit,
                                                         g_strchug(line + strcspn(line, " "))});
    return true;
}

void fix_commits_link(const FaultLife *life, Fault *fault, GError **error) {
    g_autoptr(Project) project = store_project(life->storage.store, fault->project, error);
    if (!project || !project->last_commit)
        return;
    g_autoptr(GPtrArray) commits =
        vcs_first_parents(project->root, project->last_commit, NULL, MAX_WALK);
    link_among(&life->storage, project, fault, commits, error);
}

static void add_to_project(const Storage *storage, Project *project, const char *commit,
                           GError **error) {
    string_replace(&project->last_commit, g_strdup(commit));
    store_save_project(storage->store, project, error);
    g_autoptr(GPtrArray) faults =
        store_fixed_faults(storage->store, project->id, MAX_FAULTS, error);
    g_autoptr(GPtrArray) commits =
        vcs_first_parents(project->root, faults->len ? commit : NULL, NULL, MAX_ANCESTORS);
    FOR_EACH (Fault, fault, faults)
        if (!(fault->fixed_commit && strings_contain(commits, fault->fixed_commit->id)) &&
            link_among(storage, project, fault, commits, error))
            store_save_fault(storage->store, fault, error);
}

void fix_commits_add(FaultLife *life, const char *folder, const char *commit, GError **error) {
    g_autoptr(GPtrArray) projects = store_projects(life->storage.store, error);
    FOR_EACH (Project, project, projects) {
        g_autofree char *top =
            path_below(project->root, folder) ? vcs_top_folder(project->root) : NULL;
        if (g_strcmp0(top, folder) == 0)
            add_to_project(&life->storage, project, commit, error);
    }
}

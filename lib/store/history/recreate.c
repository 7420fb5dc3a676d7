/* Makes a lost commit or tree again, by guessing its content until the id is right.
 *
 * The store knows all that a commit holds. A tree is mostly that of a similar revision, plus the
 * files that its build read. Guesses are made in a draft in memory, and a right one is copied. */
#include "store/history/history_parts.h"

struct Recreator {
    History *history;
    History *draft;    /* the same repository, opened for reading */
    git_tree *live;    /* in the draft; may be NULL */
    GHashTable *roots; /* by revision: the id of its tree, from the names of the references */
};

/* A guess may name blobs that are lost, which history_examine then looks for. */
static git_tree *write_guess(Recreator *recreator, const git_tree *base, Tree *changes) {
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 0);
    git_tree *root = history_write_root(recreator->draft, base, changes, NULL);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_OBJECT_CREATION, 1);
    return root;
}

static int note_root(const char *name, void *context) {
    const Recreator *recreator = context;
    git_oid id;
    if (g_str_has_prefix(name, HISTORY_TREES) &&
        git_reference_name_to_id(&id, recreator->draft->repository, name) == 0)
        g_hash_table_insert(recreator->roots, g_strdup(git_oid_tostr_s(&id)),
                            g_strdup(name + strlen(HISTORY_TREES)));
    return 0;
}

Recreator *recreator_new(History *history, Tree *live) {
    History *draft = history_open_at(history->path, HISTORY_READ, NULL);
    if (!draft)
        return NULL;
    Recreator *recreator = g_new0(Recreator, 1);
    *recreator = (Recreator){history, draft, .roots = table_new(g_free)};
    recreator->live = write_guess(recreator, NULL, live);
    git_reference_foreach_name(draft->repository, note_root, recreator);
    return recreator;
}

void recreator_free(Recreator *recreator) {
    git_tree_free(recreator->live);
    history_close(recreator->draft);
    g_hash_table_unref(recreator->roots);
    g_free(recreator);
}

/* Copies a tree of the draft, and those below it, where the history lacks them. */
static bool copy_trees(const Recreator *recreator, const git_oid *id) {
    g_autoptr(git_odb_object) object = NULL;
    g_autoptr(git_tree) tree = NULL;
    bool is_copied =
        git_odb_read(&object, recreator->draft->objects, id) == 0 &&
        git_tree_lookup(&tree, recreator->draft->repository, id) == 0 &&
        git_odb_write(&(git_oid){0}, recreator->history->objects, git_odb_object_data(object),
                      git_odb_object_size(object), GIT_OBJECT_TREE) == 0;
    for (size_t i = 0; is_copied && i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        if (git_tree_entry_type(entry) == GIT_OBJECT_TREE)
            is_copied = copy_trees(recreator, git_tree_entry_id(entry));
    }
    return is_copied;
}

/* Whether the revision has that root. If so, its commit is in the history afterwards. */
static bool try_root(const Recreator *recreator, const RevisionFacts *facts, const git_oid *root) {
    git_oid wanted;
    g_autoptr(git_commit) commit = NULL;
    if (git_oid_fromstr(&wanted, facts->revision) < 0)
        return false;
    if (git_commit_lookup(&commit, recreator->history->repository, &wanted) == 0)
        return git_oid_equal(git_commit_tree_id(commit), root);
    const char *parents[] = {facts->parent, facts->similar, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        g_autofree char *text = history_commit_text(root, parents[i], facts->message, facts->time);
        git_oid id;
        if (git_odb_hash(&id, text, strlen(text), GIT_OBJECT_COMMIT) == 0 &&
            git_oid_equal(&id, &wanted))
            return history_write_commit(recreator->history, text, &id) == 0;
    }
    return false;
}

/* `base` may be NULL. */
static bool try_base(Recreator *recreator, const RevisionFacts *facts, const git_tree *base) {
    g_autoptr(Tree) changes = tree_copy(facts->sources);
    FOR_EACH_ENTRY (path, TreeFile, file, changes) {
        g_autoptr(git_tree_entry) known = NULL;
        if (base && git_tree_entry_bypath(&known, base, path) == 0)
            file->mode = git_tree_entry_filemode(known);
    }
    g_autoptr(git_tree) root = write_guess(recreator, base, changes);
    return root && try_root(recreator, facts, git_tree_id(root)) &&
           copy_trees(recreator, git_tree_id(root));
}

/* Earlier repairs are published first, as the draft does not see staged objects. */
bool recreator_try(Recreator *recreator, const RevisionFacts *facts) {
    g_autoptr(git_tree) similar = facts->similar && stage_publish(recreator->history, NULL, NULL)
                                      ? history_root(recreator->draft, facts->similar, NULL)
                                      : NULL;
    const char *named = g_hash_table_lookup(recreator->roots, facts->revision);
    git_oid root;
    return try_base(recreator, facts, similar) || try_base(recreator, facts, recreator->live) ||
           (similar && try_base(recreator, facts, NULL)) ||
           (named && git_oid_fromstr(&root, named) == 0 && try_root(recreator, facts, &root));
}

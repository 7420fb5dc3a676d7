/* Checks a project's history against its builds. A lost file of a revision may still be in the
 * project or in the developer's repository, and a lost commit or tree can often be made again. */
#include "store/fsck/checker.h"

#include "project/vcs.h"
#include "store/history/stat_cache.h"

/* A HistoryRescue: tries the project's file, and then the developer's git repository. */
static GBytes *rescue(void *root, const char *path, const char *blob, int attempt) {
    g_autofree char *live = g_build_filename(root, path, NULL);
    if (attempt == 0)
        return file_read_steady(AT_FDCWD, live, &(Stamp){0});
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_ptr_array_add(ids, (char *)blob);
    g_autoptr(GPtrArray) blobs = vcs_blobs(root, ids);
    return blobs ? g_bytes_ref(blobs->pdata[0]) : NULL;
}

typedef struct {
    const Checker *checker;
    const Project *project;
    History *history; /* NULL if it cannot be opened */
    const GPtrArray *builds;
    GHashTable *sound;    /* as for history_examine */
    GPtrArray *revisions; /* the sound ones so far, in the order in which they were made */
    const char *previous; /* the revision that was made last, sound or not */
    const char *similar;  /* the revision of the last build whose revision is sound */
    Recreator *recreator; /* made when it is first needed */
} Walk;

static void add_live_file(Tree *tree, const char *root, const char *path) {
    g_autofree char *absolute = g_build_filename(root, path, NULL);
    g_autofree char *target = g_file_read_link(absolute, NULL);
    Stamp stamp = {0};
    g_autoptr(GBytes) bytes =
        target ? g_bytes_new(target, strlen(target)) : file_read_steady(AT_FDCWD, absolute, &stamp);
    g_autofree char *blob = bytes ? history_blob_id(bytes) : NULL;
    if (blob)
        tree_set(tree, path, blob, tree_mode(target ? S_IFLNK : stamp.mode));
}

/* Returns the files of the newest revision, as they are in the project now. */
static Tree *live_tree(const Walk *walk) {
    Tree *tree = tree_new();
    const BuildRow *last = walk->builds->pdata[walk->builds->len - 1];
    StatCache *cache = stat_cache_open(walk->checker->home, walk->project->id, walk->history,
                                       last->revision, NULL);
    for (guint i = 0; cache && i < stat_cache_entries(cache)->len; i++)
        add_live_file(tree, walk->project->root,
                      g_array_index(stat_cache_entries(cache), StatCacheEntry, i).path);
    g_clear_pointer(&cache, stat_cache_free);
    return tree;
}

static bool recreate(Walk *walk, const BuildRow *build) {
    if (!walk->recreator) {
        g_autoptr(Tree) live = live_tree(walk);
        walk->recreator = recreator_new(walk->history, live);
    }
    g_autoptr(Tree) sources = tree_new();
    g_autoptr(GPtrArray) edges =
        store_sources_of_build(walk->checker->store, build->id, walk->checker->error);
    FOR_EACH (const Edge, edge, edges)
        tree_set(sources, edge->path, edge->content, HISTORY_FILE);
    g_autofree char *message = build_message(build);
    return walk->recreator &&
           recreator_try(walk->recreator, &(RevisionFacts){build->revision, message, build->time,
                                                           walk->previous, walk->similar, sources});
}

/* `build` is the first that has its revision. */
static HistoryHealth examine_revision(Walk *walk, const BuildRow *build) {
    if (!walk->history)
        return HISTORY_DAMAGED;
    HistoryRescue how = walk->checker->repairs ? rescue : NULL;
    char *root = walk->project->root;
    HistoryHealth health = history_examine(walk->history, build->revision, walk->sound, how, root);
    if (health != HISTORY_DAMAGED || !how || !recreate(walk, build))
        return health;
    return MAX(HISTORY_REPAIRED,
               history_examine(walk->history, build->revision, walk->sound, how, root));
}

/* Returns whether a revision has been lost. */
static bool examine_revisions(Walk *walk) {
    const Checker *checker = walk->checker;
    g_autoptr(GHashTable) seen = table_new(NULL);
    bool has_loss = false;
    FOR_EACH (BuildRow, build, walk->builds) {
        if (!build->lost && set_add(seen, build->revision)) {
            HistoryHealth health = examine_revision(walk, build);
            if (health != HISTORY_SOUND)
                checker_report(checker,
                               health == HISTORY_REPAIRED ? DAMAGE_REPAIRED : DAMAGE_WRITTEN_OFF,
                               "revision %.10s of %s is missing or damaged", build->revision,
                               walk->project->root);
            if (health != HISTORY_DAMAGED)
                g_ptr_array_add(walk->revisions, build->revision);
            walk->previous = build->revision;
        }
        if (g_hash_table_contains(walk->sound, build->revision)) {
            walk->similar = build->revision;
        } else if (!build->lost) {
            has_loss = build->lost = true;
            if (checker->repairs)
                store_save_build(checker->store, build, checker->error);
        }
    }
    return has_loss;
}

void check_history(const Checker *checker, const Project *project) {
    HistoryAccess access = checker->repairs ? HISTORY_WRITE : HISTORY_READ;
    g_autoptr(GPtrArray) flaws = strings_new();
    g_autoptr(GError) error = NULL;
    /* No revision is written off because a repair has failed, as on a full disk. */
    if (history_examine_files(checker->home_path, project->id, access, flaws, &error)) {
        g_autoptr(GPtrArray) builds = store_builds(checker->store, project->id, checker->error);
        if (*checker->error)
            return;
        g_autoptr(History) history =
            history_open(checker->home_path, project->id, access, checker->repairs ? &error : NULL);
        g_autoptr(GHashTable) sound = table_new(NULL);
        g_autoptr(GPtrArray) revisions = g_ptr_array_new();
        Walk walk = {checker, project, history, builds, sound, .revisions = revisions};
        bool has_loss = !error && examine_revisions(&walk);
        g_clear_pointer(&walk.recreator, recreator_free);
        if (history)
            history_examine_references(history, revisions, sound, flaws, &error);
        FOR_EACH (const char, flaw, flaws)
            checker_report(checker, has_loss ? DAMAGE_WRITTEN_OFF : DAMAGE_REPAIRED,
                           "in the history of %s, %s", project->root, flaw);
    }
    if (error)
        checker_report(checker, DAMAGE_REMAINS, "%s: %s", project->root, error->message);
}

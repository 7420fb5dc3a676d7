/* Writes a bundle's own git history, its patches and its licence. The commits are new, and hold
 * scrubbed copies of only those files that are needed. */
#include "share/export/export_parts.h"

#include "store/history/hunks.h"

enum {
    MAX_TIMELINE = 5000
};

typedef struct {
    const Draft *draft;
    const Scrubber *scrubber;
    const Bundle *bundle;
    History *history;   /* the bundle's */
    GHashTable *copies; /* by the id of a blob of the project: that of its scrubbed copy */
    const char *empty;  /* the id of the bundle's empty blob */
    GError **error;
} Writer;

void sources_show_to_scrubber(const Draft *draft, Scrubber *scrubber) {
    FOR_EACH_ENTRY (path, void, value, draft->sources) {
        scrubber_learn_path(scrubber, path);
        for (Side side = 0; side < SIDES; side++) {
            g_autoptr(GBytes) bytes = draft_source(draft, side, path);
            if (bytes)
                scrubber_learn_code(scrubber, bytes);
        }
    }
    FOR_EACH_ENTRY (path, void, need, draft->touched)
        if (path_is_system(path) && g_file_test(path, G_FILE_TEST_EXISTS))
            scrubber_learn_path(scrubber, path);
}

static const char *copy_blob(const Writer *writer, const char *blob) {
    char *copy = g_hash_table_lookup(writer->copies, blob);
    if (copy)
        return copy;
    g_autoptr(GBytes) bytes =
        history_blob(writer->draft->checker->context.history, blob, writer->error);
    g_autoptr(GBytes) scrubbed = bytes ? scrub_bytes(writer->scrubber, bytes, false) : NULL;
    copy = scrubbed ? history_add_blob(writer->history, scrubbed, writer->error) : NULL;
    g_hash_table_insert(writer->copies, g_strdup(blob), copy);
    return copy;
}

static Tree *copy_tree(const Writer *writer, Tree *original) {
    Tree *tree = tree_new();
    FOR_EACH_ENTRY (path, void, value, writer->draft->sources) {
        const TreeFile *file = original ? g_hash_table_lookup(original, path) : NULL;
        bool is_unread = file && file->mode != HISTORY_SYMLINK &&
                         g_hash_table_contains(writer->draft->unread, path);
        const char *blob = is_unread ? writer->empty : file ? copy_blob(writer, file->blob) : NULL;
        if (blob)
            tree_set(tree, path, blob, file->mode);
    }
    return tree;
}

static bool are_same(Tree *a, Tree *b) {
    g_autoptr(GPtrArray) changes = tree_changes(a, b);
    return changes->len == 0;
}

/* By the id of each build: 1 + the Result of the fault's cases on it. One failing case makes it a
 * failure. */
static GHashTable *find_results(const RebuildPlan *plan, GError **error) {
    GHashTable *results = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) verdicts =
        store_fault_verdicts(plan->storage->store, plan->fault->id, error);
    FOR_EACH (const Verdict, verdict, verdicts) {
        gpointer build = GSIZE_TO_POINTER(verdict->build);
        if (!verdict->stale &&
            (verdict->result == RESULT_FAIL || !g_hash_table_contains(results, build)))
            g_hash_table_insert(results, build, GINT_TO_POINTER(verdict->result + 1));
    }
    return results;
}

/* The builds from the one on which the fault was first seen, or came back, up to the fix. */
static GPtrArray *find_builds(const RebuildPlan *plan, GError **error) {
    int64_t first = MIN(plan->fault->found_build, plan->triple.buggy);
    FOR_EACH (const Triple, earlier, plan->fault->triples)
        if (earlier->fixed < plan->triple.buggy)
            first = MAX(first, earlier->fixed + 1);
    GPtrArray *builds = store_builds(plan->storage->store, plan->project->id, error);
    for (guint i = builds->len, kept = 0; i-- > 0;) {
        int64_t id = ((const BuildRow *)builds->pdata[i])->id;
        if (id < first || id > plan->triple.fixed ||
            (++kept > MAX_TIMELINE && id != first && id != plan->triple.buggy))
            g_ptr_array_remove_index(builds, i);
    }
    return builds;
}

static void write_timeline(const Writer *writer, bool has_history) {
    const RebuildPlan *plan = writer->draft->plan;
    Manifest *manifest = writer->bundle->manifest;
    g_autoptr(GHashTable) results = find_results(plan, writer->error);
    g_autoptr(GPtrArray) builds = find_builds(plan, writer->error);
    const char *parent = NULL;
    FOR_EACH (const BuildRow, build, builds) {
        char **side = build->id == plan->triple.buggy   ? &manifest->buggy
                      : build->id == plan->triple.fixed ? &manifest->fixed
                                                        : NULL;
        int known = GPOINTER_TO_INT(g_hash_table_lookup(results, GSIZE_TO_POINTER(build->id)));
        TimelineEntry *entry = timeline_entry_new();
        *entry =
            (TimelineEntry){build->time, known ? (Result)(known - 1) : RESULT_INCONCLUSIVE, NULL};
        g_ptr_array_add(manifest->timeline, entry);
        if (!side && !has_history)
            continue;
        g_autoptr(Tree) original = history_excerpt(plan->context->history, build->revision,
                                                   writer->draft->sources, writer->error);
        g_autoptr(Tree) tree = copy_tree(writer, original);
        const char *message = !side                      ? "A build\n"
                              : side == &manifest->buggy ? "Buggy\n"
                                                         : "Fixed\n";
        parent = entry->revision = history_commit_after(writer->history, parent, tree, message,
                                                        build->time, writer->error);
        if (side)
            *side = g_strdup(parent);
    }
}

static void write_member(const Writer *writer, const char *name, GBytes *bytes) {
    g_autofree char *path = g_build_filename(writer->bundle->path, name, NULL);
    if (g_bytes_get_size(bytes) > BUNDLE_MAX_PATCH)
        error_set(writer->error, AFID_ERROR_FAILED, 0, "its %s is larger than %d MB", name,
                  BUNDLE_MAX_PATCH >> 20);
    file_save(path, bytes, 0600, writer->error);
}

/* Returns its number of hunks. */
static int64_t write_patch(const Writer *writer, const char *name, Tree *from, Tree *to) {
    GString *patch = history_patch_trees(writer->history, from, to, writer->error);
    g_autoptr(GBytes) bytes = patch ? g_string_free_to_bytes(patch) : NULL;
    g_autoptr(GPtrArray) hunks = hunks_between(writer->history, from, to, writer->error);
    if (bytes)
        write_member(writer, name, bytes);
    return hunks ? hunks->len : 0;
}

static void write_fixes(const Writer *writer) {
    const BundleChecker *checker = writer->draft->checker;
    Manifest *manifest = writer->bundle->manifest;
    g_autoptr(Tree) buggy = copy_tree(writer, checker->trees[SIDE_BUGGY]);
    g_autoptr(Tree) fixed = copy_tree(writer, checker->trees[SIDE_FIXED]);
    g_autoptr(Tree) isolated = copy_tree(
        writer, checker->trees[checker->sides[SIDE_ISOLATED] ? SIDE_ISOLATED : SIDE_FIXED]);
    const TimelineEntry *last = manifest->timeline->pdata[manifest->timeline->len - 1];
    manifest->isolated = are_same(isolated, fixed)
                             ? g_strdup(manifest->fixed)
                             : history_commit_after(writer->history, manifest->buggy, isolated,
                                                    "Only the fix\n", last->time, writer->error);
    manifest->kept = write_patch(writer, BUNDLE_FIX, buggy, isolated);
    manifest->hunks = write_patch(writer, BUNDLE_FULL_PATCH, buggy, fixed);
    manifest->hunks = MAX(manifest->hunks, manifest->kept);
    manifest->language = project_language(writer->draft, buggy, isolated);
}

static void write_licence(const Writer *writer) {
    g_autofree char *name = NULL;
    g_autoptr(GBytes) bytes = project_licence(writer->draft->plan, &name, writer->error);
    g_autoptr(GBytes) scrubbed = bytes ? scrub_bytes(writer->scrubber, bytes, false) : NULL;
    if (!scrubbed)
        return;
    writer->bundle->manifest->licence = g_steal_pointer(&name);
    write_member(writer, BUNDLE_LICENCE, scrubbed);
}

/* The ranking of suspect lines may have been made on an earlier revision, so its line numbers are
 * carried over to the buggy one. */
static void write_ranking(const Writer *writer) {
    const RebuildPlan *plan = writer->draft->plan;
    g_autoptr(Ranking) ranking = record_copy(&ranking_schema, plan->fault->ranking);
    History *history = plan->context->history;
    g_autoptr(GError) lost = NULL;
    g_autoptr(Tree) ranked = ranking ? history_tree(history, ranking->revision, &lost) : NULL;
    g_autoptr(GPtrArray) hunks = ranked ? hunks_between(history, ranked, plan->buggy, &lost) : NULL;
    error_pass_storage(writer->error, lost);
    if (!hunks)
        return;
    for (guint i = ranking->suspects->len; i-- > 0;) {
        Suspect *suspect = ranking->suspects->pdata[i];
        suspect->line = hunks_follow_line(hunks, suspect->file, suspect->line);
        if (!suspect->line || !g_hash_table_contains(writer->draft->sources, suspect->file))
            g_ptr_array_remove_index(ranking->suspects, i);
    }
    string_replace(&ranking->revision, g_strdup(writer->bundle->manifest->buggy));
    if (ranking->suspects->len > 0)
        writer->bundle->manifest->ranking = g_steal_pointer(&ranking);
}

bool sources_write(const Draft *draft, const Scrubber *scrubber, const Bundle *bundle,
                   bool has_history, GError **error) {
    g_autoptr(History) history = bundle_history(bundle, HISTORY_TEMPORARY, error);
    g_autoptr(GHashTable) copies = table_new(g_free);
    g_autoptr(GBytes) nothing = g_bytes_new("", 0);
    g_autofree char *empty = history ? history_add_blob(history, nothing, error) : NULL;
    Writer writer = {draft, scrubber, bundle, history, copies, empty, error};
    if (empty)
        write_timeline(&writer, has_history);
    if (*error)
        return false;
    write_fixes(&writer);
    write_licence(&writer);
    write_ranking(&writer);
    return !*error;
}

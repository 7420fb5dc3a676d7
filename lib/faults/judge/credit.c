/* Whether a pass is owed to an edit of the sources, and to what kind of edit. */
#include "faults/judge/trial.h"

#include "base/paths.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "store/history/hunks.h"

/* One build's side of the step from a failure to a pass. */
typedef struct {
    BuildRow *build;
    Tree *tree; /* only the sources of either side's code */
    Provenance *provenance;
} Side;

static void side_clear(Side *side) {
    build_row_free(side->build);
    g_clear_pointer(&side->tree, g_hash_table_unref);
    g_clear_pointer(&side->provenance, provenance_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

typedef struct {
    const Trial *trial;
    History *history;
    const Fault *fault;
    const Side *before;
    const Side *now;
    GPtrArray *edits; /* the paths of its sources that changed */
} Claim;

static bool differs(GHashTable *now, GHashTable *before, bool (*counts)(const char *)) {
    FOR_EACH_ENTRY (path, const char, content, now) {
        const char *earlier = g_hash_table_lookup(before, path);
        if (earlier && counts(path) && strcmp(earlier, content) != 0)
            return true;
    }
    return false;
}

static bool is_text(const char *path) {
    return !path_is_binary(path);
}

/* A source that the buggy revision lacks is new, unless it may have gone into an old object. */
static GPtrArray *find_edits(const Side *before, const Side *now) {
    GPtrArray *edits = strings_new();
    FOR_EACH_ENTRY (path, const char, blob, now->provenance->sources) {
        const TreeFile *file = g_hash_table_lookup(before->tree, path);
        if (file ? strcmp(file->blob, blob) != 0
                 : !strstr(before->provenance->flags, ARTIFACT_UNSEEN))
            g_ptr_array_add(edits, g_strdup(path));
    }
    FOR_EACH_ENTRY (path, void, blob, before->provenance->sources)
        if (path_is_script(path) && !g_hash_table_contains(now->tree, path))
            g_ptr_array_add(edits, g_strdup(path));
    return edits;
}

static Tree *whole_tree(const Claim *claim, int64_t id) {
    g_autoptr(BuildRow) build =
        store_build(claim->trial->storage->store, id, store_pending(claim->trial->storage->store));
    Tree *tree = build ? history_tree(claim->history, build->revision, NULL) : NULL;
    return tree ? tree : tree_new();
}

static bool has_uncompiled_edit(const Claim *claim) {
    g_autoptr(Tree) before = whole_tree(claim, claim->before->build->id);
    g_autoptr(Tree) now = whole_tree(claim, claim->now->build->id);
    FOR_EACH_ENTRY (path, void, file, before)
        if (workspace_is_source(path) && tree_differs_at(before, now, path) &&
            !g_hash_table_contains(claim->now->provenance->sources, path))
            return true;
    return false;
}

/* Why the step is no edit of the sources, or NULL if it is one. */
static const char *why_no_edit(const Claim *claim) {
    const Provenance *before = claim->before->provenance;
    const Provenance *now = claim->now->provenance;
    if (strcmp(claim->before->build->revision, claim->now->build->revision) == 0)
        return "no source changed";
    if (g_hash_table_size(before->sources) + g_hash_table_size(before->prebuilt) == 0)
        return "the sources of the failing program are not known";
    if (differs(now->prebuilt, before->prebuilt, path_is_binary))
        return has_uncompiled_edit(claim)
                   ? NULL
                   : "an object or library changed that was not built under afid";
    return claim->edits->len > 0 || differs(now->prebuilt, before->prebuilt, is_text)
               ? NULL
               : "none of its sources changed";
}

/* The flags of a program that afid did not see built are known only as far as they show in it. */
static bool flags_agree(const char *a, const char *b) {
    if (!strstr(a, ARTIFACT_UNSEEN) && !strstr(b, ARTIFACT_UNSEEN))
        return strcmp(a, b) == 0;
    return !strstr(a, "-fsanitize") == !strstr(b, "-fsanitize") &&
           !strstr(a, "NDEBUG") == !strstr(b, "NDEBUG");
}

/* A hunk grows with each edit of a line beside it. */
static bool is_within(const Claim *claim, const Hunk *a, Tree *with_a, const Hunk *b,
                      Tree *with_b) {
    if (strcmp(a->path, b->path) != 0 || a->old_start < b->old_start ||
        a->old_start + a->old_lines > b->old_start + b->old_lines)
        return false;
    g_autoptr(GBytes) part = hunk_new_text(claim->history, with_a, a);
    g_autoptr(GBytes) whole = hunk_new_text(claim->history, with_b, b);
    return !part || g_bytes_get_size(part) == 0 ||
           (whole && g_bytes_get_size(whole) > 0 &&
            memmem(g_bytes_get_data(whole, NULL), g_bytes_get_size(whole),
                   g_bytes_get_data(part, NULL), g_bytes_get_size(part)));
}

/* While a rejected edit is there, the case passes whether it has been fixed or not. */
static bool holds_rejected_edit(const Claim *claim) {
    FOR_EACH (const Triple, triple, claim->fault->rejected) {
        if (triple->buggy != claim->before->build->id)
            continue;
        g_autoptr(Tree) before = whole_tree(claim, triple->buggy);
        g_autoptr(Tree) tree = whole_tree(claim, triple->fixed);
        g_autoptr(Tree) latest = whole_tree(claim, claim->now->build->id);
        g_autoptr(GPtrArray) then = hunks_between(claim->history, before, tree, NULL);
        g_autoptr(GPtrArray) now =
            then ? hunks_between(claim->history, before, latest, NULL) : NULL;
        if (!now)
            continue;
        FOR_EACH (const Hunk, rejected, then)
            FOR_EACH (const Hunk, hunk, now)
                if (is_within(claim, rejected, tree, hunk, latest))
                    return true;
    }
    return false;
}

/* A repository that uses SHA-256 has other ids for the same bytes. */
static bool is_committed(const Claim *claim, const char *path, const VcsFile *file,
                         const char *blob) {
    if (strlen(file->id) == strlen(blob) || !*blob)
        return strcmp(file->id, blob) == 0;
    g_autoptr(GBytes) theirs =
        vcs_committed_file(claim->trial->project->root, claim->now->build->head, path);
    g_autoptr(GBytes) ours = history_blob(claim->history, blob, NULL);
    return theirs && ours && g_bytes_equal(theirs, ours);
}

/* Whether its sources are all as HEAD has them, but for untracked ones that were not edited. */
static bool is_clean(const Claim *claim) {
    g_autoptr(GHashTable) committed =
        vcs_commit_files(claim->trial->project->root, claim->now->build->head);
    FOR_EACH_ENTRY (path, const char, blob, claim->now->provenance->sources) {
        const VcsFile *file = g_hash_table_lookup(committed, path);
        if (file ? !is_committed(claim, path, file, blob) : strings_contain(claim->edits, path))
            return false;
    }
    return claim->edits->len > 0;
}

static bool is_revert(const Claim *claim) {
    const Trial *trial = claim->trial;
    const BuildRow *before = claim->before->build;
    const BuildRow *now = claim->now->build;
    if (store_first_build_of(trial->storage->store, trial->project->id, now->revision,
                             store_pending(trial->storage->store)) < claim->fault->found_build)
        return true;
    g_autoptr(BuildRow) found = store_build(trial->storage->store, trial->row->found_build,
                                            store_pending(trial->storage->store));
    if (!now->head)
        return false;
    bool is_own_head = g_strcmp0(now->head, before->head) == 0 ||
                       (found && g_strcmp0(now->head, found->head) == 0);
    bool is_older_branch =
        !is_own_head && g_strcmp0(now->branch, before->branch) != 0 &&
        vcs_commit_time(trial->project->root, now->head) < claim->fault->first_seen / NS_PER_S;
    return (is_own_head || is_older_branch) && is_clean(claim);
}

static bool edits_only_tests(const Claim *claim, const GArray *code) {
    g_autoptr(GHashTable) tests = test_sources_find(claim->trial, claim->history, code);
    FOR_EACH (const char, path, claim->edits)
        if (!g_hash_table_contains(tests, path) &&
            !settings_is_test_path(claim->trial->settings, path))
            return false;
    return claim->edits->len > 0 && !has_uncompiled_edit(claim);
}

/* A case may have no input for it to fall short of. */
static void doubt_early_exit(const Claim *claim, Verdict *verdict) {
    FOR_EACH (const char, path, claim->edits)
        if (early_exit_was_added(claim->history, path,
                                 g_hash_table_lookup(claim->before->tree, path),
                                 g_hash_table_lookup(claim->now->tree, path))) {
            verdict->result = RESULT_INCONCLUSIVE;
            verdict->resolution = RESOLUTION_NONE;
            verdict->settled = true;
            string_replace(&verdict->detail,
                           g_strdup_printf("an early return in %s cuts code off", path));
        }
}

static void credit_edit(const Claim *claim, bool has_failed_under_flags, Verdict *verdict) {
    const char *doubt = why_no_edit(claim);
    if (doubt)
        verdict_discredit(verdict, doubt);
    else if (!has_failed_under_flags)
        verdict_discredit(verdict, "the build flags are not those under which it failed");
    else if (holds_rejected_edit(claim))
        verdict_discredit(verdict, "the edit that was rejected is still there");
    else if (is_revert(claim))
        verdict->resolution = RESOLUTION_REVERTED;
    else if (edits_only_tests(claim, verdict->code))
        verdict->resolution = RESOLUTION_TEST_CHANGED;
    else
        doubt_early_exit(claim, verdict);
}

static bool read_sources(History *history, Side *side, const Side *other) {
    g_autoptr(GHashTable) paths = table_new(NULL);
    FOR_EACH_ENTRY (path, void, blob, side->provenance->sources)
        set_add(paths, path);
    FOR_EACH_ENTRY (path, void, blob, other->provenance->sources)
        set_add(paths, path);
    side->tree = side->build ? history_excerpt(history, side->build->revision, paths, NULL) : NULL;
    return side->tree != NULL;
}

void credit_pass(const Trial *trial, History *history, Verdict *verdict) {
    Store *store = trial->storage->store;
    g_autoptr(Fault) fault = store_fault(store, trial->row->fault, store_pending(store));
    g_autoptr(GPtrArray) verdicts =
        store_case_verdicts(store, trial->row->id, store_pending(store));
    const Verdict *last = NULL;
    bool has_failed_under_flags = false;
    FOR_EACH (const Verdict, earlier, verdicts)
        if (earlier->result == RESULT_FAIL && !earlier->stale && earlier->build < verdict->build) {
            last = earlier;
            has_failed_under_flags |=
                flags_agree(earlier->flags ? earlier->flags : "", verdict->flags);
        }
    if (!last || !fault) {
        verdict_discredit(verdict,
                          "the code that failed was stale, so no revision is known to fail");
        return;
    }
    g_auto(Side) before = {store_build(store, last->build, store_pending(store)), NULL,
                           provenance_new(store, last->code)};
    g_auto(Side) now = {store_build(store, verdict->build, store_pending(store)), NULL,
                        provenance_new(store, verdict->code)};
    if (!read_sources(history, &before, &now) || !read_sources(history, &now, &before)) {
        verdict_discredit(verdict, "the revision that failed cannot be read");
        return;
    }
    g_autoptr(GPtrArray) edits = find_edits(&before, &now);
    credit_edit(&(Claim){trial, history, fault, &before, &now, edits}, has_failed_under_flags,
                verdict);
}

/* Decides whether a pass is owed to an edit of the sources, and to what kind of edit: a fix, a
 * revert, or a change of the tests. It compares the build that passes with the last on which the
 * case failed. */
#include "faults/judge/test_code.h"

#include "faults/evidence/evidence.h"
#include "lang/lang.h"
#include "project/vcs.h"
#include "store/history/hunks.h"

/* The build on which the case failed, or the one on which it passes. */
typedef struct {
    BuildRow *build;
    Tree *tree; /* only the sources of either side's code */
    Provenance *provenance;
} BuildSide;

static void build_side_clear(BuildSide *side) {
    build_row_free(side->build);
    g_clear_pointer(&side->tree, g_hash_table_unref);
    g_clear_pointer(&side->provenance, provenance_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildSide, build_side_clear)

/* What the case's verdicts before this one say. */
typedef struct {
    int64_t failed; /* the last build on which it failed */
    bool has_failed_under_flags;
    /* Of the first fix since then, or else of the last pass that has any. */
    Resolution resolution;
    int64_t passed;         /* the build of that pass */
    bool was_left_out;      /* its test did not run in it */
    const Verdict *refuted; /* the last pass since then that verifying has found to be no fix */
} Past;

typedef struct {
    const Trial *trial;
    const CaseRow *row;
    History *history;
    const Fault *fault;
    const Past *past;
    const BuildSide *before;
    const BuildSide *now;
    GPtrArray *edits; /* the paths of the program's sources that changed */
    const TestCode *tests;
    GError **error;
} Comparison;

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

/* A source that the buggy revision lacks counts as an edit, unless the failing program had objects
 * that afid did not see compiled. It may have gone into one of those. */
static GPtrArray *find_edits(const BuildSide *before, const BuildSide *now, bool is_left_out) {
    GPtrArray *edits = strings_new();
    FOR_EACH_ENTRY (path, const char, blob, now->provenance->sources) {
        const TreeFile *file = g_hash_table_lookup(before->tree, path);
        if (file ? strcmp(file->blob, blob) != 0
                 : !strstr(before->provenance->flags, ARTIFACT_UNSEEN))
            g_ptr_array_add(edits, g_strdup(path));
    }
    /* A test also leaves the suite if its source is deleted, or is no longer built. */
    FOR_EACH_ENTRY (path, void, blob, before->provenance->sources)
        if (g_hash_table_contains(now->tree, path)
                ? is_left_out && !g_hash_table_contains(now->provenance->sources, path)
                : is_left_out || path_is_script(path) || framework_is_config(NULL, path))
            g_ptr_array_add(edits, g_strdup(path));
    return edits;
}

static Tree *whole_tree(const Comparison *comparison, int64_t id) {
    g_autoptr(BuildRow) build =
        store_build(comparison->trial->storage->store, id, comparison->error);
    Tree *tree =
        build ? history_tree(comparison->history, build->revision, comparison->error) : NULL;
    return tree ? tree : tree_new();
}

/* Whether a source changed that afid did not see go into the program. */
static bool has_uncompiled_edit(const Comparison *comparison) {
    g_autoptr(Tree) before = whole_tree(comparison, comparison->before->build->id);
    g_autoptr(Tree) now = whole_tree(comparison, comparison->now->build->id);
    FOR_EACH_ENTRY (path, void, file, before)
        if (language_is_compiled_source(path) && tree_differs_at(before, now, path) &&
            !g_hash_table_contains(comparison->now->provenance->sources, path))
            return true;
    return false;
}

/* Returns why no edit of the sources lies between the two builds, or NULL if one does. */
static const char *why_no_edit(const Comparison *comparison) {
    const Provenance *before = comparison->before->provenance;
    const Provenance *now = comparison->now->provenance;
    if (strcmp(comparison->before->build->revision, comparison->now->build->revision) == 0)
        return "no source changed";
    if (g_hash_table_size(before->sources) + g_hash_table_size(before->prebuilt) == 0)
        return "the sources of the failing program are not known";
    if (differs(now->prebuilt, before->prebuilt, path_is_binary))
        return has_uncompiled_edit(comparison)
                   ? NULL
                   : "an object or library changed that was not built under afid";
    return comparison->edits->len > 0 || differs(now->prebuilt, before->prebuilt, is_text)
               ? NULL
               : "none of its sources changed";
}

/* If afid did not see a program built, it knows only the flags that leave traces in the binary. */
static bool flags_agree(const char *a, const char *b) {
    if (!strstr(a, ARTIFACT_UNSEEN) && !strstr(b, ARTIFACT_UNSEEN))
        return strcmp(a, b) == 0;
    return !strstr(a, "-fsanitize") == !strstr(b, "-fsanitize") &&
           !strstr(a, "NDEBUG") == !strstr(b, "NDEBUG");
}

/* Whether hunk `a` is a part of hunk `b`. They need not be equal, since a hunk grows with each edit
 * of a line beside it. */
static bool is_within(const Comparison *comparison, const Hunk *a, Tree *with_a, const Hunk *b,
                      Tree *with_b) {
    if (strcmp(a->path, b->path) != 0 || a->old_start < b->old_start ||
        a->old_start + a->old_lines > b->old_start + b->old_lines)
        return false;
    g_autoptr(GBytes) part = hunk_new_text(comparison->history, with_a, a, comparison->error);
    g_autoptr(GBytes) whole = hunk_new_text(comparison->history, with_b, b, comparison->error);
    return !part || g_bytes_get_size(part) == 0 ||
           (whole && g_bytes_get_size(whole) > 0 &&
            memmem(g_bytes_get_data(whole, NULL), g_bytes_get_size(whole),
                   g_bytes_get_data(part, NULL), g_bytes_get_size(part)));
}

/* The hunks from the failing build to an earlier pass, by whether this build still has them. */
typedef struct {
    guint kept;
    guint undone;
} HunkCounts;

/* `counts` may be NULL, and then the hunks of all files count. */
static HunkCounts count_hunks_of(const Comparison *comparison, int64_t build,
                                 bool (*counts)(const Comparison *, const char *path)) {
    g_autoptr(Tree) before = whole_tree(comparison, comparison->before->build->id);
    g_autoptr(Tree) tree = whole_tree(comparison, build);
    g_autoptr(Tree) latest = whole_tree(comparison, comparison->now->build->id);
    g_autoptr(GPtrArray) then = hunks_between(comparison->history, before, tree, comparison->error);
    g_autoptr(GPtrArray) now =
        then ? hunks_between(comparison->history, before, latest, comparison->error) : NULL;
    HunkCounts result = {0};
    for (guint i = 0; now && i < then->len; i++) {
        const Hunk *earlier = then->pdata[i];
        if (counts && !counts(comparison, earlier->path))
            continue;
        bool is_kept = false;
        FOR_EACH (const Hunk, hunk, now)
            is_kept = is_kept || is_within(comparison, earlier, tree, hunk, latest);
        result.kept += is_kept;
        result.undone += !is_kept;
    }
    return result;
}

/* Whether an edit that the developer has rejected as a fix is still there. While it is, the case
 * passes whether it has been fixed or not. */
static bool holds_rejected_edit(const Comparison *comparison) {
    FOR_EACH (const Triple, triple, comparison->fault->rejected)
        if (triple->buggy == comparison->before->build->id &&
            count_hunks_of(comparison, triple->fixed, NULL).kept > 0)
            return true;
    return false;
}

static bool is_committed(const Comparison *comparison, const char *path, const VcsFile *file,
                         const char *blob) {
    if (strcmp(file->id, blob) == 0 || !*blob)
        return *blob;
    g_autofree char *absolute = g_build_filename(comparison->trial->project->root, path, NULL);
    g_autoptr(GBytes) ours = history_blob(comparison->history, blob, comparison->error);
    return ours && vcs_checks_out_as(file, absolute, ours);
}

/* Whether the program's sources are all as HEAD has them, but for untracked ones that were not
 * edited. */
static bool is_clean(const Comparison *comparison) {
    g_autoptr(GHashTable) committed =
        vcs_commit_files(comparison->trial->project->root, comparison->now->build->head);
    FOR_EACH_ENTRY (path, const char, blob, comparison->now->provenance->sources) {
        const VcsFile *file = g_hash_table_lookup(committed, path);
        if (file ? !is_committed(comparison, path, file, blob)
                 : strings_contain(comparison->edits, path))
            return false;
    }
    return comparison->edits->len > 0;
}

/* Whether the developer has only gone back: to a revision from before the fault, to a clean HEAD as
 * by `git stash`, or to an older branch. */
static bool is_revert(const Comparison *comparison) {
    const Trial *trial = comparison->trial;
    const BuildRow *before = comparison->before->build;
    const BuildRow *now = comparison->now->build;
    if (store_first_build_of(trial->storage->store, trial->project->id, now->revision,
                             comparison->error) < comparison->fault->found_build)
        return true;
    g_autoptr(BuildRow) found =
        store_build(trial->storage->store, comparison->row->found_build, comparison->error);
    if (!now->head)
        return false;
    bool is_own_head = g_strcmp0(now->head, before->head) == 0 ||
                       (found && g_strcmp0(now->head, found->head) == 0);
    bool is_older_branch =
        !is_own_head && g_strcmp0(now->branch, before->branch) != 0 &&
        vcs_commit_time(trial->project->root, now->head) < comparison->fault->first_seen / NS_PER_S;
    return (is_own_head || is_older_branch) && is_clean(comparison);
}

static TestEdit edit_at(const Comparison *comparison, const char *path) {
    return test_code_compare(comparison->tests, comparison->before->tree, comparison->now->tree,
                             path, comparison->error);
}

static TestEdit whole_edit(const Comparison *comparison) {
    TestEdit all = {0};
    FOR_EACH (const char, path, comparison->edits) {
        TestEdit edit = edit_at(comparison, path);
        all = (TestEdit){all.tests || edit.tests, all.code || edit.code};
    }
    all.code = all.code || (all.tests && has_uncompiled_edit(comparison));
    return all;
}

static void set_resolution(Verdict *verdict, Resolution resolution, const char *detail) {
    verdict->resolution = resolution;
    string_replace(&verdict->detail, g_strdup(detail));
}

/* A file that has been added and deleted since the failure is in neither side's sources. */
static bool holds_test_code(const Comparison *comparison, const char *path) {
    const Case *test_case = comparison->row->body;
    return g_hash_table_contains(comparison->tests->whole, path) ||
           g_hash_table_contains(comparison->tests->partial, path) ||
           framework_is_test_file(test_case->framework, path) ||
           framework_is_config(test_case, path);
}

/* A pass that came with edited tests waits for the old tests to be tried (prove/old_tests.c). That
 * takes a rebuild, so it is done only when a test starts to pass or an edit of the tests is undone,
 * and not for each later build. */
static void doubt_edited_tests(const Comparison *comparison, TestEdit edit, Verdict *verdict) {
    const Past *past = comparison->past;
    bool follows_test_change = past->resolution == RESOLUTION_TEST_CHANGED;
    if (verdict->resolution != RESOLUTION_FIXED || comparison->row->origin ||
        resolution_is_fix(past->resolution))
        return;
    if (edit.tests && follows_test_change && !past->was_left_out &&
        count_hunks_of(comparison, past->passed, holds_test_code).undone == 0)
        set_resolution(verdict, RESOLUTION_TEST_CHANGED, "its test is still changed");
    else if (edit.tests || follows_test_change || past->resolution == RESOLUTION_UNDECIDED)
        set_resolution(verdict, RESOLUTION_UNDECIDED,
                       "its old test is yet to be tried on this code");
}

/* What made an earlier pass no fix is mostly still in the code. So a later pass is not announced
 * until it has been verified too, and is not worth that unless the program's sources differ. */
static void doubt_after_refutation(const Comparison *comparison, Verdict *verdict) {
    const Verdict *refuted = comparison->past->refuted;
    if (!refuted || comparison->row->origin || resolution_is_fix(comparison->past->resolution) ||
        verdict->resolution == RESOLUTION_TEST_CHANGED)
        return;
    g_autoptr(Tree) then = whole_tree(comparison, refuted->build);
    g_autoptr(Tree) now = whole_tree(comparison, comparison->now->build->id);
    g_autoptr(GPtrArray) changes = tree_changes(then, now);
    bool is_same = g_strcmp0(refuted->flags, verdict->flags) == 0;
    FOR_EACH (const char, path, changes)
        is_same &= !g_hash_table_contains(comparison->now->provenance->sources, path) &&
                   !language_is_compiled_source(path);
    is_same &= g_hash_table_size(comparison->now->provenance->prebuilt) == 0 || changes->len == 0;
    verdict->settled = is_same;
    if (is_same)
        set_resolution(verdict, refuted->resolution, refuted->detail);
    else if (!verdict_stops_short(verdict))
        set_resolution(verdict, RESOLUTION_UNDECIDED, VERDICT_TO_BE_VERIFIED);
}

/* A pass that verifying may well refute is not announced until it has been verified. */
static void doubt_by_look(const Comparison *comparison, Verdict *verdict) {
    if (!resolution_is_fix(verdict->resolution) || resolution_is_fix(comparison->past->resolution))
        return;
    if (verdict_stops_short(verdict))
        verdict->resolution = comparison->row->origin ? RESOLUTION_NONE : RESOLUTION_UNDECIDED;
    else if (!comparison->row->origin &&
             evidence_doubts_edit(comparison->history, comparison->before->tree,
                                  comparison->now->tree, comparison->row->body, comparison->error))
        set_resolution(verdict, RESOLUTION_UNDECIDED, VERDICT_TO_BE_VERIFIED);
}

/* Whether the suite has a failure that it did not have when the case last failed. */
static bool has_new_failure(const Comparison *comparison) {
    const ReplayOutcome *outcome = comparison->trial->outcome;
    if (!outcome || !outcome->tests)
        return false;
    if (!test_report_has_failed_test(outcome->tests))
        return outcome->process_failure && outcome->tests->results->len > 1;
    g_autoptr(TestNames) before =
        store_test_names(comparison->trial->storage->store, comparison->row->suite,
                         comparison->before->build->id, comparison->error);
    g_autoptr(TestNames) now = test_report_names(outcome->tests);
    if (!before)
        return false;
    guint known = before->failed->len;
    strings_add_missing(before->failed, now->failed);
    return before->failed->len > known;
}

/* A report may look complete although the suite gave up after a failure, as when the `main` of a
 * cmocka program returns after its first failing group. */
static void doubt_missing_test(const Comparison *comparison, Verdict *verdict) {
    FOR_EACH (const char, path, comparison->edits)
        if (holds_test_code(comparison, path))
            return;
    if (!has_new_failure(comparison))
        return;
    verdict->result = RESULT_INCONCLUSIVE;
    set_resolution(verdict, RESOLUTION_NONE,
                   "its test did not run, and the suite may have stopped at another failure");
}

static void credit_edit(const Comparison *comparison, Verdict *verdict) {
    const char *doubt = why_no_edit(comparison);
    if (!doubt && !comparison->past->has_failed_under_flags)
        doubt = "the build flags are not those under which it failed";
    if (!doubt && holds_rejected_edit(comparison))
        doubt = "the edit that was rejected is still there";
    const char *input = case_former_input(comparison->row->body, comparison->trial->project->root,
                                          comparison->edits);
    g_autofree char *edited = input ? g_strconcat(input, VERDICT_EDITED_INPUT, NULL) : NULL;
    doubt = doubt ? doubt : edited;
    if (doubt)
        verdict_discredit(verdict, doubt);
    if (doubt)
        return;
    if (verdict->resolution == RESOLUTION_TEST_CHANGED) {
        doubt_missing_test(comparison, verdict);
        return;
    }
    TestEdit edit = whole_edit(comparison);
    if (edit.tests && !edit.code) {
        set_resolution(verdict, RESOLUTION_TEST_CHANGED, "only test code changed");
    } else if (is_revert(comparison)) {
        verdict->resolution = RESOLUTION_REVERTED;
    } else {
        doubt_edited_tests(comparison, edit, verdict);
        doubt_by_look(comparison, verdict);
        doubt_after_refutation(comparison, verdict);
    }
}

static bool read_sources(History *history, BuildSide *side, const BuildSide *other,
                         GError **error) {
    g_autoptr(GHashTable) paths = table_new(NULL);
    set_add_keys(paths, side->provenance->sources);
    set_add_keys(paths, other->provenance->sources);
    side->tree = side->build ? history_excerpt(history, side->build->revision, paths, error) : NULL;
    return side->tree != NULL;
}

/* Compares the verdict's build with the one on which the case last failed. */
static void compare(const Trial *trial, const CaseRow *row, History *history, const Fault *fault,
                    const Past *past, Verdict *verdict, GError **error) {
    Store *store = trial->storage->store;
    g_autoptr(Verdict) last = store_verdict_on(store, row->id, past->failed, error);
    if (!last)
        return;
    g_auto(BuildSide) before = {store_build(store, last->build, error), NULL,
                                provenance_new(store, last->code, error)};
    g_auto(BuildSide) now = {store_build(store, verdict->build, error), NULL,
                             provenance_new(store, verdict->code, error)};
    if (!read_sources(history, &before, &now, error) ||
        !read_sources(history, &now, &before, error)) {
        error_set(error, AFID_ERROR_FAILED, 0, "the build that failed is not in the store");
        return;
    }
    g_autoptr(GPtrArray) edits =
        find_edits(&before, &now, verdict->resolution == RESOLUTION_TEST_CHANGED);
    g_autoptr(TestCode) tests = test_sources_find(trial, history, last, verdict, error);
    credit_edit(&(Comparison){trial, row, history, fault, past, &before, &now, edits, tests, error},
                verdict);
}

static void add_to_past(Past *past, const Verdict *earlier, const Verdict *pass) {
    if (earlier->stale || earlier->build >= pass->build)
        return;
    if (earlier->result == RESULT_FAIL) {
        *past = (Past){.failed = earlier->build,
                       .has_failed_under_flags =
                           past->has_failed_under_flags ||
                           flags_agree(earlier->flags ? earlier->flags : "", pass->flags)};
    } else if (verdict_is_refuted(earlier)) {
        past->refuted = earlier;
    } else if (earlier->resolution != RESOLUTION_NONE && !resolution_is_fix(past->resolution)) {
        past->resolution = earlier->resolution;
        past->passed = earlier->build;
        past->was_left_out = g_strcmp0(earlier->detail, VERDICT_LEFT_OUT) == 0;
    }
}

void credit_pass(const Trial *trial, const CaseRow *row, History *history, Verdict *verdict,
                 GError **error) {
    Store *store = trial->storage->store;
    g_autoptr(Fault) fault = store_fault(store, row->fault, error);
    g_autoptr(GPtrArray) verdicts = store_case_results(store, row->id, error);
    Past past = {0};
    bool has_failed = false;
    FOR_EACH (const Verdict, earlier, verdicts) {
        has_failed |= earlier->result == RESULT_FAIL;
        add_to_past(&past, earlier, verdict);
    }
    if (!past.failed || !fault) {
        verdict->resolution = RESOLUTION_NONE;
        if (has_failed)
            verdict_discredit(verdict,
                              "the code that failed was stale, so no revision is known to fail");
        return;
    }
    g_autofree char *question = g_strdup_printf(
        "credit %" PRId64 " %" PRId64 " %" PRId64 " %d %d %d %d %" PRId64 " %" PRId64 " %" PRId64,
        past.failed, past.passed, row->found_build, past.has_failed_under_flags, past.resolution,
        past.was_left_out, verdict->resolution, fault->first_seen,
        fault->rejected->len > 0 ? fault->id : 0,
        past.refuted || verdict->resolution == RESOLUTION_HANDLED ? row->id : 0);
    const Verdict *answer = g_hash_table_lookup(trial->credits, question);
    if (answer) {
        verdict->result = answer->result;
        verdict->resolution = answer->resolution;
        verdict->settled = answer->settled;
        string_replace(&verdict->detail, g_strdup(answer->detail));
        return;
    }
    /* A revision that is lost costs this pass its credit, but holds up no other work. */
    g_autoptr(GError) loss = NULL;
    compare(trial, row, history, fault, &past, verdict, &loss);
    if (loss && !error_pass_storage(error, loss))
        verdict_discredit(verdict, loss->message);
    g_hash_table_insert(trial->credits, g_steal_pointer(&question),
                        record_copy(&verdict_schema, verdict));
    g_debug("the pass of case %d on build %d has the resolution \"%s\"%s%s", (int)verdict->case_id,
            (int)verdict->build, resolution_names[verdict->resolution],
            verdict->resolution == RESOLUTION_NONE ? ": " : "",
            verdict->resolution == RESOLUTION_NONE ? verdict->detail : "");
}

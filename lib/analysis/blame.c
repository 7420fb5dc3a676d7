/* Searches afid's revisions, and then the developer's commits, for where a case began to fail. */
#include "analysis/analysis.h"

#include "faults/prove/fault_job.h"
#include "lang/lang.h"
#include "project/vcs.h"
#include "util/search/search.h"

enum {
    MAX_COMMITS = 100000
};

DEFINE_RECORD(Blame, blame, FIELD(Blame, introduced, TEXT), FIELD(Blame, before, TEXT),
              FIELD(Blame, other_failure, TEXT), FIELD(Blame, is_commit, FLAG),
              FIELD(Blame, is_exact, FLAG), FIELD(Blame, skipped, TEXTS),
              FIELD(Blame, rebuilds, NUMBER));

typedef struct {
    FaultJob *job;
    Blame *blame;
    Verdict *failure;  /* the first since the fault was found, or since it came back */
    int64_t last_pass; /* the build before that on which it passed, or 0 */
    Tree *failing;
    GPtrArray *builds;    /* BuildRow, from the failing one back */
    GPtrArray *commits;   /* the developer's, which come after those in the search */
    GHashTable *tracked;  /* the files of the newest commit */
    GHashTable *blobs;    /* by a blob's id in the developer's repository: its id in the history */
    GHashTable *failures; /* by the name of a revision or commit: how else the case fails there */
    GHashTable *answers;  /* by a commit's name: its Answer, since lines of commits overlap */
    char *absent;         /* what a partial clone lacks of the commit that was read last, or NULL */
} BlameSearch;

static void blame_search_clear(BlameSearch *search) {
    verdict_free(search->failure);
    g_clear_pointer(&search->failing, g_hash_table_unref);
    g_clear_pointer(&search->builds, g_ptr_array_unref);
    g_clear_pointer(&search->commits, g_ptr_array_unref);
    g_clear_pointer(&search->tracked, g_hash_table_unref);
    g_clear_pointer(&search->blobs, g_hash_table_unref);
    g_clear_pointer(&search->failures, g_hash_table_unref);
    g_clear_pointer(&search->answers, g_hash_table_unref);
    g_free(search->absent);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BlameSearch, blame_search_clear)

/* Only the verdicts since the fault's last fix count. If it is fixed now, that is the fix before.
 */
static void find_first_failure(BlameSearch *search) {
    const Fault *fault = search->job->fault;
    guint ended = fault->triples->len - (fault->state == STATE_FIXED && fault->triples->len > 0);
    int64_t since = ended > 0 ? ((const Triple *)fault->triples->pdata[ended - 1])->fixed : 0;
    g_autoptr(GPtrArray) verdicts =
        store_fault_verdicts(search->job->storage.store, fault->id, &search->job->error);
    FOR_EACH (const Verdict, verdict, verdicts) {
        if (verdict->stale || verdict->build < since || search->failure)
            continue;
        if (verdict->result == RESULT_FAIL)
            search->failure = record_copy(&verdict_schema, verdict);
        else if (since && verdict->result == RESULT_PASS && verdict->resolution != RESOLUTION_NONE)
            search->last_pass = verdict->build;
    }
}

/* Lists the builds that lead to the failing one, and the commits before them. Builds in a row that
 * have the same revision count as one. */
static void find_candidates(BlameSearch *search) {
    const Project *project = search->job->project;
    search->builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_row_free);
    g_autoptr(GPtrArray) all =
        store_builds(search->job->storage.store, project->id, &search->job->error);
    const BuildRow *later = NULL;
    for (guint i = all->len; i-- > 0;) {
        const BuildRow *build = all->pdata[i];
        if (build->id > search->failure->build || build->id < search->last_pass ||
            (later && !vcs_continues(project->root, (Checkout){build->branch, build->head},
                                     (Checkout){later->branch, later->head})))
            continue;
        if (!later || strcmp(later->revision, build->revision) != 0)
            g_ptr_array_add(search->builds, record_copy(&build_row_schema, build));
        later = build;
    }
    const char *head = later && !search->last_pass ? later->head : NULL;
    search->commits = vcs_first_parents(project->root, head, NULL, MAX_COMMITS);
    search->tracked = vcs_commit_files(project->root, head);
}

/* A partial clone lacks old versions of files, and nothing is downloaded. A commit is tried without
 * those that are not code, such as documents. Returns the name of any other that it lacks, or NULL.
 */
static char *drop_absent_files(const BlameSearch *search, const char *commit, GHashTable *files) {
    const FaultJob *job = search->job;
    const char *scripts = ((const CaseRow *)job->cases->pdata[0])->body->script_extensions;
    g_autoptr(GHashTable) absent = vcs_absent_objects(job->project->root, commit);
    if (g_hash_table_size(files) == 0 && g_hash_table_size(absent) > 0)
        return g_strdup("its folders");
    g_autoptr(GPtrArray) paths = table_sorted_keys(files);
    FOR_EACH (const char, path, paths) {
        const VcsFile *file = g_hash_table_lookup(files, path);
        if (!g_hash_table_contains(absent, file->id) ||
            history_has_blob(job->context.history, file->id))
            continue;
        if (language_is_compiled_source(path) || (scripts && path_has_extension(path, scripts)))
            return g_strdup(path);
        g_hash_table_remove(files, path);
    }
    return NULL;
}

static bool copy_blobs_from(BlameSearch *search, const char *folder, const GPtrArray *ids) {
    FaultJob *job = search->job;
    g_autoptr(GPtrArray) contents = vcs_blobs(folder, ids);
    for (guint i = 0; contents && i < contents->len; i++)
        g_hash_table_replace(
            search->blobs, g_strdup(ids->pdata[i]),
            history_add_blob(job->context.history, contents->pdata[i], &job->error));
    return contents && !job->error;
}

static bool copy_blobs(BlameSearch *search, GHashTable *files) {
    g_autoptr(GHashTable) lacking = table_new((GDestroyNotify)g_ptr_array_unref); /* by folder */
    FOR_EACH_ENTRY (path, VcsFile, file, files) {
        if (g_hash_table_contains(search->blobs, file->id))
            continue;
        if (history_has_blob(search->job->context.history, file->id)) {
            g_hash_table_insert(search->blobs, g_strdup(file->id), g_strdup(file->id));
            continue;
        }
        if (!g_hash_table_contains(lacking, file->folder))
            g_hash_table_insert(lacking, g_strdup(file->folder), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(lacking, file->folder), file->id);
    }
    FOR_EACH_ENTRY (folder, const GPtrArray, ids, lacking)
        if (!copy_blobs_from(search, folder, ids))
            return false;
    return true;
}

/* Sources that git does not track are taken to have been there all along. */
static Tree *tree_of_commit(BlameSearch *search, const char *commit) {
    g_autoptr(GHashTable) files = vcs_commit_files(search->job->project->root, commit);
    string_replace(&search->absent, drop_absent_files(search, commit, files));
    if (search->absent || !copy_blobs(search, files))
        return NULL;
    Tree *tree = tree_new();
    FOR_EACH_ENTRY (path, void, file, search->failing)
        if (!g_hash_table_contains(search->tracked, path))
            tree_take(tree, search->failing, path);
    FOR_EACH_ENTRY (path, const VcsFile, file, files)
        tree_set(tree, path, g_hash_table_lookup(search->blobs, file->id), file->mode);
    return tree;
}

/* Returns the recipe of the case's code as of that build. It is empty if there was none yet. */
static Recipe *recipe_as_of(const BlameSearch *search, int64_t build) {
    FaultJob *job = search->job;
    const CaseRow *row = job->cases->pdata[0];
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GPtrArray) artifacts =
        store_code_as_of(job->storage.store, row->project, build, &job->error);
    FOR_EACH (const Artifact, artifact, artifacts)
        if (strings_contain(row->places, artifact->place))
            g_array_append_val(ids, artifact->id);
    return fault_job_recipe(job, ids);
}

/* The failing build's calls come first, since it may take their sanitizer to show the fault. Then
 * come the calls of the revision's own build, and then the top-level command. */
static Runner *runner_for(const BlameSearch *search, Tree *tree, const BuildRow *build) {
    FaultJob *job = search->job;
    Runner *runner = fault_job_runner(job);
    g_autoptr(Recipe) calls = fault_job_recipe(job, search->failure->code);
    g_autoptr(Recipe) command = record_copy(&recipe_schema, calls);
    g_autoptr(Recipe) own = recipe_as_of(search, build ? build->id : 0);
    g_autoptr(GPtrArray) changes = tree_changes(tree, search->failing);
    g_autoptr(GHashTable) fed = table_new(NULL);
    recipe_find_fed_leaves(calls, changes, fed);
    recipe_withhold(command, fed);
    recipe_take_leaves(calls, own, NULL);
    bool has_own = own->calls->len > 0;
    bool has_other = has_own && !recipe_has_same_calls(calls, own);
    if (has_own || g_hash_table_size(fed) == 0)
        runner_add_recipe(runner, g_steal_pointer(&calls), BUILD_BY_CALLS);
    if (has_other)
        runner_add_recipe(runner, g_steal_pointer(&own), BUILD_BY_CALLS);
    if (command->command)
        runner_add_recipe(runner, g_steal_pointer(&command), BUILD_BY_COMMAND);
    return runner;
}

static const char *name_at(const BlameSearch *search, guint index) {
    return index < search->builds->len ? ((const BuildRow *)search->builds->pdata[index])->revision
                                       : search->commits->pdata[index - search->builds->len];
}

static Tree *tree_at(BlameSearch *search, guint index) {
    return index < search->builds->len
               ? fault_job_tree(search->job, ((const BuildRow *)search->builds->pdata[index])->id)
               : tree_of_commit(search, name_at(search, index));
}

static Answer rebuild_and_run(BlameSearch *search, guint index) {
    FaultJob *job = search->job;
    const BuildRow *build = index < search->builds->len ? search->builds->pdata[index] : NULL;
    if (build && build->id == search->last_pass)
        return ANSWER_NO;
    budget_report(job->budget, "rebuilding %s %.10s, %u back", build ? "revision" : "commit",
                  name_at(search, index), index);
    g_autoptr(Tree) tree = tree_at(search, index);
    g_autoptr(Runner) runner = tree ? runner_for(search, tree, build) : NULL;
    g_autoptr(CheckResult) result =
        tree ? fault_job_check(job, runner, tree, RUN_UNTIL_SURE) : NULL;
    if (fault_job_has_stopped(job))
        return ANSWER_STOP;
    if (result && result->repeats)
        return ANSWER_YES;
    /* A failure of another kind counts as good too, if the run met no bound. */
    if (result && !result->build_failure && fix_check_was_served(result->run) &&
        result->outcome->report->ending == ENDING_EXITED) {
        g_hash_table_replace(search->failures, g_strdup(name_at(search, index)),
                             g_strdup(result->summary));
        return ANSWER_NO;
    }
    g_autofree char *what = result ? check_result_describe(result)
                            : search->absent
                                ? g_strdup_printf("lacks %s in this partial clone", search->absent)
                                : g_strdup("cannot be read");
    g_autofree char *line = g_strconcat(name_at(search, index), " ", what, NULL);
    strings_add_once(search->blame->skipped, line);
    return ANSWER_UNKNOWN;
}

/* The index counts back through the builds, and then on through the commits. */
static Answer fails_already(guint index, void *context) {
    BlameSearch *search = context;
    gpointer known;
    if (fault_job_has_stopped(search->job))
        return ANSWER_STOP;
    if (g_hash_table_lookup_extended(search->answers, name_at(search, index), NULL, &known))
        return (Answer)GPOINTER_TO_INT(known);
    Answer answer = rebuild_and_run(search, index);
    if (index >= search->builds->len)
        g_hash_table_insert(search->answers, g_strdup(name_at(search, index)),
                            GINT_TO_POINTER(answer));
    return answer;
}

static void take_boundary(BlameSearch *search, Boundary boundary, Tree **before) {
    Blame *blame = search->blame;
    FaultJob *job = search->job;
    string_replace(&blame->introduced, g_strdup(name_at(search, boundary.last_yes)));
    blame->is_commit = boundary.last_yes >= search->builds->len;
    blame->is_exact = boundary.last_yes + 1 == boundary.first_no;
    if (boundary.first_no == search->builds->len + search->commits->len)
        return;
    string_replace(&blame->before, g_strdup(name_at(search, boundary.first_no)));
    string_replace(&blame->other_failure,
                   g_strdup(g_hash_table_lookup(search->failures, blame->before)));
    if (before && !error_is_storage(job->error)) {
        g_autoptr(GError) stop = g_steal_pointer(&job->error);
        g_clear_pointer(before, g_hash_table_unref);
        *before = tree_at(search, boundary.first_no);
        error_pass(&job->error, stop);
    }
}

/* Searches a line of commits: `tip` and its first parents, back to the first that `good` has too.
 * Item 0 is Blame.introduced, which is known to fail. */
static Boundary search_line(BlameSearch *search, const char *tip, const char *good) {
    const char *root = search->job->project->root;
    g_ptr_array_set_size(search->builds, 0);
    g_ptr_array_unref(search->commits);
    GPtrArray *line = search->commits = vcs_first_parents(root, tip, good, MAX_COMMITS);
    g_autoptr(GPtrArray) bases = vcs_parents(root, line->len ? line->pdata[line->len - 1] : NULL);
    if (line->len == 0 || bases->len > 0)
        g_ptr_array_add(line, g_strdup(line->len == 0 ? tip : bases->pdata[0]));
    g_ptr_array_insert(line, 0, g_strdup(search->blame->introduced));
    return search_boundary(line->len, fails_already, search);
}

static bool whole_line_fails(const BlameSearch *search, Boundary boundary) {
    return boundary.last_yes + 1 == search->commits->len;
}

/* A revision may bring commits, as after a pull. If the fault came with one of those, and not with
 * an uncommitted edit, that commit is the answer. */
static void enter_revision(BlameSearch *search, Boundary builds, Tree **before) {
    g_autofree char *good = g_strdup(((BuildRow *)search->builds->pdata[builds.first_no])->head);
    g_autofree char *bad = g_strdup(((BuildRow *)search->builds->pdata[builds.last_yes])->head);
    if (!good || !bad || strcmp(good, bad) == 0)
        return;
    g_hash_table_unref(search->tracked);
    search->tracked = vcs_commit_files(search->job->project->root, bad);
    g_hash_table_remove_all(search->answers);
    Boundary boundary = search_line(search, bad, good);
    if (boundary.last_yes > 0 && !whole_line_fails(search, boundary))
        take_boundary(search, boundary, before);
}

/* If Blame.introduced is a merge, and a branch that it brought fails already, the answer is sought
 * there. Returns whether it has changed. */
static bool enter_merge(BlameSearch *search, Tree **before) {
    Blame *blame = search->blame;
    g_autoptr(GPtrArray) parents = vcs_parents(search->job->project->root, blame->introduced);
    for (guint i = 1; i < parents->len; i++) {
        Boundary boundary = search_line(search, parents->pdata[i], parents->pdata[0]);
        /* The branch began before a fix, and the merge has undone that. */
        if (whole_line_fails(search, boundary) && search->last_pass)
            continue;
        if (whole_line_fails(search, boundary))
            boundary = search_line(search, parents->pdata[i], NULL);
        if (boundary.last_yes > 0) {
            take_boundary(search, boundary, before);
            return true;
        }
        blame->is_exact &= boundary.first_no == 1;
    }
    return false;
}

/* If `before` is not NULL, it gets the tree of Blame.before. */
static Blame *find_first_failing(FaultJob *job, Tree **before, GError **error) {
    job->check.needs_input_read = true;
    g_autoptr(Blame) blame = blame_new();
    g_auto(BlameSearch) search = {.job = job,
                                  .blame = blame,
                                  .blobs = table_new(g_free),
                                  .failures = table_new(g_free),
                                  .answers = table_new(NULL)};
    find_first_failure(&search);
    g_autoptr(CaseRow) row =
        search.failure ? store_case(job->storage.store, search.failure->case_id, &job->error)
                       : NULL;
    if (job->error) {
        g_propagate_error(error, g_error_copy(job->error));
        return NULL;
    }
    if (!row)
        return FAIL_WITH(NULL, error, "no revision is known on which it fails%s%s",
                         job->fault->reason ? ": " : "",
                         job->fault->reason ? job->fault->reason : "");
    fault_job_use_build(job, search.failure->build);
    fault_job_add_case(job, row);
    search.failing = fault_job_tree(job, job->build);
    find_candidates(&search);
    if (search.builds->len == 0) {
        error_pass(error, job->error);
        return FAIL_WITH(NULL, error, "its build is missing from the store");
    }
    guint count = search.builds->len + search.commits->len;
    Boundary boundary = search_boundary(count, fails_already, &search);
    take_boundary(&search, boundary, before);
    if (boundary.first_no < search.builds->len && !fault_job_has_stopped(job))
        enter_revision(&search, boundary, before);
    while (blame->is_commit && enter_merge(&search, before)) {
    }
    blame->rebuilds = job->rebuilds;
    return g_steal_pointer(&blame);
}

Blame *blame_fault(FaultJob *job, GError **error) {
    return find_first_failing(job, NULL, error);
}

Tree *blame_last_passing_tree(const FaultJob *job, const Budget *budget, GError **error) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_row_free);
    g_autoptr(GPtrArray) checked = g_ptr_array_new_with_free_func(g_free);
    FaultJob own = *job;
    own.context.budget = own.budget = (Budget *)budget;
    own.cases = cases;
    own.checked = checked;
    own.error = NULL;
    /* The result only breaks ties in a ranking, which is not worth waiting long for a hang. */
    if (job->fault->failure->kind == KIND_HANG)
        own.check.options.time_bound = runner_hang_bound(0);
    Tree *before = NULL;
    blame_free(find_first_failing(&own, &before, NULL));
    error_pass_storage(error, own.error);
    g_clear_error(&own.error);
    return before;
}

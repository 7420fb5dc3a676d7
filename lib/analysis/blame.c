/* Searches afid's revisions, and then the developer's commits, for where a case began to fail. */
#include "faults/prove/fault_job.h"

#include "base/paths.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "util/search/search.h"

enum {
    MAX_COMMITS = 100000
};

DEFINE_RECORD(Blame, blame, FIELD(Blame, introduced, TEXT), FIELD(Blame, before, TEXT),
              FIELD(Blame, is_commit, FLAG), FIELD(Blame, is_exact, FLAG),
              FIELD(Blame, skipped, TEXTS), FIELD(Blame, rebuilds, NUMBER));

typedef struct {
    FaultJob *job;
    Blame *blame;
    Verdict *failure;  /* the first of this spell of failing */
    int64_t last_pass; /* the build before that on which it passed, or 0 */
    Tree *failing;
    GPtrArray *builds;   /* BuildRow, from the failing one back */
    GPtrArray *commits;  /* from before the oldest of those back */
    GHashTable *tracked; /* the files of the newest commit */
    GHashTable *blobs;   /* by an id of the developer's repository: that in the history */
    char *absent;        /* what a partial clone lacks of the commit that was read last, or NULL */
} Hunt;

static void hunt_clear(Hunt *hunt) {
    verdict_free(hunt->failure);
    g_clear_pointer(&hunt->failing, g_hash_table_unref);
    g_clear_pointer(&hunt->builds, g_ptr_array_unref);
    g_clear_pointer(&hunt->commits, g_ptr_array_unref);
    g_clear_pointer(&hunt->tracked, g_hash_table_unref);
    g_clear_pointer(&hunt->blobs, g_hash_table_unref);
    g_free(hunt->absent);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hunt, hunt_clear)

static void find_first_failure(Hunt *hunt) {
    const Fault *fault = hunt->job->fault;
    guint ended = fault->triples->len - (fault->state == STATE_FIXED && fault->triples->len > 0);
    int64_t since = ended > 0 ? ((const Triple *)fault->triples->pdata[ended - 1])->fixed : 0;
    g_autoptr(GPtrArray) verdicts = store_fault_verdicts(hunt->job->storage.store, fault->id,
                                                         store_pending(hunt->job->storage.store));
    FOR_EACH (const Verdict, verdict, verdicts) {
        if (verdict->stale || verdict->build < since || hunt->failure)
            continue;
        if (verdict->result == RESULT_FAIL)
            hunt->failure = record_copy(&verdict_schema, verdict);
        else if (since && verdict->result == RESULT_PASS && verdict->resolution != RESOLUTION_NONE)
            hunt->last_pass = verdict->build;
    }
}

/* Of several builds in a row with one revision, the first stands for all. */
static void find_candidates(Hunt *hunt) {
    const Project *project = hunt->job->project;
    hunt->builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_row_free);
    g_autoptr(GPtrArray) all = store_builds(hunt->job->storage.store, project->id,
                                            store_pending(hunt->job->storage.store));
    const BuildRow *later = NULL;
    for (guint i = all->len; i-- > 0;) {
        const BuildRow *build = all->pdata[i];
        if (build->id > hunt->failure->build || build->id < hunt->last_pass ||
            (later && !vcs_continues(project->root, (Checkout){build->branch, build->head},
                                     (Checkout){later->branch, later->head})))
            continue;
        if (!later || strcmp(later->revision, build->revision) != 0)
            g_ptr_array_add(hunt->builds, record_copy(&build_row_schema, build));
        later = build;
    }
    const char *head = later && !hunt->last_pass ? later->head : NULL;
    hunt->commits = vcs_first_parents(project->root, head, MAX_COMMITS);
    hunt->tracked = vcs_commit_files(project->root, head);
}

/* A partial clone lacks old versions of files, and nothing is downloaded. A commit is tried without
 * those that are not code, such as documents. Returns the name of any other that it lacks, or NULL.
 */
static char *drop_absent_files(const Hunt *hunt, const char *commit, GHashTable *files) {
    const FaultJob *job = hunt->job;
    const char *scripts = ((const CaseRow *)job->cases->pdata[0])->body->script_extensions;
    g_autoptr(GHashTable) absent = vcs_absent_objects(job->project->root, commit);
    if (g_hash_table_size(files) == 0 && g_hash_table_size(absent) > 0)
        return g_strdup("its folders");
    g_autoptr(GPtrArray) paths = table_sorted_keys(files);
    FOR_EACH (const char, path, paths) {
        const VcsFile *file = g_hash_table_lookup(files, path);
        if (!g_hash_table_contains(absent, file->id) ||
            history_has_blob(job->site.history, file->id))
            continue;
        if (workspace_is_source(path) || (scripts && path_has_extension(path, scripts)))
            return g_strdup(path);
        g_hash_table_remove(files, path);
    }
    return NULL;
}

static bool copy_blobs(Hunt *hunt, GHashTable *files) {
    FaultJob *job = hunt->job;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    FOR_EACH_ENTRY (path, VcsFile, file, files) {
        if (g_hash_table_contains(hunt->blobs, file->id))
            continue;
        if (history_has_blob(job->site.history, file->id))
            g_hash_table_insert(hunt->blobs, g_strdup(file->id), g_strdup(file->id));
        else
            g_ptr_array_add(lacking, file->id);
    }
    g_autoptr(GPtrArray) contents = vcs_blobs(job->project->root, lacking);
    for (guint i = 0; contents && i < contents->len; i++)
        g_hash_table_replace(hunt->blobs, g_strdup(lacking->pdata[i]),
                             history_add_blob(job->site.history, contents->pdata[i], &job->error));
    return contents && !job->error;
}

/* Sources that git does not track are taken to have been there all along. */
static Tree *tree_of_commit(Hunt *hunt, const char *commit) {
    g_autoptr(GHashTable) files = vcs_commit_files(hunt->job->project->root, commit);
    string_replace(&hunt->absent, drop_absent_files(hunt, commit, files));
    if (hunt->absent || !copy_blobs(hunt, files))
        return NULL;
    Tree *tree = tree_new();
    FOR_EACH_ENTRY (path, void, file, hunt->failing)
        if (!g_hash_table_contains(hunt->tracked, path))
            tree_take(tree, hunt->failing, path);
    FOR_EACH_ENTRY (path, const VcsFile, file, files)
        tree_set(tree, path, g_hash_table_lookup(hunt->blobs, file->id), file->mode);
    return tree;
}

/* The recipe by which the case's code was made as of that build, if it was. */
static Recipe *recipe_as_of(const Hunt *hunt, int64_t build) {
    const FaultJob *job = hunt->job;
    const CaseRow *row = job->cases->pdata[0];
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GPtrArray) artifacts = store_code_as_of(job->storage.store, row->project, build,
                                                      store_pending(job->storage.store));
    FOR_EACH (const Artifact, artifact, artifacts)
        if (strings_contain(row->places, artifact->place))
            g_array_append_val(ids, artifact->id);
    return fault_job_recipe(job, ids);
}

/* The failing build's flags come first, as it may take a sanitizer to show the fault. */
static Builders *builders_for(const Hunt *hunt, Tree *tree, const BuildRow *build) {
    const FaultJob *job = hunt->job;
    Builders *builders = builders_new();
    g_autoptr(Recipe) calls = fault_job_recipe(job, hunt->failure->code);
    g_autoptr(Recipe) command = fault_job_recipe(job, hunt->failure->code);
    g_autoptr(Recipe) own = recipe_as_of(hunt, build ? build->id : 0);
    g_autoptr(GPtrArray) changes = tree_changes(tree, hunt->failing);
    g_autoptr(GHashTable) fed = table_new(NULL);
    recipe_find_fed_leaves(calls, changes, fed);
    recipe_withhold(command, fed);
    recipe_take_leaves(calls, own, NULL);
    bool has_own = own->steps->len > 0;
    bool has_other = has_own && !recipe_has_same_calls(calls, own);
    if (has_own || g_hash_table_size(fed) == 0)
        builders_add(builders, job, g_steal_pointer(&calls), WAY_CALLS);
    if (has_other)
        builders_add(builders, job, g_steal_pointer(&own), WAY_CALLS);
    if (command->build)
        builders_add(builders, job, g_steal_pointer(&command), WAY_COMMAND);
    return builders;
}

static const char *name_at(const Hunt *hunt, guint index) {
    return index < hunt->builds->len ? ((const BuildRow *)hunt->builds->pdata[index])->revision
                                     : hunt->commits->pdata[index - hunt->builds->len];
}

static Tree *tree_at(Hunt *hunt, guint index) {
    return index < hunt->builds->len
               ? fault_job_tree(hunt->job, ((const BuildRow *)hunt->builds->pdata[index])->id)
               : tree_of_commit(hunt, name_at(hunt, index));
}

static Answer fails_already(guint index, void *context) {
    Hunt *hunt = context;
    FaultJob *job = hunt->job;
    const BuildRow *build = index < hunt->builds->len ? hunt->builds->pdata[index] : NULL;
    if (build && build->id == hunt->last_pass)
        return ANSWER_NO;
    budget_report(job->budget, "rebuilding %s %.10s, %u back", build ? "revision" : "commit",
                  name_at(hunt, index), index);
    g_autoptr(Tree) tree = tree_at(hunt, index);
    g_autoptr(GPtrArray) builders = tree ? builders_for(hunt, tree, build) : NULL;
    g_autoptr(Finding) finding = tree ? fault_job_try(job, builders, tree, EXPECT_EITHER) : NULL;
    if (fault_job_has_stopped(job))
        return ANSWER_STOP;
    if (finding && (finding->repeats || (finding->was_served && !finding->complaint)))
        return finding->repeats ? ANSWER_YES : ANSWER_NO;
    g_autofree char *what = finding ? finding_describe(finding)
                            : hunt->absent
                                ? g_strdup_printf("lacks %s in this partial clone", hunt->absent)
                                : g_strdup("cannot be read");
    g_ptr_array_add(hunt->blame->skipped, g_strconcat(name_at(hunt, index), " ", what, NULL));
    return ANSWER_UNKNOWN;
}

/* `before` may be NULL. */
static Blame *hunt_down(FaultJob *job, Tree **before, GError **error) {
    g_autoptr(Blame) blame = blame_new();
    g_auto(Hunt) hunt = {.job = job, .blame = blame, .blobs = table_new(g_free)};
    find_first_failure(&hunt);
    CaseRow *row = hunt.failure ? store_case(job->storage.store, hunt.failure->case_id,
                                             store_pending(job->storage.store))
                                : NULL;
    if (!row) {
        error_set(error, AFID_ERROR_FAILED, 0, "no revision is known on which it fails%s%s",
                  job->fault->reason ? ": " : "", job->fault->reason ? job->fault->reason : "");
        return NULL;
    }
    g_ptr_array_add(job->cases, row);
    job->build = hunt.failure->build;
    hunt.failing = fault_job_tree(job, job->build);
    find_candidates(&hunt);
    if (hunt.builds->len == 0) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "its build is missing from the store");
        return NULL;
    }
    guint count = hunt.builds->len + hunt.commits->len;
    Boundary boundary = search_boundary(count, fails_already, &hunt);
    blame->introduced = g_strdup(name_at(&hunt, boundary.last_yes));
    blame->before = boundary.first_no < count ? g_strdup(name_at(&hunt, boundary.first_no)) : NULL;
    blame->is_commit = boundary.last_yes >= hunt.builds->len;
    blame->is_exact = boundary.last_yes + 1 == boundary.first_no;
    blame->rebuilds = job->rebuilds;
    if (before && blame->before) {
        g_clear_error(&job->error);
        *before = tree_at(&hunt, boundary.first_no);
    }
    return g_steal_pointer(&blame);
}

Blame *prove_blame(FaultJob *job, GError **error) {
    return hunt_down(job, NULL, error);
}

Tree *prove_last_passing(const FaultJob *job, const Budget *budget) {
    g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_row_free);
    FaultJob own = {job->storage, job->site,    (Budget *)budget,
                    job->fault,   job->project, .cases = cases};
    own.site.cancel_fd = budget->over_fd;
    /* It only breaks ties, which is not worth waiting for. */
    own.time_bound = job->fault->failure->kind == KIND_HANG ? trial_hang_bound(0) : 0;
    Tree *before = NULL;
    blame_free(hunt_down(&own, &before, NULL));
    g_clear_error(&own.error);
    return before;
}

/* Hands the commits to the jobs in their order, and stores the bundles that come back. */
#include "share/mine/mine_parts.h"

#include "faults/task.h"
#include "project/vcs_origin.h"
#include "share/check/checker.h"
#include "store/blobs.h"

#include <poll.h>

typedef struct {
    Workshop *workshop; /* NULL until it is needed */
    MineResult *result; /* of the commit that it is at, or NULL */
    GBytes *test_patch;
    int64_t start;
} Job;

typedef struct {
    const AfidHome *home;
    const MineOptions *options;
    const SideRepository *repository;
    Journal *journal;
    GPtrArray *waiting; /* MineResult: those that need a build, in order */
    guint started;
    guint done;
    guint built; /* those of `done` that did need a build */
    int64_t start;
    Job *jobs;
    GError **error;
} Miner;

/* Sets the numbers of the commit's faults, and returns whether it has any. */
static bool find_faults(const Faults *faults, MineResult *result, GError **error) {
    g_autoptr(GPtrArray) found =
        store_faults_mined_from(faults->store, faults_project_id(faults), result->commit, error);
    FOR_EACH (const Fault, fault, found)
        g_array_append_vals(result->faults, &fault->number, 1);
    return found->len > 0;
}

static Fault *fault_of_bundle(const Miner *miner, const Job *job, GBytes *bytes, GError **error) {
    const char *root = miner->repository->settings->root;
    g_autofree char *blob = blobs_put(miner->home->fd, bytes, error);
    g_autofree char *file = blob ? blobs_path(miner->home->path, blob) : NULL;
    g_autoptr(TempBundle) bundle = file ? temp_bundle_open(miner->home->path, file, error) : NULL;
    g_autoptr(GPtrArray) parents = vcs_parents(root, job->result->commit);
    if (!bundle)
        return NULL;
    const Manifest *manifest = bundle->manifest;
    g_autofree char *test_patch = blobs_put(miner->home->fd, job->test_patch, error);
    g_autofree char *message = vcs_commit_message(root, job->result->commit);
    Fault *fault = fault_new();
    fault->state = STATE_FIXED;
    fault->occurrences = 1;
    fault->summary = g_strdup(manifest->summary);
    fault->first_seen = fault->last_seen = vcs_commit_time(root, job->result->commit) * NS_PER_S;
    fault->failure = record_copy(&failure_schema, manifest->failure);
    fault->program =
        g_strdup(case_program(((BundleCase *)bundle->suite->cases->pdata[0])->test_case));
    fault->fixed_commit = record_copy(&fixed_commit_schema,
                                      &(FixedCommit){0, job->result->commit, job->result->subject});
    fault->mined =
        record_copy(&mined_schema, &(Mined){.bundle = blob,
                                            .parent = parents->len ? parents->pdata[0] : "",
                                            .message = message ? message : "",
                                            .test_patch = test_patch,
                                            .buggy = manifest->buggy,
                                            .fixed = manifest->fixed,
                                            .resolution = manifest->resolution,
                                            .hunks = manifest->hunks,
                                            .kept = manifest->kept});
    return fault;
}

static void store_bundles(const Miner *miner, const Job *job, int64_t count, GError **error) {
    const char *root = miner->repository->settings->root;
    /* The daemon makes the store. Blobs without one would look like what is left of a lost store.
     */
    if (!faults_wait(WAIT_FOR_SPOOL, 0, miner->error))
        return;
    G_GNUC_UNUSED g_auto(Fd) hold = blobs_hold(miner->home->fd);
    g_autoptr(StoreUpdate) update = store_update_new();
    update->kind = UPDATE_MINED;
    update->text = g_strdup(root);
    for (int64_t i = 0; i < CLAMP(count, 1, WORK_MAX_BUNDLES) && !*error; i++) {
        g_autoptr(GBytes) bytes = workshop_bundle(job->workshop, i, error);
        Fault *fault = bytes ? fault_of_bundle(miner, job, bytes, error) : NULL;
        if (fault)
            g_ptr_array_add(update->mined, fault);
    }
    g_autoptr(Faults) faults = !*error && afid_home_update(update, 0, miner->error)
                                   ? faults_open(root, miner->error)
                                   : NULL;
    if (faults)
        find_faults(faults, job->result, miner->error);
}

static void end_job(Miner *miner, Job *job) {
    job->result->duration = clock_now(CLOCK_MONOTONIC) - job->start;
    journal_add(miner->journal, job->result, miner->error);
    miner->done++;
    if (job->test_patch && miner->options->saw_result && !*miner->error)
        miner->options->saw_result(job->result);
    miner->built += job->test_patch != NULL;
    job->result = NULL;
    g_clear_pointer(&job->test_patch, g_bytes_unref);
}

/* A sandbox that was ended, or has gone wrong, may have left anything in its folder. */
static void give_up(Miner *miner, Job *job, MineOutcome outcome, const char *detail) {
    job->result->outcome = outcome;
    string_replace(&job->result->detail, g_strdup(detail));
    g_clear_pointer(&job->workshop, workshop_free);
    end_job(miner, job);
}

static void take_answer(Miner *miner, Job *job) {
    g_autoptr(GError) error = NULL;
    g_autoptr(WorkAnswer) answer = workshop_finish(job->workshop, &error);
    if (answer && answer->outcome == MINE_MINED)
        store_bundles(miner, job, answer->bundles, &error);
    if (error_pass_storage(miner->error, error) || *miner->error)
        return;
    if (!answer || error) {
        give_up(miner, job, MINE_ERROR, error->message);
        return;
    }
    job->result->outcome = answer->outcome;
    job->result->detail = g_steal_pointer(&answer->detail);
    end_job(miner, job);
}

static void start_next(Miner *miner, Job *job) {
    g_autoptr(WorkOrder) order = work_order_new();
    order->build = g_strdup(miner->options->build);
    order->test = g_strdup(miner->options->test);
    order->time_limit = miner->options->effort.time_limit;
    job->start = clock_now(CLOCK_MONOTONIC);
    job->result = miner->waiting->pdata[miner->started++];
    job->test_patch = sides_make(miner->repository, job->result, order, miner->error);
    if (*miner->error)
        return;
    if (!job->test_patch) {
        end_job(miner, job);
        return;
    }
    if (!job->workshop)
        job->workshop = workshop_new(miner->home->path, miner->repository, miner->error);
    if (job->workshop)
        workshop_start(job->workshop, order, miner->error);
}

static void report_progress(const Miner *miner) {
    guint left = miner->waiting->len - miner->done;
    int64_t seconds = miner->built == 0 ? 0
                                        : (clock_now(CLOCK_MONOTONIC) - miner->start) / NS_PER_S *
                                              left / miner->done;
    g_autofree char *time = seconds < 120
                                ? g_strdup_printf("; about %" PRId64 " s left", seconds)
                                : g_strdup_printf("; about %" PRId64 " min left", seconds / 60);
    g_autofree char *line = g_strdup_printf("%u of %u commits are done%s", miner->done,
                                            miner->waiting->len, seconds > 0 ? time : "");
    if (miner->options->effort.report)
        miner->options->effort.report(line);
}

/* Waits for a second at most. */
static void wait_for_jobs(Miner *miner) {
    guint count = miner->options->jobs;
    g_autofree struct pollfd *waits = g_new(struct pollfd, count + 1);
    waits[count] = (struct pollfd){miner->options->effort.cancel_fd, POLLIN, 0};
    for (guint i = 0; i < count; i++)
        waits[i] = (struct pollfd){miner->jobs[i].result ? miner->jobs[i].workshop->pid_fd : -1,
                                   POLLIN, 0};
    poll(waits, count + 1, 1000);
    for (guint i = 0; i < count && !*miner->error; i++) {
        Job *job = &miner->jobs[i];
        if (!job->result)
            continue;
        if (waits[i].revents)
            take_answer(miner, job);
        else if (clock_now(CLOCK_MONOTONIC) - job->start > miner->options->effort.time_limit)
            give_up(miner, job, MINE_TIMEOUT, "it took longer than --timeout allows");
    }
}

static bool goes_on(const Miner *miner) {
    return !*miner->error && !effort_is_cancelled(miner->options->effort);
}

static void run_jobs(Miner *miner) {
    while (miner->done < miner->waiting->len && goes_on(miner)) {
        for (guint i = 0; i < miner->options->jobs; i++)
            while (!miner->jobs[i].result && miner->started < miner->waiting->len && goes_on(miner))
                start_next(miner, &miner->jobs[i]);
        report_progress(miner);
        if (miner->done < miner->waiting->len && goes_on(miner))
            wait_for_jobs(miner);
    }
    for (guint i = 0; i < miner->options->jobs; i++) {
        g_clear_pointer(&miner->jobs[i].workshop, workshop_free);
        g_clear_pointer(&miner->jobs[i].test_patch, g_bytes_unref);
    }
    /* Ctrl-C also ends the git that was running, which is no error of its own. */
    if (effort_is_cancelled(miner->options->effort) && !error_is_storage(*miner->error))
        g_clear_error(miner->error);
    else if (!*miner->error)
        journal_finish(miner->journal, miner->error);
}

static GPtrArray *find_waiting(const char *root, const Journal *journal, const GPtrArray *results,
                               GError **error) {
    GPtrArray *waiting = g_ptr_array_new();
    g_autoptr(Faults) faults = faults_open(root, error);
    FOR_EACH (MineResult, result, results) {
        if (!faults || result->outcome != MINE_OUTCOMES)
            continue;
        if (find_faults(faults, result, error))
            result->outcome = MINE_KNOWN;
        else
            journal_look_up(journal, result);
        if (result->outcome == MINE_OUTCOMES)
            g_ptr_array_add(waiting, result);
    }
    return waiting;
}

GPtrArray *mine(const AfidHome *home, const char *root, const MineOptions *options,
                GError **error) {
    const char *obstacle = engine_obstacle(ENGINE_NAMESPACE);
    if (obstacle)
        return FAIL_WITH(NULL, error,
                         "commits are built only in namespaces, which do not work here: %s",
                         obstacle);
    g_autoptr(Settings) settings = settings_load(root);
    g_autoptr(GPtrArray) results = commits_list(settings, options, error);
    g_autoptr(Journal) journal = results ? journal_open(home, root, options, error) : NULL;
    if (!journal)
        return NULL;
    g_autoptr(GPtrArray) waiting = find_waiting(root, journal, results, error);
    g_autofree char *folder = replay_new_folder(home->path);
    g_autoptr(SideRepository) repository = side_repository_new(settings, folder, error);
    g_autofree Job *jobs = g_new0(Job, options->jobs);
    run_jobs(&(Miner){home, options, repository, journal, waiting,
                      .start = clock_now(CLOCK_MONOTONIC), .jobs = jobs, .error = error});
    tree_remove(AT_FDCWD, folder);
    GPtrArray *done = g_ptr_array_new_with_free_func((GDestroyNotify)mine_result_free);
    FOR_EACH (MineResult, result, results)
        if (result->outcome != MINE_OUTCOMES)
            g_ptr_array_add(done, g_steal_pointer(&results->pdata[result_index]));
    if (*error)
        g_clear_pointer(&done, g_ptr_array_unref);
    return done;
}

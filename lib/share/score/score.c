/* Scores all predictions of a model, in several threads. */
#include "share/score/score_parts.h"

#include "faults/task.h"

#include <sys/file.h>

typedef struct {
    Score score;
    bool is_scored;
    GError *error;
} Job;

typedef struct {
    const ScoreOptions *options;
    const char *folder; /* the model's */
    GAsyncQueue *ended; /* Job */
    gint has_failed;
} Pool;

static void job_free(Job *job) {
    g_free(job->score.reason);
    g_clear_error(&job->error);
    g_free(job);
}

/* A slash becomes two underscores, as in the harness. Of a name that is too long, the end is kept,
 * where an ID has its uid. */
static char *folder_for(const char *parent, const char *text) {
    g_autoptr(GString) whole = g_string_new(text);
    g_string_replace(whole, "/", "__", 0);
    char *name = whole->str + whole->len - MIN(whole->len, NAME_MAX);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-.:=@_", '_');
    if (name[0] == '.')
        name[0] = '_';
    return g_build_filename(parent, name, NULL);
}

static void run_job(gpointer data, gpointer context) {
    Job *job = data;
    Pool *pool = context;
    g_autofree char *folder = folder_for(pool->folder, job->score.instance->id);
    job->is_scored = !g_atomic_int_get(&pool->has_failed) &&
                     !effort_is_cancelled(pool->options->effort) &&
                     score_instance(&job->score, folder, pool->options, &job->error);
    if (job->error)
        g_atomic_int_set(&pool->has_failed, true);
    g_async_queue_push(pool->ended, job);
}

static bool run_jobs(const GPtrArray *jobs, const char *folder, const ScoreOptions *options,
                     GError **error) {
    g_autoptr(GAsyncQueue) ended = g_async_queue_new();
    Pool pool = {options, folder, ended, false};
    GThreadPool *threads = g_thread_pool_new(run_job, &pool, options->jobs, FALSE, NULL);
    FOR_EACH (Job, job, jobs)
        g_thread_pool_push(threads, job, NULL);
    guint scored = 0;
    for (guint i = 0; i < jobs->len; i++) {
        g_autofree char *step = g_strdup_printf("%u of %u scored", scored, jobs->len);
        if (options->effort.report)
            options->effort.report(step);
        const Job *job = g_async_queue_pop(ended);
        error_pass(error, job->error);
        scored += job->is_scored;
        if (job->is_scored)
            options->show(&job->score);
    }
    g_thread_pool_free(threads, FALSE, TRUE);
    return scored == jobs->len ||
           FAIL(error, "it was interrupted after %u of %u predictions; run it again to go on",
                scored, jobs->len);
}

static int lock_folder(const char *folder, GError **error) {
    g_auto(Fd) fd = g_mkdir_with_parents(folder, 0777) == 0
                        ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                        : -1;
    if (fd < 0)
        return FAIL_ERRNO_WITH(-1, error, "cannot make %s", folder);
    if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return FAIL_WITH(-1, error, "another `afid evaluate` writes to %s; wait for it, or use -o",
                         folder);
    return g_steal_fd(&fd);
}

json_t *score_predictions(const Predictions *predictions, GHashTable *instances,
                          const ScoreOptions *options, GPtrArray *problems, char **report_file,
                          GError **error) {
    g_autofree char *folder = folder_for(options->folder, predictions->model);
    g_auto(Fd) lock = lock_folder(folder, error);
    if (lock < 0)
        return NULL;
    *report_file = g_build_filename(folder, SCORE_REPORT_FILE, NULL);
    unlink(*report_file); /* it may be that of other patches */
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
    g_autoptr(GHashTable) scores = table_new(NULL);
    g_autoptr(GPtrArray) ids = table_sorted_keys(predictions->by_id);
    FOR_EACH (const char, id, ids) {
        const Prediction *prediction = g_hash_table_lookup(predictions->by_id, id);
        const Instance *instance = g_hash_table_lookup(instances, id);
        if (!instance) {
            g_ptr_array_add(problems, g_strdup_printf("%s is left out: no bundle has the ID %.300s",
                                                      prediction->place, id));
            continue;
        }
        Job *job = g_new(Job, 1);
        *job = (Job){.score = {.instance = instance, .patch = prediction->patch}};
        g_ptr_array_add(jobs, job);
        g_hash_table_insert(scores, g_strdup(id), &job->score);
    }
    if (!run_jobs(jobs, folder, options, error))
        return NULL;
    g_autoptr(json_t) report = score_report(predictions, instances, scores, problems);
    return score_save_json(*report_file, report, error) ? g_steal_pointer(&report) : NULL;
}

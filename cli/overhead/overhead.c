/* The steps of a measurement: the warm-up, the timed pairs of runs, and the sampled runs. */
#include "overhead/series.h"

#include "base/proc.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/home/home.h"
#include "monitor/home/running.h"

#include <sys/wait.h>

/* Without --runs, there are as many pairs of runs as fit into this time. */
#define TIMING_NS (3 * NS_PER_S)
#define SAMPLING_NS NS_PER_S

enum {
    FEWEST_RUNS = 6,
    MOST_RUNS = 500,
    SAMPLES_PER_RUN = 20000, /* as far as the bounds on the interval allow */
    SHORTEST_INTERVAL_NS = 100000,
    LONGEST_INTERVAL_NS = 1000000,
};

const char *const overhead_side_names[] = {"bare", "wrapped"};

static Overhead *overhead_new(void) {
    Overhead *result = g_new0(Overhead, 1);
    metric_methods_probe(result->methods);
    for (Side side = 0; side < SIDE_COUNT; side++)
        result->endings[side] = g_array_new(FALSE, FALSE, sizeof(EndingCount));
    result->warnings = strings_new();
    return result;
}

void overhead_free(Overhead *overhead) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_unref(overhead->endings[side]);
    g_clear_pointer(&overhead->sampling.split.spots, g_array_unref);
    g_free(overhead->sampling.obstacle);
    g_ptr_array_unref(overhead->warnings);
    g_free(overhead);
}

double overhead_part_time(const Overhead *overhead, Part part) {
    return split_share(&overhead->sampling.split, part) *
           overhead->comparisons[METRIC_CPU].median.after;
}

static void count_ending(GArray *endings, int status) {
    status &= ~WCOREFLAG; /* only the command dumps core, and never its wrapper */
    guint at = 0;
    while (at < endings->len && g_array_index(endings, EndingCount, at).status != status)
        at++;
    if (at == endings->len)
        g_array_append_vals(endings, &(EndingCount){status, 0}, 1);
    g_array_index(endings, EndingCount, at).runs++;
}

static bool wants_more(const OverheadRequest *request, guint done, int64_t started) {
    if (request->runs > 0)
        return done < request->runs;
    return done < FEWEST_RUNS || done % 2 == 1 ||
           (done < MOST_RUNS && clock_now(CLOCK_MONOTONIC) - started < TIMING_NS);
}

/* `runs` holds a bare and a wrapped one for each pair. */
static void compare(Overhead *result, const Run *runs) {
    g_autofree Pair *pairs = g_new(Pair, result->runs);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        for (guint i = 0; i < result->runs; i++)
            pairs[i] = (Pair){runs[i * SIDE_COUNT + SIDE_BARE].values[metric],
                              runs[i * SIDE_COUNT + SIDE_WRAPPED].values[metric]};
        result->comparisons[metric] = statistics_compare(pairs, result->runs);
        if (isnan(result->comparisons[metric].median.before))
            result->methods[metric].source = FROM_NOWHERE;
        result->source = MAX(result->source, result->methods[metric].source);
    }
}

static bool time_pairs(Series *series, GError **error) {
    Overhead *result = series->result;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    double daemon_before = temp_home_daemon_time(&series->home);
    for (int64_t started = clock_now(CLOCK_MONOTONIC);
         wants_more(series->request, result->runs, started); result->runs++) {
        Run pair[SIDE_COUNT];
        for (guint turn = 0; turn < SIDE_COUNT; turn++) {
            Side side = (result->runs + turn) % SIDE_COUNT;
            if (series->request->runs > 0)
                series_progress(series, "run %u of %u, %s", result->runs + 1, series->request->runs,
                                overhead_side_names[side]);
            else
                series_progress(series, "run %u, %s", result->runs + 1, overhead_side_names[side]);
            if (!series_time(series, side, &pair[side], error))
                return false;
            count_ending(result->endings[side], pair[side].status);
        }
        g_array_append_vals(runs, pair, SIDE_COUNT);
    }
    result->daemon_time = (temp_home_daemon_time(&series->home) - daemon_before) / result->runs;
    compare(result, (const Run *)runs->data);
    return true;
}

static Profile *profile_for_afid(void) {
    g_autofree char *preload = resolved_helper_path("libafid-preload.so");
    g_autofree char *wrapper = resolved_helper_path(WRAPPER_PROGRAM);
    g_autofree char *recorder = resolved_helper_path("afid-record");
    g_autofree char *trampoline = resolved_helper_path("afid-enter");
    return profile_new(preload, (const char *[]){wrapper, recorder, trampoline, NULL});
}

static bool sample_runs(Series *series, GError **error) {
    Sampling *sampling = &series->result->sampling;
    double interval = series->result->comparisons[METRIC_CPU].median.after / SAMPLES_PER_RUN;
    g_autoptr(GError) refusal = NULL;
    if (!sampler_plan((int64_t)fmin(fmax(interval, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS),
                      &sampling->plan, &refusal)) {
        sampling->obstacle = g_strdup(refusal->message);
        return true;
    }
    g_autoptr(Profile) profile = profile_for_afid();
    int64_t end = clock_now(CLOCK_MONOTONIC) + SAMPLING_NS;
    do {
        series_progress(series, "sampling");
        if (!series_sample(series, profile, error))
            return false;
    } while (!sampling->obstacle && sampling->runs < series->result->runs &&
             clock_now(CLOCK_MONOTONIC) < end);
    sampling->split = profile_split(profile, sampling->plan.interval);
    if (sampling->split.lost > 0)
        warn_that(series->result,
                  "%" G_GUINT64_FORMAT " records found a ring buffer full, so the split is rough",
                  sampling->split.lost);
    return true;
}

static void warm_up_clear(WarmUp *warm_up) {
    g_free(warm_up->last_message);
    g_free(warm_up->wrapper_message);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WarmUp, warm_up_clear)

static bool run_series(const OverheadRequest *request, const char *user_home, Overhead *result,
                       GError **error) {
    g_auto(Series) series = {.request = request, .result = result};
    g_auto(WarmUp) warm_up = {0};
    if (!series_open(&series, user_home, error))
        return false;
    double daemon_before = temp_home_daemon_time(&series.home);
    if (!series_warm_up(&series, &warm_up, error))
        return false;
    result->daemon_first_time = temp_home_daemon_time(&series.home) - daemon_before;
    if (!time_pairs(&series, error))
        return false;
    warn_of_runs(result, request, &warm_up);
    if (series.home.was_left_busy)
        warn_that(result,
                  "the daemon was still at work %d s after a run, and may have slowed others",
                  TEMP_HOME_MAX_WAIT_S);
    return sample_runs(&series, error);
}

/* Makes the series look like a running wrapped build to the user's own daemon. That daemon then
 * waits until it is over before it looks at the programs that the runs rebuild. If one has other
 * bytes by then, it counts as one build without afid. */
static bool run_series_as_build(const OverheadRequest *request, int home, const char *home_path,
                                Overhead *result, GError **error) {
    int64_t now = clock_now(CLOCK_REALTIME);
    G_GNUC_UNUSED g_auto(Fd) lock = running_announce(home, now);
    g_autofree char *folder =
        g_strdup_printf(RUNS_FOLDER "/%020" G_GINT64_FORMAT "-%d", now, getpid());
    g_autofree char *path = g_build_filename(folder, RUN_BUILD_MARK, NULL);
    mkdirat(home, folder, 0700);
    g_auto(Fd) mark = openat(home, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    bool is_done = mark < 0 ? FAIL_ERRNO(error, "cannot write to AFID_HOME")
                            : run_series(request, home_path, result, error);
    tree_remove(home, folder);
    return is_done;
}

Overhead *overhead_measure(const OverheadRequest *request, GError **error) {
    if (proc_is_supervised())
        return FAIL_WITH(
            NULL, error,
            "no command is bare below afid's seccomp monitor; run afid overhead by itself");
    char home_path[HOME_PATH_MAX];
    g_auto(Fd) home = home_find(home_path) == 0 ? home_open(home_path) : -1;
    g_autoptr(Overhead) result = overhead_new();
    bool is_done = home < 0 ? run_series(request, NULL, result, error)
                            : run_series_as_build(request, home, home_path, result, error);
    return is_done ? g_steal_pointer(&result) : NULL;
}

/* Measures what the wrapper costs one command.
 *
 * After a warm-up of each, the command runs bare and wrapped in pairs, in which the two take turns
 * to go first. Further wrapped runs are sampled; they are not timed, since sampling slows them. All
 * of it happens in a throw-away AFID_HOME. */
#pragma once

#include "overhead/metrics.h"
#include "overhead/perf/sampler.h"
#include "overhead/profile.h"
#include "overhead/statistics.h"

enum {
    OVERHEAD_MAX_RUNS = 10000
};

typedef enum {
    SIDE_BARE,
    SIDE_WRAPPED,
    SIDE_COUNT,
} Side;

extern const char *const overhead_side_names[];

typedef struct {
    char *const *command;
    char *const *wrapper_options;
    const char *prepare; /* a shell command to run before each run, or NULL */
    guint runs;          /* of each side; 0 for as many as a few seconds allow */
    bool shows_output;   /* on stderr; else it is dropped */
    int cancel_fd;       /* once readable, the measurement fails */
    void (*progress)(const char *step);
} OverheadRequest;

typedef struct {
    int status; /* as from wait */
    guint runs;
} EndingCount;

typedef struct {
    guint runs;     /* 0 if it could not be sampled */
    char *obstacle; /* why not, or NULL */
    SamplingPlan plan;
    TimeSplit split; /* of all those runs together */
} Sampling;

typedef struct {
    guint runs;
    MetricSource source; /* the best source that any metric has */
    MetricMethod methods[METRIC_COUNT];
    Comparison comparisons[METRIC_COUNT]; /* bare is before, and wrapped after */
    GArray *endings[SIDE_COUNT];          /* of the timed runs */
    Sampling sampling;
    double daemon_time;       /* nanoseconds for each timed run, or NAN */
    double daemon_first_time; /* for the warm-up, in which it first stores the project */
    GPtrArray *warnings;
} Overhead;

/* A command that fails is measured like any other. One that cannot be started is an error.
 * Descriptors 0 to 2 must be open. */
Overhead *overhead_measure(const OverheadRequest *request, GError **error);
void overhead_free(Overhead *overhead);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overhead, overhead_free)

/* The part's share of the median processor time of the timed wrapped runs, or NAN. */
double overhead_part_time(const Overhead *overhead, Part part);

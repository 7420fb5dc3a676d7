/* What the parts of lib/overhead share: a series of runs of one command. */
#pragma once

#include "overhead/feed.h"
#include "overhead/overhead.h"
#include "overhead/rig.h"

typedef struct {
    const OverheadRequest *request;
    Overhead *result;
    Rig rig;
    Feed *feed;
    int null;
    int messages; /* a file, for stderr where that is read */
    GStrv arguments[SIDE_COUNT];
    GStrv variables[SIDE_COUNT];
    int64_t progress_shown;
} Series;

typedef struct {
    double values[METRIC_COUNT];
    int status;
    bool leaves_processes;
} Run;

/* What the warm-up has shown. */
typedef struct {
    Run runs[SIDE_COUNT];
    char *last_words; /* of the bare command on stderr, or NULL */
    char *complaint;  /* the wrapper's, or NULL */
} WarmUp;

/* series.c. `user_home` is as for rig_open. */
bool series_open(Series *series, const char *user_home, GError **error);
void series_clear(Series *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

/* Each runs the preparation first, and waits for the daemon afterwards. */
bool series_warm_up(Series *series, WarmUp *warm_up, GError **error);
bool series_time(Series *series, Side side, Run *run, GError **error);
/* If the kernel refuses, that is no error: it is the obstacle in the result. */
bool series_sample(Series *series, Profile *profile, GError **error);

void series_progress(Series *series, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Where a helper is, or WRAPPER_PROGRAM, without symlinks. */
char *installed_path(const char *helper);
#define WRAPPER_PROGRAM "../../bin/afid"

/* warnings.c: what the reader of the figures should know. */
void warn_of_runs(Overhead *result, const OverheadRequest *request, const WarmUp *warm_up);
void warn_that(Overhead *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *describe_status(int status);

/* A series of runs of one command, bare or wrapped, each with the same stdin and variables. */
#pragma once

#include "overhead/overhead.h"
#include "overhead/repeated_stdin.h"
#include "overhead/temp_home.h"

typedef struct {
    const OverheadRequest *request;
    Overhead *result;
    TempHome home;
    RepeatedStdin *input;
    int null;
    int messages; /* a file that takes the stderr of the warm-up and of --prepare */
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
    char *last_message;    /* the bare command's last line on stderr, or NULL */
    char *wrapper_message; /* why the wrapper did not record the command, or NULL */
} WarmUp;

/* `user_home` is as for temp_home_open. */
bool series_open(Series *series, const char *user_home, GError **error);
void series_clear(Series *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

/* Each runs the preparation first, and waits for the daemon afterwards. */
bool series_warm_up(Series *series, WarmUp *warm_up, GError **error);
bool series_time(Series *series, Side side, Run *run, GError **error);
/* If the kernel refuses to sample, that is no error, but is noted in Sampling.obstacle. */
bool series_sample(Series *series, Profile *profile, GError **error);

void series_progress(Series *series, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the path, without symlinks, of one of afid's helpers or of WRAPPER_PROGRAM. */
char *resolved_helper_path(const char *helper);
#define WRAPPER_PROGRAM "../../bin/afid"

/* warnings.c: what the reader of the figures should know. */
void warn_of_runs(Overhead *result, const OverheadRequest *request, const WarmUp *warm_up);
void warn_that(Overhead *result, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *describe_status(int status);

#include "overhead/series.h"

#include "monitor/home/home.h"
#include "overhead/stopwatch.h"

#define MESSAGES_FILE "stderr"
#define NOT_RECORDED "afid: this command is not recorded: "

enum {
    MESSAGES_TAIL = 4096,
    PROGRESS_NS = 100 * NS_PER_MS,
};

/* AFID_DISABLE turns off any afid that the bare command itself starts. Both sides get variables of
 * the same size, since that decides how the stack is aligned. */
static GStrv variables_for(Side side, const char *home_path) {
    GStrv variables = g_environ_setenv(g_get_environ(), "AFID_HOME", home_path, TRUE);
    return g_environ_setenv(variables, "AFID_DISABLE", side == SIDE_BARE ? "1" : "0", TRUE);
}

static GStrv wrapped_arguments(const OverheadRequest *request) {
    g_autofree char *wrapper = resolved_helper_path(WRAPPER_PROGRAM);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, wrapper, "--quiet", NULL);
    g_strv_builder_addv(builder, (const char **)request->wrapper_options);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)request->command);
    return g_strv_builder_end(builder);
}

char *resolved_helper_path(const char *helper) {
    char path[PATH_MAX];
    return home_helper(helper, path) ? path_resolve(path) : g_strdup(helper);
}

bool series_open(Series *series, const char *user_home, GError **error) {
    series->null = series->messages = -1;
    if (!temp_home_open(&series->home, user_home, error) ||
        !(series->input = repeated_stdin_new(series->home.fd, error)))
        return false;
    series->arguments[SIDE_BARE] = g_strdupv((char **)series->request->command);
    series->arguments[SIDE_WRAPPED] = wrapped_arguments(series->request);
    for (Side side = 0; side < SIDE_COUNT; side++)
        series->variables[side] = variables_for(side, series->home.path);
    series->null = open("/dev/null", O_RDWR | O_CLOEXEC);
    series->messages =
        openat(series->home.fd, MESSAGES_FILE, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (series->null < 0 || series->messages < 0)
        return FAIL_ERRNO(error, "cannot open a file for the command's output");
    return temp_home_await_idle(&series->home, series->request->cancel_fd, error);
}

void series_clear(Series *series) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_strfreev(series->arguments[side]);
        g_strfreev(series->variables[side]);
    }
    g_clear_pointer(&series->input, repeated_stdin_free);
    fd_clear(&series->null);
    fd_clear(&series->messages);
    temp_home_clear(&series->home);
}

/* Progress is shown seldom, since the terminal draws it while the next run is being timed. */
void series_progress(Series *series, const char *format, ...) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (!series->request->progress || now - series->progress_shown < PROGRESS_NS)
        return;
    series->progress_shown = now;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    series->request->progress(step);
}

/* Empties the file of messages, and returns its last line that starts with `prefix`, or NULL. */
static char *take_message(const Series *series, const char *prefix) {
    char bytes[MESSAGES_TAIL];
    off_t start = stamp_of_fd(series->messages).size - MESSAGES_TAIL;
    ssize_t count = pread(series->messages, bytes, sizeof bytes, MAX(start, 0));
    if (count <= 0 || ftruncate(series->messages, 0) < 0)
        return NULL;
    g_autofree char *text = text_from_output(bytes, (size_t)count);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (guint i = g_strv_length(lines); i-- > 0;)
        if (*g_strstrip(lines[i]) && g_str_has_prefix(lines[i], prefix))
            return g_strdup(lines[i] + strlen(prefix));
    return NULL;
}

static StopwatchJob job_for(const Series *series, Side side, int input, int errors) {
    bool shows = series->request->shows_output;
    return (StopwatchJob){
        series->arguments[side],
        series->variables[side],
        {input, shows ? STDERR_FILENO : series->null, shows ? STDERR_FILENO : errors},
        series->request->cancel_fd};
}

static bool prepare(const Series *series, GError **error) {
    if (!series->request->prepare)
        return true;
    StopwatchJob job = job_for(series, SIDE_BARE, series->null, series->messages);
    job.arguments = (char *[]){"/bin/sh", "-c", (char *)series->request->prepare, NULL};
    g_auto(Stopwatch) watch = {0};
    StopwatchReport report;
    if (!stopwatch_prepare(&watch, &job, error) ||
        !stopwatch_run(&watch, NULL, NULL, &report, error))
        return false;
    g_autofree char *last_message = take_message(series, "");
    g_autofree char *ending = describe_status(report.status);
    return report.status == 0 || FAIL(error, "the command of --prepare ends with %s%s%s", ending,
                                      last_message ? ": " : "", last_message ? last_message : "");
}

static bool begin_run(Series *series, Side side, int errors, Stopwatch *watch, GError **error) {
    int input = prepare(series, error) ? repeated_stdin_rewind(series->input, error) : -1;
    StopwatchJob job = job_for(series, side, input, errors);
    return input >= 0 && stopwatch_prepare(watch, &job, error);
}

static bool count_run(Series *series, Side side, int errors, Run *run, GError **error) {
    g_auto(Stopwatch) watch = {0};
    g_auto(RunCounters) counters = {0};
    StopwatchReport report;
    if (!begin_run(series, side, errors, &watch, error) ||
        !run_counters_attach(&counters, series->result->methods, watch.command, error) ||
        !stopwatch_run(&watch, series->input, NULL, &report, error))
        return false;
    run_counters_read(&counters, &report, run->values);
    run->status = report.status;
    run->leaves_processes = report.leaves_processes;
    return temp_home_await_idle(&series->home, series->request->cancel_fd, error);
}

bool series_warm_up(Series *series, WarmUp *warm_up, GError **error) {
    series_progress(series, "warming up, bare");
    if (!count_run(series, SIDE_BARE, series->messages, &warm_up->runs[SIDE_BARE], error))
        return false;
    warm_up->last_message = take_message(series, "");
    series_progress(series, "warming up, wrapped");
    if (!count_run(series, SIDE_WRAPPED, series->messages, &warm_up->runs[SIDE_WRAPPED], error))
        return false;
    warm_up->wrapper_message = take_message(series, NOT_RECORDED);
    return true;
}

bool series_time(Series *series, Side side, Run *run, GError **error) {
    return count_run(series, side, series->null, run, error);
}

static void add_to_profile(const RingRecord *record, void *profile) {
    profile_add(profile, record);
}

bool series_sample(Series *series, Profile *profile, GError **error) {
    Sampling *sampling = &series->result->sampling;
    g_auto(Stopwatch) watch = {0};
    if (!begin_run(series, SIDE_WRAPPED, series->null, &watch, error))
        return false;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Sampler) sampler =
        sampler_new(&sampling->plan, watch.command, add_to_profile, profile, &refusal);
    if (!sampler) {
        sampling->obstacle = g_strdup(refusal->message);
        return true;
    }
    sampling->runs++;
    StopwatchReport report;
    return stopwatch_run(&watch, series->input, sampler, &report, error) &&
           temp_home_await_idle(&series->home, series->request->cancel_fd, error);
}

/* Warns of what makes the figures of `afid overhead` mean less than they seem to. */
#include "overhead/series.h"

#include <sys/wait.h>

enum {
    /* The first run counts as having done other work than the rest if it took this factor of their
     * median, plus a margin. */
    IDLE_FACTOR = 3,
    IDLE_MARGIN_NS = 100000000,
    IDLE_MARGIN_FAULTS = 500,
};

void warn_that(Overhead *result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(result->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *describe_status(int status) {
    if (WIFEXITED(status))
        return g_strdup_printf("status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? g_strconcat("SIG", name, NULL) : g_strdup_printf("signal %d", WTERMSIG(status));
}

static char *describe_endings(const GArray *endings) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < endings->len; i++) {
        const EndingCount *ending = &g_array_index(endings, EndingCount, i);
        g_autofree char *status = describe_status(ending->status);
        g_string_append_printf(text, "%s%s", i > 0 ? " or " : "", status);
        if (endings->len > 1)
            g_string_append_printf(text, " (%u run%s)", ending->runs, text_plural(ending->runs));
    }
    return g_string_free(text, FALSE);
}

static void warn_of_endings(Overhead *result, const WarmUp *warm_up) {
    GArray *const *endings = result->endings;
    g_autofree char *bare = describe_endings(endings[SIDE_BARE]);
    g_autofree char *wrapped = describe_endings(endings[SIDE_WRAPPED]);
    int status = g_array_index(endings[SIDE_BARE], EndingCount, 0).status;
    const char *words = warm_up->runs[SIDE_BARE].status == status ? warm_up->last_message : NULL;
    if (endings[SIDE_BARE]->len > 1 || strcmp(bare, wrapped) != 0)
        warn_that(result,
                  "the runs do not end alike, and may not have done the same work: bare with %s, "
                  "wrapped with %s",
                  bare, wrapped);
    else if (status != 0)
        warn_that(result, "the command ends with %s, so these are the costs of a failing run%s%s",
                  bare, words ? "; it says: " : "", words ? words : "");
}

static bool first_did_more(const Overhead *result, const WarmUp *warm_up, Metric metric,
                           double margin) {
    return warm_up->runs[SIDE_BARE].values[metric] >
           IDLE_FACTOR * result->comparisons[metric].median.before + margin;
}

void warn_of_runs(Overhead *result, const OverheadRequest *request, const WarmUp *warm_up) {
    if (warm_up->wrapper_message)
        warn_that(result, "afid did not record the wrapped command: %s", warm_up->wrapper_message);
    warn_of_endings(result, warm_up);
    if (!request->prepare &&
        (first_did_more(result, warm_up, METRIC_CPU, IDLE_MARGIN_NS) ||
         first_did_more(result, warm_up, METRIC_PAGE_FAULTS, IDLE_MARGIN_FAULTS)))
        warn_that(result, "the first run did far more than the timed ones; if it left them nothing "
                          "to do, use --prepare, as in --prepare 'make clean'");
    if (warm_up->runs[SIDE_BARE].leaves_processes)
        warn_that(result, "the command leaves processes running; they are not stopped, and what "
                          "they do after its end is not counted");
}

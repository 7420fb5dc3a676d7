/* `afid overhead`: measures what the wrapper costs a command. */
#include "command.h"

#include "overhead/report.h"
#include "print/output.h"
#include "print/progress.h"

static char *runs;
static char *prepare;
static char *monitor;
static char *expect;
static gboolean shows_output;

static const GOptionEntry options[] = {
    CLI_TEXT("runs", 0, &runs, "Time N runs of each kind (default: from 6 to 500, as fit into 3 s)",
             "N"),
    CLI_TEXT("prepare", 0, &prepare, "Run this shell command before each run, as in 'make clean'",
             "SCRIPT"),
    CLI_TEXT("monitor", 0, &monitor, "Wrap with this monitor: auto, preload or seccomp", "NAME"),
    CLI_TEXT("expect", 0, &expect, "Wrap with --expect FILE", "FILE"),
    CLI_FLAG("show-output", &shows_output, "Show CMD's output on stderr"),
    CLI_JSON,
    {0},
};

static bool choose_runs(guint *count, GError **error) {
    guint64 number = 0;
    if (runs && !g_ascii_string_to_unsigned(runs, 10, 1, OVERHEAD_MAX_RUNS, &number, NULL))
        return FAIL(error, "--runs takes a whole number from 1 to %d, not \"%s\"",
                    OVERHEAD_MAX_RUNS, runs);
    *count = (guint)number;
    return true;
}

static bool check_wrapper_options(GError **error) {
    const char *const monitors[] = {"auto", "preload", "seccomp", NULL};
    if (monitor && !g_strv_contains(monitors, monitor))
        return FAIL(error, "--monitor takes auto, preload or seccomp");
    return !expect || (g_file_test(expect, G_FILE_TEST_IS_REGULAR) && access(expect, R_OK) == 0) ||
           FAIL(error, "--expect takes a file that each run can read, which %s is not", expect);
}

static GStrv options_for_wrapper(void) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (monitor)
        g_strv_builder_add_many(builder, "--monitor", monitor, NULL);
    if (expect)
        g_strv_builder_add_many(builder, "--expect", expect, NULL);
    return g_strv_builder_end(builder);
}

/* Otherwise a file that afid opens could become the command's stdin, stdout or stderr. */
static void fill_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

static Exit run(char **arguments, GError **error) {
    if (!*arguments)
        return FAIL_WITH(EXIT_TROUBLE, error,
                         "a command to measure must follow, as in `afid overhead -- make`");
    OverheadRequest request = {.command = arguments};
    if (!choose_runs(&request.runs, error) || !check_wrapper_options(error))
        return EXIT_TROUBLE;
    fill_closed_streams();
    g_auto(GStrv) wrapper_options = options_for_wrapper();
    request.wrapper_options = wrapper_options;
    request.prepare = prepare;
    request.shows_output = shows_output;
    request.progress = shows_output ? NULL : progress_show;
    request.cancel_fd = progress_catch_signals();
    g_autoptr(Overhead) overhead = overhead_measure(&request, error);
    progress_clear();
    if (!overhead)
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    for (char *const *word = request.command; *word; word++)
        g_ptr_array_add(command, *word);
    if (cli_wants_json)
        output_json_to_digits(overhead_to_json(overhead, command), OVERHEAD_JSON_DIGITS);
    else
        overhead_print_report(overhead, command);
    return EXIT_DONE;
}

const Command overhead_command = {
    .name = "overhead",
    .usage = "[--] CMD [ARG...]",
    .summary = "measure what afid costs a command, by running it many times",
    .example = "afid overhead --runs 20 -- ./prog input.txt",
    .options = options,
    .option_place = OPTIONS_FIRST,
    .run = run,
};

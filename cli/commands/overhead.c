/* `afid overhead`: what the wrapper costs a command. */
#include "overhead/overhead_output.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct {
    char *runs;
    char *prepare;
    char *monitor;
    char *expect;
    gboolean shows_output;
    gboolean json;
} Choices;

static void choices_clear(Choices *choices) {
    g_free(choices->runs);
    g_free(choices->prepare);
    g_free(choices->monitor);
    g_free(choices->expect);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

static bool takes_value(const GOptionEntry *options, const char *word) {
    for (; options->long_name && g_str_has_prefix(word, "--"); options++)
        if (strcmp(word + 2, options->long_name) == 0)
            return options->arg != G_OPTION_ARG_NONE;
    return false;
}

/* Our options end at `--` or at the first other word: what follows is CMD's. Returns CMD. */
static char **parse(char **arguments, Choices *choices, GError **error) {
    const GOptionEntry options[] = {
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, &choices->runs,
         "Time N runs of each kind (default: from 6 to 500, as fit into 3 s)", "N"},
        {"prepare", 0, 0, G_OPTION_ARG_FILENAME, &choices->prepare,
         "Run this shell command before each run, as in 'make clean'", "SCRIPT"},
        {"monitor", 0, 0, G_OPTION_ARG_FILENAME, &choices->monitor,
         "Wrap with this monitor: auto, preload or seccomp", "NAME"},
        {"expect", 0, 0, G_OPTION_ARG_FILENAME, &choices->expect, "Wrap with --expect FILE",
         "FILE"},
        CLI_FLAG("show-output", &choices->shows_output, "Show CMD's output on stderr"),
        CLI_JSON(&choices->json),
        {0}};
    char **word = arguments + 1;
    while (*word && (*word)[0] == '-' && strcmp(*word, "--") != 0)
        word += takes_value(options, *word) && word[1] ? 2 : 1;
    g_autofree char **own = g_new0(char *, word - arguments + 1);
    memcpy(own, arguments, (size_t)(word - arguments) * sizeof *own);
    if (!cli_parse(&overhead_command, own, options, 0, error))
        return NULL;
    word += g_strcmp0(*word, "--") == 0;
    if (!*word)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "a command to measure must follow, as in `afid overhead -- make`");
    return *word ? word : NULL;
}

static bool choose_runs(const char *text, guint *runs, GError **error) {
    guint64 number = 0;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, OVERHEAD_MAX_RUNS, &number, NULL))
        return FAIL(error, "--runs takes a whole number from 1 to %d, not \"%s\"",
                    OVERHEAD_MAX_RUNS, text);
    *runs = (guint)number;
    return true;
}

static bool check_wrapper_options(const Choices *choices, GError **error) {
    const char *const monitors[] = {"auto", "preload", "seccomp", NULL};
    if (choices->monitor && !g_strv_contains(monitors, choices->monitor))
        return FAIL(error, "--monitor takes auto, preload or seccomp");
    return !choices->expect ||
           (g_file_test(choices->expect, G_FILE_TEST_IS_REGULAR) &&
            access(choices->expect, R_OK) == 0) ||
           FAIL(error, "--expect takes a file that each run can read, which %s is not",
                choices->expect);
}

static GStrv options_for_wrapper(const Choices *choices) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (choices->monitor)
        g_strv_builder_add_many(builder, "--monitor", choices->monitor, NULL);
    if (choices->expect)
        g_strv_builder_add_many(builder, "--expect", choices->expect, NULL);
    return g_strv_builder_end(builder);
}

/* Or one of our own descriptors would be taken for a stream. */
static void fill_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

static Exit run(char **arguments, GError **error) {
    g_auto(Choices) choices = {0};
    OverheadRequest request = {.command = parse(arguments, &choices, error)};
    if (!request.command || !choose_runs(choices.runs, &request.runs, error) ||
        !check_wrapper_options(&choices, error))
        return EXIT_TROUBLE;
    fill_closed_streams();
    g_auto(GStrv) options = options_for_wrapper(&choices);
    request.wrapper_options = options;
    request.prepare = choices.prepare;
    request.shows_output = choices.shows_output;
    request.progress = choices.shows_output ? NULL : progress_show;
    request.cancel_fd = progress_catch_signals();
    g_autoptr(Overhead) overhead = overhead_measure(&request, error);
    progress_clear();
    if (!overhead)
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    for (char *const *word = request.command; *word; word++)
        g_ptr_array_add(command, *word);
    if (choices.json)
        output_json_to_digits(overhead_to_json(overhead, command), OVERHEAD_JSON_DIGITS);
    else
        overhead_print_report(overhead, command);
    return EXIT_DONE;
}

const Command overhead_command = {"overhead", "[--] CMD [ARG...]",
                                  "measure what afid costs a command, by running it many times",
                                  "afid overhead --runs 20 -- ./prog input.txt", run};

/* `afid mine`: turns the commits of a git history into faults. */
#include "command.h"

#include "lang/usual_commands.h"
#include "print/output.h"
#include "project/vcs.h"
#include "share/mine/mine.h"
#include "slow_command.h"

static char *build;
static char *test;
static char *shard;
static int jobs = 1;

static const GOptionEntry options[] = {
    CLI_TEXT("build", 0, &build, "The shell command that builds the project", "CMD"),
    CLI_TEXT("test", 0, &test, "The shell command that runs its tests", "CMD"),
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Mine N commits at a time", "N"},
    CLI_TEXT("shard", 0, &shard, "Mine only part I of N parts of the history", "I/N"),
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &cli_timeout,
     "Skip a commit after S seconds (default 1800)", "S"},
    CLI_JSON,
    {0},
};

static const char *const explanations[MINE_OUTCOMES] = {
    [MINE_MINED] = "mined",
    [MINE_KNOWN] = "mined by an earlier run",
    [MINE_MERGE] = "skipped: a merge",
    [MINE_NO_PARENT] = "skipped: no parent",
    [MINE_NO_TESTS] = "skipped: changes no test",
    [MINE_NO_CODE] = "skipped: changes only tests",
    [MINE_PASSES_BEFORE] = "skipped: its tests pass on the parent's code",
    [MINE_FEATURE] = "skipped: a feature",
    [MINE_FLAKY] = "skipped: flaky",
    [MINE_NOT_VERIFIED] = "skipped: not verified",
    [MINE_STILL_FAILS] = "skipped: its tests still fail",
    [MINE_UNREPRODUCED] = "skipped: the failure does not replay",
    [MINE_MISSING_DEPENDENCY] = "skipped: a dependency is missing",
    [MINE_BUILD_FAILED] = "skipped: does not build",
    [MINE_MISSING_OBJECTS] = "skipped: the clone is partial",
    [MINE_TIMEOUT] = "skipped: out of time",
    [MINE_ERROR] = "skipped: an error",
};

static void print_result(const MineResult *result) {
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < result->faults->len; i++)
        g_string_append_printf(numbers, "%s %" PRId64, i > 0 ? "," : " as fault",
                               g_array_index(result->faults, int64_t, i));
    progress_clear();
    output_line("%.10s %s%s%s%s", result->commit, explanations[result->outcome], numbers->str,
                result->detail ? ": " : "", result->detail ? result->detail : "");
    (void)fflush(stdout);
}

static json_t *result_to_json(const MineResult *result) {
    json_t *faults = json_array();
    for (guint i = 0; i < result->faults->len; i++)
        json_array_append_new(faults, json_integer(g_array_index(result->faults, int64_t, i)));
    return json_pack("{sssosssososI}", "commit", result->commit, "subject",
                     shown_text(result->subject), "result", mine_outcome_names[result->outcome],
                     "detail", shown_text(result->detail), "faults", faults, "seconds",
                     (json_int_t)(result->duration / NS_PER_S));
}

static void print_summary(const GPtrArray *results) {
    guint counts[MINE_OUTCOMES] = {0};
    json_t *commits = json_array();
    FOR_EACH (const MineResult, result, results) {
        counts[result->outcome]++;
        json_array_append_new(commits, result_to_json(result));
    }
    g_autoptr(json_t) all = json_pack("{sos{}}", "commits", commits, "summary");
    if (!cli_wants_json)
        output_line("%u commit%s", results->len, text_plural(results->len));
    for (MineOutcome outcome = 0; outcome < MINE_OUTCOMES; outcome++) {
        json_object_set_new(json_object_get(all, "summary"), mine_outcome_names[outcome],
                            json_integer(counts[outcome]));
        if (!cli_wants_json && (counts[outcome] > 0 || outcome == MINE_MINED))
            output_line("%7u %s", counts[outcome], explanations[outcome]);
    }
    if (cli_wants_json)
        output_json(g_steal_pointer(&all));
}

static bool read_shard(MineOptions *choices, GError **error) {
    g_auto(GStrv) parts = g_strsplit(shard ? shard : "1/1", "/", 2);
    guint64 count = 0;
    guint64 index = 0;
    bool is_valid = parts[0] && parts[1] &&
                    g_ascii_string_to_unsigned(parts[1], 10, 1, MINE_MAX_SHARDS, &count, NULL) &&
                    g_ascii_string_to_unsigned(parts[0], 10, 0, count, &index, NULL);
    choices->shard = (guint)index;
    choices->shards = (guint)count;
    return is_valid ||
           FAIL(error, "--shard takes I/N, such as 2/8, with I from 0 to N and N up to %d",
                MINE_MAX_SHARDS);
}

static bool choose_commands(MineOptions *choices, const char *root, GError **error) {
    if (test)
        return *test || FAIL(error, "--test takes a command");
    const UsualCommands *usual = usual_commands_of(root);
    if (!usual || build)
        return FAIL(error, "say how the tests are run, as in --test 'make check'");
    choices->build = usual->build;
    choices->test = usual->test;
    text_complain("using the usual commands: %s%s%s--test '%s'", usual->build ? "--build '" : "",
                  usual->build ? usual->build : "", usual->build ? "' " : "", usual->test);
    return true;
}

static Exit run(char **arguments, GError **error) {
    MineOptions choices = {arguments[0] ? arguments[0] : "HEAD", build, test, (guint)jobs,
                           .saw_result = cli_wants_json ? NULL : print_result};
    g_autofree char *root = faults_likely_root();
    g_autofree char *top = root ? vcs_top_folder(root) : NULL;
    if (!top)
        return FAIL_WITH(EXIT_TROUBLE, error, "this folder is in no git repository");
    if (jobs < 1 || jobs > MINE_MAX_JOBS)
        return FAIL_WITH(EXIT_TROUBLE, error, "--jobs takes a number from 1 to %d", MINE_MAX_JOBS);
    g_auto(AfidHome) home = {0};
    if (!read_shard(&choices, error) || !choose_commands(&choices, root, error) ||
        !slow_command_start(&choices.effort, &home, error))
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) results = mine(&home, root, &choices, error);
    progress_clear();
    if (!results)
        return EXIT_TROUBLE;
    print_summary(results);
    if (progress_was_interrupted())
        text_complain("stopped; the same command goes on from here");
    return EXIT_DONE;
}

const Command mine_command = {
    .name = "mine",
    .usage = "[RANGE] [--build CMD] [--test CMD] [--jobs N] [--shard I/N]",
    .summary = "turn the fixing commits of a git history into faults",
    .example = "afid mine --test 'make check' HEAD~300..",
    .options = options,
    .max_arguments = 1,
    .run = run,
};

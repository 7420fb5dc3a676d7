/* Replays a made-up case, to show whether an engine works on this machine. */
#include "run/replay/sandbox_run.h"

#include "lang/lang.h"
#include "monitor/home/home.h"

#include <sys/wait.h>

#define FOLDER "/afid-self-test"
#define SHELL "/bin/sh"

enum {
    EXPECTED_STATUS = 42,
    TIME_BOUND_S = 20,
};

/* The shell is run from the scratch root, as a project's program would be. It reads an input, and
 * writes and reads a file by its absolute path. */
static Case *make_case(void) {
    Case *test_case = case_new();
    test_case->program = g_strdup(FOLDER "/sh");
    test_case->cwd = g_strdup(FOLDER);
    test_case->failure = failure_new();
    test_case->failure->kind = KIND_EXIT;
    g_ptr_array_add(test_case->argv, g_strdup("sh"));
    g_ptr_array_add(test_case->argv, g_strdup("-c"));
    g_ptr_array_add(test_case->argv,
                    g_strdup("read word <input && echo $word >" FOLDER "/output && "
                             "read status <output && exit $status"));
    Input input = {
        .path = FOLDER "/input", .type = INPUT_FILE, .mode = S_IRUSR, .content = "input"};
    Code code = {.path = test_case->program, .mode = S_IRWXU, .content = "shell"};
    g_ptr_array_add(test_case->inputs, record_copy(&input_schema, &input));
    g_ptr_array_add(test_case->code, record_copy(&code_schema, &code));
    return test_case;
}

static bool check_outcome(const ReplayOutcome *outcome, GError **error) {
    const SandboxReport *report = outcome->report;
    if (report->ending != ENDING_EXITED)
        return FAIL(error, "%s", report->detail ? report->detail : "it does not start");
    if (report->status == W_EXITCODE(EXPECTED_STATUS, 0))
        return true;
    g_autofree char *summary = outcome->failure ? failure_summary(outcome->failure, SHELL) : NULL;
    return FAIL(error, "%s", summary ? summary : "it does not get its input");
}

bool replay_test_engine(EngineKind engine, const char *home_path, GError **error) {
    g_auto(Fd) home = home_open(home_path);
    if (home < 0) {
        errno = -home;
        return FAIL_ERRNO(error, "cannot open %s", home_path);
    }
    g_auto(Fd) shell = open(SHELL, O_RDONLY | O_CLOEXEC);
    GBytes *program = file_map(shell);
    if (!program)
        return FAIL_ERRNO(error, "cannot read " SHELL);
    g_autoptr(GHashTable) contents = table_new((GDestroyNotify)g_bytes_unref);
    char *input = g_strdup_printf("%d\n", EXPECTED_STATUS);
    g_hash_table_insert(contents, g_strdup("shell"), program);
    g_hash_table_insert(contents, g_strdup("input"), g_bytes_new_take(input, strlen(input)));
    g_autoptr(Case) test_case = make_case();
    g_autoptr(GHashTable) code = table_new(NULL);
    g_hash_table_insert(code, g_strdup(test_case->program), test_case->code->pdata[0]);
    g_autoptr(Settings) settings = settings_load(NULL);
    ReplayRequest request = {.home = home,
                             .home_path = home_path,
                             .root = FOLDER,
                             .test_case = test_case,
                             .settings = settings,
                             .code = code,
                             .time_bound = TIME_BOUND_S * NS_PER_S,
                             .cancel_fd = -1,
                             .contents = contents,
                             .is_sealed = true};
    g_autoptr(ReplayOutcome) outcome =
        sandbox_run(engine, &request, &(Attempt){.takes_stack = true}, error);
    return outcome && check_outcome(outcome, error);
}

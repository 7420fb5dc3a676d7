#include "run/replay/test_run.h"

#include "lang/framework.h"
#include "lang/test_program.h"
#include "run/replay/scratch_parts.h"

static GBytes *main_code(Scratch *scratch) {
    const ReplayRequest *request = scratch->request;
    const Code *own = request->test_case->code->pdata[0];
    const Code *code = g_hash_table_lookup(request->code, own->path);
    g_auto(Fd) fd =
        code && code->content ? replay_open_content(request, code->content, &scratch->error) : -1;
    return file_map(fd);
}

static bool put_files(Scratch *scratch, GHashTable *files, GError **error) {
    if (!scratch_put_input(scratch, &(Input){.path = SANDBOX_TEST_FOLDER, .type = INPUT_FOLDER},
                           error))
        return false;
    FOR_EACH_ENTRY (name, const char, text, files) {
        g_autofree char *path = g_build_filename(SANDBOX_TEST_FOLDER, name, NULL);
        g_auto(Fd) fd = file_in_memory(text, strlen(text));
        if (fd < 0)
            return FAIL_ERRNO(error, "cannot prepare a replay");
        if (!scratch_put_file(scratch, &(Input){.path = path, .mode = 0644}, fd, error))
            return false;
    }
    return true;
}

bool test_run_prepare(Scratch *scratch, Case *command, const char **results_file, GError **error) {
    const Case *test_case = scratch->request->test_case;
    g_autoptr(GBytes) program = main_code(scratch);
    g_autofree char **variables = strings_as_vector(command->variables);
    g_autoptr(GHashTable) files = table_new(g_free);
    TestCommand asked = {.test_case = test_case,
                         .program = program,
                         .only = test_case->runs_only_its_tests ? test_case->failure->tests : NULL,
                         .argv = command->argv,
                         .variables = g_strdupv(variables),
                         .files = files,
                         .results_file = SANDBOX_TEST_OUTPUT};
    scratch->outcome->asked = test_results_ask(&asked);
    if (results_file && scratch->outcome->asked) {
        *results_file = asked.results_file;
        test_command_prepend(&asked, "LD_PRELOAD", SANDBOX_HELPERS "/" SANDBOX_THROW_LIBRARY, ":");
    }
    g_ptr_array_set_size(command->variables, 0);
    for (char **entry = asked.variables; *entry; entry++)
        g_ptr_array_add(command->variables, *entry);
    g_free(asked.variables);
    return !scratch->outcome->asked || put_files(scratch, files, error);
}

bool test_run_needs_exit_stack(const ReplayRequest *request, const ReplayOutcome *outcome) {
    const Case *test_case = request->test_case;
    return test_run_is_wanted(request) && !outcome->asked &&
           test_case->failure->kind != KIND_HANG &&
           ((const Code *)test_case->code->pdata[0])->kind == CODE_BINARY &&
           (!test_case->framework || strcmp(test_case->framework, home_made_framework.name) == 0);
}

/* Adds the file if the program has written it. Returns its size. */
static int64_t add_file(const Scratch *scratch, const char *path, GHashTable *files) {
    GBytes *bytes = scratch_written_file(scratch, path, G_MAXINT64);
    if (bytes)
        g_hash_table_replace(files, g_strdup(path), bytes);
    return bytes ? (int64_t)g_bytes_get_size(bytes) : 0;
}

static char *masked_text(const Scratch *scratch, const GString *bytes) {
    char *text = text_from_output(bytes->str, bytes->len);
    mask_text(scratch->mask, MASK_OUTPUT, &text);
    return text;
}

void test_run_conclude(Scratch *scratch, const Transcript *transcript) {
    ReplayOutcome *outcome = scratch->outcome;
    g_autoptr(GHashTable) files = table_new((GDestroyNotify)g_bytes_unref);
    int64_t size = transcript->size;
    FOR_EACH_ENTRY (path, void, value, scratch->requested)
        if (test_results_may_be_in(path))
            size += add_file(scratch, path, files);
    g_auto(Fd) folder =
        outcome->asked ? folder_open_parent(scratch->root, SANDBOX_TEST_FOLDER "/any") : -1;
    g_autoptr(GPtrArray) names = folder_names(folder, ".");
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(SANDBOX_TEST_FOLDER, name, NULL);
        size += add_file(scratch, path, files);
    }
    if (size > TEST_REPORT_MAX_BYTES) {
        g_autofree char *limit = text_size(TEST_REPORT_MAX_BYTES);
        outcome->tests = test_report_new();
        test_report_refuse(outcome->tests, "the output and the reports are over %s", limit);
        return;
    }
    GBytes *moved = g_hash_table_lookup(files, SANDBOX_TEST_OUTPUT);
    if (moved)
        g_string_append_len(transcript->heads[0], g_bytes_get_data(moved, NULL),
                            (gssize)g_bytes_get_size(moved));
    g_autoptr(GBytes) program = main_code(scratch);
    g_autofree char *output = masked_text(scratch, transcript->heads[0]);
    g_autofree char *errors = masked_text(scratch, transcript->heads[1]);
    outcome->tests =
        test_results_read(&(TestOutput){.test_case = scratch->request->test_case,
                                        .program = program,
                                        .output = output,
                                        .errors = errors,
                                        .failure = outcome->failure,
                                        .caught = outcome->report->caught,
                                        .has_exited = outcome->report->ending == ENDING_EXITED,
                                        .files = files},
                          outcome->asked);
    if (!outcome->tests)
        return;
    test_program_note_exit(outcome->tests, outcome->report->exit_stack);
    test_report_mask_names(outcome->tests, scratch->mask);
    FOR_EACH (TestResult, test, outcome->tests->results)
        scratch_clean_failure(scratch, test->failure);
}

void outcome_focus(ReplayOutcome *outcome, const Case *test_case) {
    if (!case_is_of_tests(test_case))
        return;
    if (outcome->is_focused) {
        g_clear_pointer(&outcome->failure, failure_free);
    } else {
        outcome->process_failure = g_steal_pointer(&outcome->failure);
        outcome->process_ending = outcome->report->ending;
        outcome->is_focused = true;
    }
    const Failure *failure = NULL;
    outcome->test_status = outcome->tests
                               ? test_report_sum_up(outcome->tests, test_case->failure, &failure)
                               : TEST_NO_RESULT;
    outcome->failure = record_copy(&failure_schema, failure);
    /* What became of the suite after these tests had ended is not their concern. */
    bool has_ended =
        outcome->test_status != TEST_NO_RESULT && !(failure && failure->kind == KIND_HANG);
    outcome->report->ending = has_ended ? ENDING_EXITED : outcome->process_ending;
}

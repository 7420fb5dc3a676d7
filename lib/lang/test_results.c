#include "lang/test_results.h"

#include "lang/classify.h"
#include "lang/framework.h"

#include <sys/wait.h>

static bool is_named(const TestFramework *framework, const char *name) {
    return g_strcmp0(framework->name, name) == 0;
}

const char *test_results_ask(TestCommand *command) {
    const char *wanted = command->test_case->framework;
    FOR_EACH_FRAMEWORK (framework)
        if (framework->ask_for_results && (!wanted || is_named(framework, wanted)) &&
            framework->ask_for_results(command))
            return framework->name;
    return NULL;
}

bool test_results_may_be_in(const char *path) {
    FOR_EACH_FRAMEWORK (framework)
        if (framework->report_extensions && path_has_extension(path, framework->report_extensions))
            return true;
    return false;
}

/* Whether the process was ended by a bug, and not by the count of its failed tests. A framework
 * that runs to its end has caught the exceptions that it prints. */
static bool has_crashed(const Failure *failure, const TestReport *report) {
    return failure &&
           (failure->kind == KIND_SANITIZER || failure->kind == KIND_HANG ||
            WIFSIGNALED(failure->status) || (failure_is_crash(failure) && !report->is_complete));
}

/* Returns the one test that has started and not ended, or NULL. */
static TestResult *running_test(const TestReport *report) {
    TestResult *running = NULL;
    guint count = 0;
    FOR_EACH (TestResult, result, report->results)
        if (result->status == TEST_NO_RESULT) {
            running = result;
            count++;
        }
    return count == 1 && !report->is_complete ? running : NULL;
}

/* The failure of the process belongs to the test that it ended in, or else to no test. */
static void add_end_of_process(TestReport *report, const TestOutput *output) {
    const Failure *failure = output->failure;
    TestResult *blamed = failure ? running_test(report) : NULL;
    TestResult *outside = test_report_add(report, TEST_REPORT_OUTSIDE);
    outside->is_setup = true;
    if (report->has_blamed)
        return;
    if (!blamed && has_crashed(failure, report))
        blamed = outside;
    else if (output->has_exited && (report->is_complete || !failure))
        outside->status = TEST_PASSED;
    if (blamed)
        test_report_blame(report, blamed, failure);
}

static bool ends_with_path(const char *path, const char *end) {
    size_t before = strlen(path) - strlen(end);
    return g_str_has_suffix(path, end) && (before == 0 || path[before - 1] == '/');
}

static bool is_test_frame(const TestFramework *framework, const TestResult *result,
                          const Frame *frame) {
    if (frame->function && (pattern_matches(framework->test_functions, frame->function) ||
                            strcmp(frame->function, result->name) == 0))
        return true;
    return frame->file && (pattern_matches(framework->test_files, frame->file) ||
                           (result->file && (ends_with_path(frame->file, result->file) ||
                                             ends_with_path(result->file, frame->file))));
}

static void complete_failure(const TestFramework *framework, const TestResult *result) {
    Failure *failure = result->failure;
    g_ptr_array_set_size(failure->tests, 0);
    g_ptr_array_add(failure->tests, g_strdup(result->name));
    failure->has_unique_names = framework->has_unique_names;
    FOR_EACH (Frame, frame, failure->frames)
        frame->in_test |= is_test_frame(framework, result, frame);
    failure_shorten(failure);
}

static TestReport *read_as(const TestFramework *framework, const TestOutput *output) {
    g_autoptr(TestReport) report = test_report_new();
    if (!framework->read_results(output, report) && !report->problem)
        return NULL;
    if (!report->problem)
        add_end_of_process(report, output);
    if (report->problem) {
        g_hash_table_remove_all(report->by_name);
        g_ptr_array_set_size(report->results, 0);
        report->is_complete = false;
    }
    report->framework = framework->name;
    FOR_EACH (const TestResult, result, report->results)
        if (result->status == TEST_FAILED)
            complete_failure(framework, result);
    return g_steal_pointer(&report);
}

TestReport *test_results_read(const TestOutput *output, const char *asked) {
    const char *wanted = output->test_case->framework;
    FOR_EACH_FRAMEWORK (framework) {
        bool applies = wanted ? is_named(framework, wanted)
                              : !framework->ask_for_results || is_named(framework, asked);
        TestReport *report = applies && framework->read_results ? read_as(framework, output) : NULL;
        if (report)
            return report;
    }
    return NULL;
}

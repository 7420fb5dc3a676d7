#include "lang/native_tests.h"

#include <sys/wait.h>

bool native_test_program_has(const TestCommand *command, const char *symbol, const char *string) {
    const Code *main = command->test_case->code->pdata[0];
    /* A case with a name is that of a command such as make, which only starts the binary. */
    return main->kind == CODE_BINARY && !command->test_case->name &&
           (bytes_contain(command->program, symbol) || bytes_contain(command->program, string));
}

bool native_test_has_exited(const TestOutput *output) {
    return output->has_exited && !(output->failure && WIFSIGNALED(output->failure->status));
}

void native_test_add_place(Failure *failure, const char *file, int64_t line) {
    if (file)
        report_add_frame(failure, NULL, g_strdup(file), line)->in_test = true;
}

void native_test_set_file(TestResult *result, const char *file) {
    if (result->status == TEST_PASSED)
        string_replace(&result->file, g_strdup(file));
}

static const CaughtFailure *last_caught(const GPtrArray *all, LineRange lines) {
    for (guint i = all ? all->len : 0; i-- > 0;) {
        const CaughtFailure *caught = all->pdata[i];
        if (caught->line <= lines.last)
            return caught->line >= lines.first ? caught : NULL;
    }
    return NULL;
}

void native_test_set_caught(TestResult *result, const TestOutput *output, int signal,
                            LineRange lines) {
    Failure *failure = result->failure;
    result->was_caught = true;
    failure->kind = signal ? KIND_SIGNAL : KIND_EXCEPTION;
    failure->status = signal ? W_EXITCODE(0, signal) : failure->status;
    string_replace(&failure->title, signal ? NULL : g_strdup("C++ exception"));
    const CaughtFailure *caught = last_caught(output->caught, lines);
    if (!caught || caught->signal != signal)
        return;
    if (caught->type)
        string_replace(&failure->title, g_utf8_make_valid(caught->type, -1));
    failure->overflow = caught->overflow;
    g_ptr_array_set_size(failure->frames, 0);
    FOR_EACH (const Frame, frame, caught->frames)
        g_ptr_array_add(failure->frames, record_copy(&frame_schema, frame));
}

#include "lang/result_lines.h"

#include "util/fields.h"

#define RESULTS_FILE SANDBOX_TEST_FOLDER "/results.jsonl"

static const char *const status_names[] = {"", "passed", "failed", "skipped", NULL};

typedef struct {
    const Language *language;
    TestReport *report;
    GHashTable *running; /* by the reporter's name: the TestResult that has started */
    int open_suites;     /* one command may run several */
} Reader;

void result_lines_ask(TestCommand *command) {
    command->variables =
        g_environ_setenv(command->variables, "AFID_TEST_FOLDER", SANDBOX_TEST_FOLDER, TRUE);
    if (!command->only)
        return;
    g_autoptr(json_t) names = json_array();
    FOR_EACH (const char, name, command->only)
        json_array_append_new(names, json_string(name));
    g_hash_table_replace(command->files, g_strdup("only.json"), json_dumps(names, 0));
}

static void take_text(char **slot, const json_t *line, const char *name) {
    if (field_text(line, name))
        string_replace(slot, g_strdup(field_text(line, name)));
}

static void read_failure(const Reader *reader, const json_t *line, Failure *failure) {
    take_text(&failure->errors, line, "report");
    if (failure->errors)
        reader->language->read_report(failure->errors, failure);
    /* An exception that the language does not know is only a failure of the test. */
    if (json_is_true(json_object_get(line, "check")) && failure->kind != KIND_ASSERTION) {
        failure->kind = KIND_ASSERTION;
        string_replace(&failure->title, NULL);
    }
    take_text(&failure->title, line, "source");
    take_text(&failure->detail, line, "message");
    const json_t *frames = json_object_get(line, "frames");
    if (frames)
        g_ptr_array_set_size(failure->frames, 0);
    FOR_EACH_JSON(frame, frames)
    if (frame_index < REPORT_MAX_FRAMES)
        report_add_frame(failure, g_strdup(field_text(frame, "function")),
                         g_strdup(field_text(frame, "file")), field_number(frame, "line"));
}

static bool read_result(Reader *reader, const char *name, const json_t *line) {
    const char *word = field_text(line, "status");
    int status = word ? choice_find(status_names, word) : -1;
    if (status <= TEST_NO_RESULT)
        return false;
    TestResult *result = g_hash_table_lookup(reader->running, name);
    g_hash_table_remove(reader->running, name);
    result = result ? result : test_report_add(reader->report, name);
    take_text(&result->file, line, "file");
    result->is_setup = json_is_true(json_object_get(line, "setup"));
    result->status = (TestStatus)status;
    Failure *failure = status == TEST_FAILED ? test_result_fail(result) : NULL;
    if (failure)
        read_failure(reader, line, failure);
    return true;
}

static bool read_line(Reader *reader, const json_t *line) {
    const char *event = field_text(line, "event");
    const char *name = field_text(line, "name");
    if (g_strcmp0(event, "begin") == 0) {
        reader->open_suites++;
    } else if (g_strcmp0(event, "end") == 0) {
        reader->open_suites--;
    } else if (name && g_strcmp0(event, "start") == 0) {
        TestResult *result = test_report_add(reader->report, name);
        take_text(&result->file, line, "file");
        g_hash_table_replace(reader->running, g_strdup(name), result);
    } else {
        return name && g_strcmp0(event, "result") == 0 && read_result(reader, name, line);
    }
    return true;
}

bool result_lines_read(const TestOutput *output, const Language *language, TestReport *report) {
    GBytes *bytes = g_hash_table_lookup(output->files, RESULTS_FILE);
    gsize size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size == 0)
        return false;
    g_autoptr(GHashTable) running = table_new(NULL);
    Reader reader = {language, report, running, 0};
    const char *end = text + size;
    /* A last line without its newline was cut off by the death of the suite. */
    for (int number = 1; !report->problem; number++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        if (!newline)
            break;
        g_autoptr(json_t) line = json_loadb(text, (size_t)(newline - text), JSON_ALLOW_NUL, NULL);
        if (!read_line(&reader, line))
            return test_report_refuse(report, "line %d of the reporter's file is not valid",
                                      number);
        text = newline + 1;
    }
    report->is_complete = reader.open_suites == 0 && text == end;
    return true;
}

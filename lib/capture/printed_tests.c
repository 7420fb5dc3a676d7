/* Tells whether a process is a test, and whether it has printed or written that tests failed. Its
 * exit status may not show that, or may be lost in a pipe. */
#include "capture/recording.h"

#include "lang/printed_results.h"

enum {
    MAX_PRINTED = 2 * LOG_TAIL_SIZE
};

static bool takes_input(const Capture *capture, const Process *process) {
    guint operands = 0;
    FOR_EACH (const char, argument, process->arguments)
        operands += argument_index > 0 && argument[0] != '-';
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->process == process && (event->type == EVENT_INPUT || event->type == EVENT_TYPED))
            return true;
    return operands > (process->interpreter ? 1 : 0);
}

bool capture_is_in_test_run(const Process *process) {
    for (; process; process = process->parent)
        if (framework_is_test_run(process))
            return true;
    return capture_is_below_test_runner();
}

static bool is_test_script(const Capture *capture, const Process *process, const char *script) {
    const Settings *settings = capture->settings;
    g_autofree char *path = g_canonicalize_filename(script, process->directory);
    const char *relative = settings->root ? path_below(path, settings->root) : NULL;
    return path_is_named_like_test(script) ||
           (relative && settings_is_test_path(settings, relative));
}

static ProgramRole role_of(const Capture *capture, const Process *process) {
    const char *script = process_script(process);
    if (framework_is_test_run(process) || (script ? is_test_script(capture, process, script)
                                                  : path_is_named_like_test(process->executable)))
        return ROLE_TEST;
    if (takes_input(capture, process))
        return ROLE_TAKES_INPUT;
    return capture_is_in_test_run(process) ? ROLE_TEST : ROLE_TAKES_NOTHING;
}

static bool mentions_failure(const Capture *capture, const Process *process) {
    bool mentions = process->errors && log_tail_mentions_failure(process->errors);
    FOR_EACH (const LogTail, tail, process->outputs)
        mentions |= log_tail_mentions_failure(tail);
    return mentions ||
           (capture->settings->fail_pattern && (process->errors || process->outputs->len > 0));
}

static void append_tail(GString *text, const LogTail *tail) {
    g_autofree char *part = trace_tail_text(tail);
    g_string_append_printf(text, "%s%s", part, *part && !g_str_has_suffix(part, "\n") ? "\n" : "");
}

static void take_patterns(const Capture *capture, Case *test_case) {
    test_case->fail_pattern = g_strdup(capture->settings->fail_pattern);
    test_case->pass_pattern = g_strdup(capture->settings->pass_pattern);
}

static char *printed_on_stdout(const Process *process) {
    GString *text = g_string_new(NULL);
    FOR_EACH (const LogTail, tail, process->outputs)
        if (tail->written <= LOG_MAX_TAILED_OUTPUT)
            append_tail(text, tail);
    return g_string_free(text, FALSE);
}

/* The names of the tests that the process has printed as failing, if it has that role. */
static GPtrArray *failed_tests(const Capture *capture, const Process *process, ProgramRole role) {
    g_autofree char *output = printed_on_stdout(process);
    g_autofree char *errors = trace_tail_text(process->errors);
    g_autoptr(Case) reader = case_new();
    take_patterns(capture, reader);
    reader->role = role;
    g_autoptr(TestReport) report = printed_results_read(
        &(TestOutput){.test_case = reader, .output = output, .errors = errors, .has_exited = true});
    GPtrArray *names = strings_new();
    for (guint i = 0; report && i < report->results->len; i++) {
        const TestResult *test = report->results->pdata[i];
        if (test->status == TEST_FAILED)
            g_ptr_array_add(names, g_strdup(test->name));
    }
    return names;
}

static char *first_failure(const Capture *capture, const Process *process, ProgramRole role) {
    g_autoptr(GPtrArray) names = failed_tests(capture, process, role);
    char *words = names->len > 0 ? g_strconcat(names->pdata[0], " failed", NULL) : NULL;
    if (words)
        mask_text(capture->mask, MASK_OUTPUT, &words);
    return words;
}

/* The path of the XML file that the event has made, or NULL. */
static const char *written_xml(const Event *event) {
    const char *path = event->type == EVENT_WRITE    ? event->data
                       : event->type == EVENT_RENAME ? event->second
                                                     : NULL;
    return path && path_has_extension(path, "xml ") ? path : NULL;
}

guint capture_count_written_failures(const Capture *capture, const Process *process) {
    g_autoptr(GHashTable) written = table_new(NULL);
    g_autoptr(GHashTable) seen = table_new(NULL);
    size_t count = 0;
    FOR_EACH (const Event, event, capture->trace->events) {
        if (event->process == process && event->type == EVENT_WRITE)
            g_hash_table_add(written, g_strdup(event->data));
        /* A shell script leaves the renaming of its report to mv. */
        if (written_xml(event) &&
            (event->process == process ||
             (event->type == EVENT_RENAME && g_hash_table_contains(written, event->data))) &&
            set_add(seen, written_xml(event)))
            count += report_file_count_failures(written_xml(event));
    }
    return (guint)count;
}

static guint count_failures_in_printed_xml(const Process *process) {
    g_autofree char *output = printed_on_stdout(process);
    return (guint)report_count_failures(output, strlen(output));
}

static bool is_named_in_command(const Process *process, const char *path) {
    FOR_EACH (const char, argument, process->arguments)
        if (strcmp(path_name(argument), path_name(path)) == 0)
            return true;
    return false;
}

/* A converter or a merger of reports reads its results: on stdin, from a file that its command
 * names, or from other XML. */
static bool may_repeat_results(const Capture *capture, const Process *process) {
    g_autoptr(GHashTable) own = table_new(NULL);
    FOR_EACH (const Event, event, capture->trace->events) {
        CodeKind kind;
        if (event->process != process)
            continue;
        if (written_xml(event))
            set_add(own, written_xml(event));
        if (event->type == EVENT_INPUT ||
            (event->type == EVENT_READ && S_ISREG(event->stamp.mode) &&
             !capture_loads_code(capture, event, &kind) &&
             !g_hash_table_contains(own, event->data) &&
             (path_has_extension(event->data, "xml ") ||
              is_named_in_command(process, event->data))))
            return true;
    }
    return false;
}

static PrintedFailure failure_in_xml(const Capture *capture, const Process *process) {
    if (!((capture->trace->header->flags & LOG_WROTE_XML) &&
          capture_count_written_failures(capture, process) > 0) &&
        count_failures_in_printed_xml(process) == 0)
        return (PrintedFailure){0};
    bool is_clear = role_of(capture, process) == ROLE_TEST || !may_repeat_results(capture, process);
    return (PrintedFailure){
        is_clear || !process_script(process) ? g_strdup("its JUnit XML has failed tests") : NULL,
        is_clear};
}

static PrintedFailure failure_in_lines(const Capture *capture, const Process *process) {
    if (!mentions_failure(capture, process))
        return (PrintedFailure){0};
    ProgramRole role = role_of(capture, process);
    char *title = first_failure(capture, process, MIN(role, ROLE_TAKES_NOTHING));
    /* A compiled program may be a test by its sources, which only the daemon knows. */
    if (title || role == ROLE_TAKES_INPUT || (role != ROLE_TEST && process_script(process)))
        return (PrintedFailure){title, .is_clear = title != NULL};
    return (PrintedFailure){first_failure(capture, process, ROLE_TEST), .is_clear = false};
}

PrintedFailure capture_printed_failure(const Capture *capture, Process *started) {
    const Process *process = process_final(started);
    /* A known runner's status can be trusted. */
    if (process->status == 0 && framework_is_test_run(process))
        return (PrintedFailure){0};
    PrintedFailure in_xml = failure_in_xml(capture, process);
    return in_xml.title ? in_xml : failure_in_lines(capture, process);
}

guint capture_count_printed_failures(const Capture *capture, Process *started) {
    const Process *process = process_final(started);
    if (!mentions_failure(capture, process))
        return 0;
    g_autoptr(GPtrArray) names = failed_tests(capture, process, role_of(capture, process));
    return MAX(names->len, count_failures_in_printed_xml(process));
}

bool capture_printed_failure_summary(Process *started) {
    const Process *process = process_final(started);
    if (process->status <= 0 || !process->interpreter || interpreter_is_shell(process->interpreter))
        return false;
    g_autofree char *output = printed_on_stdout(process);
    g_autofree char *errors = trace_tail_text(process->errors);
    return framework_has_failure_summary(output) || framework_has_failure_summary(errors);
}

static bool is_whole(const LogTail *tail) {
    return !tail || tail->written <= LOG_TAIL_SIZE;
}

/* All that the process and its children printed, or NULL if a part of that is missing. */
static char *whole_output(const Capture *capture, Process *top) {
    const LogHeader *header = capture->trace->header;
    const Process *final = process_final(top);
    bool is_known = header->tail_counts[0] < LOG_MAX_TAILS &&
                    header->tail_counts[1] < LOG_MAX_TAILS && !(header->flags & LOG_BROKEN_PIPE) &&
                    (final->outputs->len > 0 || !(final->flags & START_FILTERED));
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (const Process, process, capture->trace->processes) {
        if (!is_known || !process_within(process, top))
            continue;
        FOR_EACH (const LogTail, tail, process->outputs) {
            is_known &= is_whole(tail);
            append_tail(text, tail);
        }
        append_tail(text, process->errors);
        is_known &= is_whole(process->errors) && text->len <= MAX_PRINTED;
    }
    return is_known ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}

void capture_test_facts(const Capture *capture, Process *process, Case *test_case) {
    test_case->role = role_of(capture, process_final(process));
    take_patterns(capture, test_case);
    g_autofree char *output = printed_on_stdout(process_final(process));
    g_autofree char *errors = trace_tail_text(process_final(process)->errors);
    test_case->seed = framework_find_seed(output) ?: framework_find_seed(errors);
    if (mentions_failure(capture, process_final(process)))
        test_case->printed = whole_output(capture, process);
}

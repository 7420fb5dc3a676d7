/* Catch2, versions 2 and 3, for C++. Its own XML is the one form that both write as the tests run.
 * A TEST_CASE is one test, with all its sections. */
#include "lang/native_tests.h"
#include "util/xml.h"

#define XML_FILE SANDBOX_TEST_FOLDER "/catch2.xml"

enum {
    MAX_SELECTION = 100000, /* bytes; Linux allows an argument 128 KB */
    MAX_TEXT = 16 << 10,
};

typedef struct {
    const TestOutput *output;
    TestReport *report;
    int64_t line; /* of the document */
    int depth;
    bool has_begun;
    bool has_ended;
    bool has_crashed;
    GString *text; /* since the last tag */

    TestResult *test; /* NULL outside a TestCase */
    char *file;
    LineRange lines;
    bool is_excused; /* its tags allow it to fail */
    GString *notes;  /* from INFO and CAPTURE, for the next check */
    Failure *check;  /* the test's first failure, while its element is open */
    int check_depth; /* that of the element's parent */
} Reader;

/* Whether the argument is that option. Its value may follow an equals sign or a colon. */
static bool is_option(const char *argument, const char *options) {
    return word_list_has(options, argument, strcspn(argument, "=:"));
}

static bool has_option(const GPtrArray *argv, const char *options) {
    FOR_EACH (const char, argument, argv)
        if (is_option(argument, options))
            return true;
    return false;
}

static void remove_options(GPtrArray *argv, guint first, const char *options) {
    for (guint i = first; i < argv->len;) {
        const char *argument = argv->pdata[i];
        if (is_option(argument, options))
            g_ptr_array_remove_range(argv, i,
                                     strpbrk(argument, "=:") || i + 1 == argv->len ? 1 : 2);
        else
            i++;
    }
}

static void select_tests(const TestCommand *command, guint first) {
    GPtrArray *argv = command->argv;
    /* A comma means "or", so the first one keeps these names apart from any other selection. */
    g_autoptr(GString) selection = g_string_new(NULL);
    FOR_EACH (const char, name, command->only) {
        if (selection->len > MAX_SELECTION || strcmp(name, TEST_REPORT_OUTSIDE) == 0)
            return;
        g_string_append_c(selection, ',');
        for (; *name; name++)
            g_string_append_printf(selection, "%s%c", strchr("\\,[]\"~*", *name) ? "\\" : "",
                                   *name);
    }
    /* The developer's selection goes, unless it may be the value of an option. */
    while (first < argv->len && *(const char *)argv->pdata[first] != '-')
        g_ptr_array_remove_index(argv, first);
    remove_options(argv, first, "--shard-count --shard-index -f --input-file ");
    g_ptr_array_add(argv, g_strdup(selection->str));
}

static bool ask_for_results(TestCommand *command) {
    guint first = test_command_first_argument(command);
    if (!native_test_program_has(command, "_ZN5Catch7AutoReg", " is a Catch"))
        return false;
    first = first ? first : test_command_take_from_shell(command);
    if (!first)
        return false;
    GPtrArray *argv = command->argv;
    remove_options(argv, first, "-r --reporter -o --out ");
    if (command->only)
        select_tests(command, first);
    /* New versions shuffle by default. Only their console reporter prints the seed. */
    if (command->test_case->seed) {
        remove_options(argv, first, "--rng-seed ");
        g_ptr_array_add(argv, g_strconcat("--rng-seed=", command->test_case->seed, NULL));
    } else if (!has_option(argv, "--order --rng-seed ")) {
        g_ptr_array_add(argv, g_strdup("--order=decl"));
    }
    g_ptr_array_add(argv, g_strdup("--reporter=xml"));
    g_ptr_array_add(argv, g_strdup("--out=" XML_FILE));
    command->results_file = XML_FILE;
    return true;
}

static bool has_value(const char *const *attributes, const char *name, const char *value) {
    return g_strcmp0(xml_attribute(attributes, name), value) == 0;
}

/* With --success, the checks that cannot fail a test are listed too. */
static bool is_failure(const char *element, const char *const *attributes) {
    const char *macro = xml_attribute(attributes, "type");
    if (strcmp(element, "Expression") != 0)
        return strcmp(element, "Failure") == 0 || strcmp(element, "Exception") == 0;
    return has_value(attributes, "success", "false") &&
           !(macro && (strstr(macro, "NOFAIL") || strstr(macro, "CHECKED_")));
}

static void start_test(Reader *reader, const char *const *attributes) {
    const char *name = xml_attribute(attributes, "name");
    const char *tags = xml_attribute(attributes, "tags");
    reader->test = test_report_add(reader->report, name ? name : "");
    reader->is_excused = tags && (strstr(tags, "[!mayfail]") || strstr(tags, "[!shouldfail]"));
    reader->lines.first = reader->line;
    string_replace(&reader->file, g_strdup(xml_attribute(attributes, "filename")));
    g_string_truncate(reader->notes, 0);
}

static void set_status(Reader *reader, TestStatus status) {
    reader->test->status = status;
    reader->test->was_caught = false;
    g_clear_pointer(&reader->test->failure, failure_free);
    native_test_set_file(reader->test, reader->file);
    reader->test = NULL;
    reader->check = NULL;
}

static void end_test(Reader *reader, const char *const *attributes) {
    if (has_value(attributes, "success", "true")) {
        bool was_skipped =
            xml_attribute(attributes, "skips") && !has_value(attributes, "skips", "0");
        set_status(reader, was_skipped || (reader->is_excused && reader->test->failure)
                               ? TEST_SKIPPED
                               : TEST_PASSED);
        return;
    }
    Failure *failure = test_result_fail(reader->test);
    if (failure && reader->is_excused)
        failure->detail = g_strdup("it passed, but is tagged [!shouldfail]");
    reader->test = NULL;
    reader->check = NULL;
}

static void start_in_test(Reader *reader, const char *element, const char *const *attributes) {
    if (strcmp(element, "OverallResult") == 0) {
        end_test(reader, attributes);
    } else if (strcmp(element, "FatalErrorCondition") == 0) {
        /* Catch2 ends the document and raises the signal again, which then has the stack. */
        reader->has_crashed = true;
        set_status(reader, TEST_NO_RESULT);
    } else if (!reader->test->failure && is_failure(element, attributes)) {
        const char *line = xml_attribute(attributes, "line");
        reader->check = test_result_fail(reader->test);
        reader->check_depth = reader->depth - 1;
        reader->lines.last = reader->line;
        native_test_add_place(reader->check, xml_attribute(attributes, "filename"),
                              line ? g_ascii_strtoll(line, NULL, 10) : 0);
    }
}

static bool on_start(void *context, const char *element, const char *const *attributes) {
    Reader *reader = context;
    g_string_truncate(reader->text, 0);
    if (reader->depth++ == 0)
        reader->has_begun = g_str_has_prefix(element, "Catch");
    else if (reader->test)
        start_in_test(reader, element, attributes);
    else if (strcmp(element, "TestCase") == 0)
        start_test(reader, attributes);
    return reader->has_begun && !reader->has_crashed && !reader->report->problem;
}

static void on_text(void *context, const char *text, size_t size) {
    Reader *reader = context;
    for (size_t i = 0; i < size; i++)
        reader->line += text[i] == '\n';
    if (reader->text->len < MAX_TEXT)
        g_string_append_len(reader->text, text, (gssize)size);
}

static void end_in_check(Reader *reader, const char *element, const char *text) {
    Failure *check = reader->check;
    if (strcmp(element, "Original") == 0)
        string_replace(&check->title, g_strdup(text));
    else if (word_list_has("Expanded Failure Exception ", element, strlen(element)))
        string_replace(&check->detail, g_strconcat(text, reader->notes->str, NULL));
    if (strcmp(element, "Exception") == 0)
        native_test_set_caught(reader->test, reader->output, 0, reader->lines);
    if (reader->depth == reader->check_depth)
        reader->check = NULL;
}

static void on_end(void *context, const char *element) {
    Reader *reader = context;
    g_autofree char *text = g_strstrip(g_strdup(reader->text->str));
    g_string_truncate(reader->text, 0);
    reader->has_ended = --reader->depth == 0;
    if (reader->check)
        end_in_check(reader, element, text);
    else if (strcmp(element, "Info") == 0 && reader->notes->len < MAX_TEXT)
        g_string_append_printf(reader->notes, "\n%s", text);
    else
        g_string_truncate(reader->notes, 0);
}

static bool read_results(const TestOutput *output, TestReport *report) {
    GBytes *document = g_hash_table_lookup(output->files, XML_FILE);
    if (!document || g_bytes_get_size(document) == 0)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    /* The root element follows the line of the XML declaration. */
    Reader reader = {output, report, .line = 2, .text = text, .notes = notes};
    g_autofree char *problem =
        xml_read(document, &(XmlHandler){on_start, on_text, on_end, NULL}, &reader);
    g_clear_pointer(&reader.file, g_free);
    /* If the process has died, the document has no end. */
    if (problem && (!reader.has_begun || bytes_contain(document, "\n</Catch")))
        return test_report_refuse(report, "Catch2's XML cannot be read: %s", problem);
    if (reader.test)
        set_status(&reader, TEST_NO_RESULT);
    /* --abort leaves tests out, and a new test moves others to another shard. */
    const GPtrArray *argv = output->test_case->argv;
    report->is_complete =
        reader.has_ended && !has_option(argv, "--shard-count ") &&
        !(has_option(argv, "-a --abort -x --abortx ") && test_report_has_failed_test(report));
    return reader.has_begun;
}

const TestFramework catch2_framework = {
    .name = "catch2",
    .printed_seed = PATTERN("seeded to", "^Randomness seeded to: (\\d+)"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .test_files = NATIVE_TEST_FILES,
    .test_functions = NATIVE_TEST_FUNCTIONS("\\bCatch::|C_A_T_C_H_|CATCH2_INTERNAL_"),
    .test_extensions = "cc cpp cxx C h hh hpp ",
    .test_definition = PATTERN("", "^[ \\t]*(?:CATCH_)?(?:\\w*TEST_CASE|SCENARIO)\\w*\\s*\\("),
};

/* Reads what JUnit's console launcher prints with --details=verbose. It writes its XML only at the
 * end, so this is all that a run leaves if it dies or hangs:
 *
 *     | |  uniqueId: [engine:junit-jupiter]/[class:p.ATest]/[test-template:b(int)]/[...:#1]
 *     | |    source: MethodSource [className = 'p.ATest', methodName = 'b', methodParam... = 'int']
 *     | |    caught: java.lang.ArithmeticException: / by zero
 *     | |                at p.A.b(A.java:3)
 *     | |  duration: 27 ms
 *     | |    status: [X] FAILED
 *
 * What a test prints comes after its source, and may lack a newline. */
#include "lang/frameworks/junit.h"
#include "lang/junit_xml.h"

#define START " uniqueId: [engine:"

/* Returns the test's name as the XML has it: b(String, int[])[1]. JUnit 4 has no parentheses. */
static char *test_name(const char *id, const char *method) {
    static GRegex *signature;
    static GRegex *scope;
    static GRegex *array;
    static GRegex *index;
    static GRegex *vintage;
    g_autoptr(GMatchInfo) old = report_search(&vintage, "", "/\\[test:([^(]+)\\([^/]*\\z", id);
    g_autoptr(GMatchInfo) match =
        report_search(&signature, "", "/\\[(?:method|test-template|test-factory):([^\\]]+)", id);
    g_autofree char *escaped = old || match ? report_group(old ? old : match, 1) : NULL;
    g_autofree char *name = g_uri_unescape_string(escaped, NULL) ?: g_strdup(method);
    string_replace(&name, g_utf8_make_valid(name, -1));
    if (old)
        return g_steal_pointer(&name);
    report_rewrite(&name, &array, "\\[L([\\w.$]+);", "\\1[]");
    report_rewrite(&name, &scope, "(?<=[( ])[\\w.$]+[.$]", "");
    GString *text = g_string_new(name);
    static const char *const arrays[][2] = {
        {"[B", "byte[]"}, {"[C", "char[]"}, {"[D", "double[]"}, {"[F", "float[]"},
        {"[I", "int[]"},  {"[J", "long[]"}, {"[S", "short[]"},  {"[Z", "boolean[]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_string_replace(text, arrays[i][0], arrays[i][1], 0);
    g_autoptr(GMatchInfo) number = report_search(&index, ":#", ":#(\\d+)\\]", id);
    for (; number && g_match_info_matches(number); g_match_info_next(number, NULL))
        g_string_append_printf(text, "[%" PRId64 "]", report_number(number, 1));
    return g_string_free(text, FALSE);
}

/* `text` runs from the test's ID to that of the next test. */
static void read_test(const char *text, TestReport *report) {
    static GRegex *head;
    static GRegex *ending;
    static GRegex *margin;
    g_autoptr(GMatchInfo) match = report_search(
        &head, "",
        "\\A(.*)\\n.*\\n.* source: MethodSource \\[className = '(.+?)', methodName = '(.+?)'",
        text);
    if (!match)
        return;
    g_autofree char *id = report_group(match, 1);
    g_autofree char *class_name = report_group(match, 2);
    g_autofree char *method = report_group(match, 3);
    g_autofree char *name = test_name(id, method);
    g_autoptr(GMatchInfo) end = report_search(
        &ending, " status: ", "^[^\\w\\n]+ status: \\S+ (?:(SUCCESSFUL)|(FAILED)|ABORTED|SKIPPED)$",
        text);
    g_autofree char *passed = end ? report_group(end, 1) : NULL;
    g_autofree char *failed = end ? report_group(end, 2) : NULL;
    const char *caught = failed ? strstr(text, "   caught: ") : NULL;
    g_autofree char *stack =
        caught ? report_until(caught + strlen("   caught: "), " duration: ") : NULL;
    if (stack)
        report_rewrite(&stack, &margin, "^(?:[|│?] +)+", "");
    junit_entry_add(&(JunitEntry){class_name,
                                  name,
                                  !end     ? TEST_NO_RESULT
                                  : passed ? TEST_PASSED
                                  : failed ? TEST_FAILED
                                           : TEST_SKIPPED,
                                  {.text = stack}},
                    report);
}

bool junit_read_progress(const char *output, TestReport *report) {
    g_auto(GStrv) tests = g_strsplit(output, START, -1);
    for (guint i = 1; tests[0] && tests[i] && !report->problem; i++)
        read_test(tests[i], report);
    return report->results->len > 0;
}

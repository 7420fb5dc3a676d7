/* Tells how a test failed, from the free text that JUnit XML has for it.
 *
 * The element says little, since many frameworks write <failure> for an exception too. So the text
 * is searched for a stack in each known form. Without one, it is taken for a failed check. */
#include "lang/junit_xml.h"

#include "lang/language.h"
#include "lang/languages/java.h"

/* Between a JUnit test and its JVM's main are about 70 frames, which would bury the report. */
static Pattern *const runner_frames =
    PATTERN("\tat ", "^\\t+at (?:\\S*/)?(?:org\\.junit\\.(?:platform|jupiter\\.(?:engine|params)|"
                     "vintage|runners?|internal)|org\\.apache\\.maven\\.surefire|"
                     "(?:jdk\\.internal|java\\.lang)\\.reflect|java\\.util\\.(?:stream|"
                     "[\\w$]+\\.forEach\\w*))[.(].*\\n");

static void set_exception(Failure *failure, char *type, char *message) {
    failure->kind = KIND_EXCEPTION;
    string_replace(&failure->title, type);
    string_replace(&failure->detail, message);
}

/* A stack as V8 prints it, below "TypeError: message". */
static bool read_v8_stack(const char *text, Failure *failure) {
    static GRegex *line;
    static GRegex *headline;
    g_autoptr(GMatchInfo) frames = report_search(
        &line, "    at ",
        "^ +at (?:async )?(?:(.+?) \\()?(?:file://)?([^()\\n]+?):(\\d+):\\d+\\)?(?: \\{)?$", text);
    g_autoptr(GMatchInfo) match =
        frames ? report_search(&headline, "", "\\A\\s*\\[?(\\w+)(?: \\[\\w+\\])?(?:: (.*))?$", text)
               : NULL;
    if (match)
        set_exception(failure, report_group(match, 1), report_group(match, 2));
    report_add_frames(failure, frames, 1, 2, 3);
    return frames != NULL;
}

/* pytest shows each frame's source, with its place after it or, in the short form, before it. The
 * exception is in lines that start with E. A cause comes first. */
static bool read_pytest_stack(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    const char *last = g_strrstr(text, "\nDuring handling of the above exception");
    g_autofree char *own = report_until(last ? last : text, "\nThe above exception was the direct");
    g_autoptr(GMatchInfo) raised =
        report_search(&headline, "E ", "^E {3,}(?:([A-Za-z_][\\w.]*)(?:: (.*))?|(.*))$", own);
    g_autoptr(GMatchInfo) match = report_search(
        &line, ".py:", "^(?:[ >]*(?:async )?def (\\w+)|(\\S.*\\.py):(\\d+):(?: in (\\S+)| \\w*)?$)",
        own);
    if (!raised || !match)
        return false;
    g_autofree char *function = NULL;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        if (!function)
            function = report_group(match, 1);
        if (!report_number(match, 3))
            continue;
        report_add_frame(failure, report_group(match, 4) ?: g_steal_pointer(&function),
                         report_group(match, 2), report_number(match, 3));
        string_replace(&function, NULL);
        g_ptr_array_insert(failure->frames, 0,
                           g_ptr_array_steal_index(failure->frames, failure->frames->len - 1));
        g_ptr_array_set_size(failure->frames, (int)MIN(failure->frames->len, REPORT_MAX_FRAMES));
    }
    set_exception(failure, report_group(raised, 1) ?: g_strdup("AssertionError"),
                  report_group(raised, 2) ?: report_group(raised, 3));
    failure->overflow = strcmp(failure->title, "RecursionError") == 0;
    return true;
}

/* A traceback or a panic, as if it had ended the program. A report without a function is too easily
 * mistaken for the message of a check. */
static bool read_runtime_report(const char *text, Failure *failure) {
    FOR_EACH_LANGUAGE (language) {
        g_autoptr(Failure) found = failure_new();
        found->status = failure->status;
        if (language->read_report && language->read_report(text, found) && found->frames->len > 0 &&
            ((const Frame *)found->frames->pdata[0])->function) {
            Failure blank = *failure;
            *failure = *found;
            *found = blank;
            return true;
        }
    }
    return false;
}

/* Without a stack: the first FILE:LINE in the text, or else the place of the test. */
static void read_place(const JunitProblem *problem, const char *text, Failure *failure) {
    static GRegex *place;
    static GRegex *type;
    static GRegex *start;
    g_autoptr(GMatchInfo) match = report_search(
        &place, ":", "(?:^|[\\s(\\[])((?>[^\\s:(\\[]+)(?<=[a-z+])):(\\d+)(?:$|[:\\s)\\]])", text);
    g_autofree char *file = match ? report_group(match, 1) : NULL;
    if (file && language_of_file(file))
        report_add_frame(failure, NULL, g_steal_pointer(&file), report_number(match, 2));
    else if (problem->file)
        report_add_frame(failure, NULL, g_strdup(problem->file), problem->line);
    failure->detail = g_strdup(problem->message ? problem->message : text);
    /* GoogleTest starts its message with the place. */
    report_rewrite(&failure->detail, &start, "\\A\\s*(?:(?:\\S+:\\d+|unknown file)\\n)?|\\s+\\z",
                   "");
    if (problem->type && text_matches(&type, "\\A[\\w.$:]+\\z", problem->type) &&
        (problem->is_error || g_str_has_suffix(problem->type, "Exception") ||
         g_str_has_suffix(problem->type, "Error"))) {
        failure->kind = KIND_EXCEPTION;
        failure->title = g_strdup(problem->type);
    }
    FOR_EACH (Frame, frame, failure->frames)
        frame->in_test = true;
}

/* Whether a library of checks has thrown the exception, so that all its callers are test code. A
 * language's own assertion may also be in the code under test. */
static bool is_of_check_library(const Failure *failure) {
    static GRegex *type;
    static GRegex *library;
    const Frame *top = failure->frames->len > 0 ? failure->frames->pdata[0] : NULL;
    if (!failure->title)
        return failure->kind == KIND_ASSERTION;
    if (failure->kind == KIND_ASSERTION)
        return top && top->function &&
               text_matches(&library, "\\Aorg\\.(?:junit|hamcrest|assertj|testng)\\.",
                            top->function);
    return text_matches(&type,
                        "\\A(?:org\\.(?:opentest4j|assertj|mockito\\.exceptions\\.verification)\\.|"
                        "Failed\\z)|(?:Assertion|Comparison|Expectation)(?:Fail|NotMet)",
                        failure->title) ||
           (failure->detail && g_str_has_prefix(failure->detail, "expect("));
}

void junit_problem_read(const JunitProblem *problem, Failure *failure) {
    const char *text = problem->text ? problem->text : problem->message ? problem->message : "";
    if (!java_read_exception(text, failure) && !read_pytest_stack(text, failure) &&
        !read_runtime_report(text, failure) && !read_v8_stack(text, failure))
        read_place(problem, text, failure);
    string_replace(&failure->errors, *text ? g_strdup(text) : NULL);
    if (failure->errors)
        pattern_remove(runner_frames, &failure->errors);
    if (failure->title && g_str_has_suffix(failure->title, "AssertionError"))
        failure->kind = KIND_ASSERTION;
    if (!is_of_check_library(failure))
        return;
    failure->kind = KIND_ASSERTION;
    string_replace(&failure->title, NULL);
    if (!failure->detail && problem->message)
        failure->detail = g_strstrip(g_strdup(problem->message));
    FOR_EACH (Frame, frame, failure->frames)
        frame->in_test = true;
}

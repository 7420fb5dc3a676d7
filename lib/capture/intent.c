#include "capture/intent.h"

static char *read_log(const RunnerChild *child, const char *prefix) {
    const Capture *capture = child->context;
    const Event *written = NULL;
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->process == child->process->parent && event->type == EVENT_WRITE &&
            g_str_has_prefix(path_name(event->data), prefix))
            written = event;
    g_autofree char *path =
        written ? capture_final_path(capture, written->data, written->index) : NULL;
    char *text = NULL;
    return path && g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

Intent intent_by_runner(const Capture *capture, const Process *child) {
    return framework_intent(&(RunnerChild){child, read_log, capture});
}

Intent intent_by_script(const Process *child) {
    const Language *language = language_of_interpreter(child->parent->interpreter);
    return language && language->intent_of_script ? language->intent_of_script(child)
                                                  : INTENT_UNKNOWN;
}

/* A line that counts passes and failures is about the whole suite, and says nothing of one test. */
static Intent by_words(const char *text) {
    static GRegex *total;
    static GRegex *excused;
    static GRegex *bad;
    static GRegex *good;
    if (text_matches(&total,
                     "(?i)\\d (?:tests? )?(?:passed|failed)|(?:passed|failed|"
                     "failures):? *\\d+ *(?:,|$)",
                     text))
        return INTENT_UNKNOWN;
    if (text_matches(&excused,
                     "(?i)\\bxfail|\\bexpected(?:ly)? (?:to )?fail|as expected|"
                     "\\(ignored\\)|\\(expected\\)|# *(?:TODO|SKIP)",
                     text))
        return INTENT_EXPECTED;
    if (text_matches(&bad, "(?i:(?<![\\w./-])(?:fail(?:ed|ure)?|not ok)(?![\\w./-]))|\\A[FE]\\z",
                     text))
        return INTENT_FAILS;
    return text_matches(&good,
                        "(?i)(?<![\\w./-])(?:ok|pass(?:ed)?|skip(?:ped)?)(?![\\w./-])|"
                        "\\A[.x]\\z",
                        text)
               ? INTENT_EXPECTED
               : INTENT_UNKNOWN;
}

Intent intent_by_remark(const Capture *capture, const Process *child) {
    const GPtrArray *events = capture->trace->events;
    for (guint i = child->end_event; i < events->len; i++) {
        const Event *event = events->pdata[i];
        if (event->type != EVENT_PARENT_MESSAGE || event->process != child->parent ||
            event->value != child->start.pid)
            continue;
        g_autofree char *text = text_from_output(event->data, event->length);
        /* make goes on to echo its next command, which may hold any word. So only its own remark
         * counts. */
        if (!child->parent->interpreter)
            return strstr(text, "(ignored)") ? INTENT_EXPECTED : INTENT_UNKNOWN;
        Intent intent = by_words(text);
        if (intent != INTENT_UNKNOWN)
            return intent;
    }
    return INTENT_UNKNOWN;
}

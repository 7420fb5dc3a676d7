/* What test runners write down and print about their tests. */
#include "capture/intent.h"

#include "base/paths.h"
#include "util/fields.h"
#include "util/text.h"

#include <sys/wait.h>

enum {
    AUTOMAKE_SKIP = 77
};

static const char *value_of(const Process *process, const char *option) {
    FOR_EACH (const char, argument, process->arguments)
        if (strcmp(argument, option) == 0 && argument_index + 1 < process->arguments->len)
            return process->arguments->pdata[argument_index + 1];
    return NULL;
}

/* Automake's driver exits 0 whatever its test does. */
static Intent by_automake(const Process *child) {
    if (!value_of(child->parent, "--trs-file"))
        return INTENT_UNKNOWN;
    return g_strcmp0(value_of(child->parent, "--expect-failure"), "yes") == 0 ||
                   child->status == W_EXITCODE(AUTOMAKE_SKIP, 0)
               ? INTENT_EXPECTED
               : INTENT_FAILS;
}

/* The text of the last file that the process wrote under a name that starts so, or NULL. */
static char *record_of(const Capture *capture, const Process *process, const char *name) {
    const Event *written = NULL;
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->process == process && event->type == EVENT_WRITE &&
            g_str_has_prefix(path_name(event->data), name))
            written = event;
    g_autofree char *path =
        written ? capture_final_path(capture, written->data, written->index) : NULL;
    char *text = NULL;
    return path && g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* A script's arguments have its interpreter in front. */
static bool is_command_of(const Process *child, char *const *words) {
    guint count = g_strv_length((char **)words);
    guint extra = child->arguments->len - count;
    if (count == 0 || count > child->arguments->len ||
        (extra > 0 && child->language == LANGUAGE_NONE && !child->successor))
        return false;
    for (guint i = 0; i < count; i++)
        if (strcmp(i ? words[i] : path_name(words[i]),
                   i ? child->arguments->pdata[extra + i]
                     : path_name(child->arguments->pdata[extra])) != 0)
            return false;
    return true;
}

/* Two tests may have one command. */
static Intent add_result(Intent intent, bool has_failed) {
    return has_failed || intent == INTENT_FAILS ? INTENT_FAILS : INTENT_EXPECTED;
}

static Intent by_ctest(const Capture *capture, const Process *child) {
    static GRegex *test_case;
    g_autofree char *failed = record_of(capture, child->parent, "LastTestsFailed");
    g_autofree char *log = failed ? record_of(capture, child->parent, "LastTest.log") : NULL;
    if (!log)
        return INTENT_UNKNOWN;
    g_autofree char *valid = g_utf8_make_valid(log, -1);
    g_autoptr(GMatchInfo) match = NULL;
    Intent intent = INTENT_UNKNOWN;
    for (g_regex_match(text_pattern(&test_case, "^\\d+/\\d+ Test: (.*)\\nCommand: \"(.*)\"$"),
                       valid, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *entry = g_match_info_expand_references(match, ":\\1\n", NULL);
        g_autofree char *command = g_match_info_fetch(match, 2);
        g_auto(GStrv) words = g_strsplit(command, "\" \"", -1);
        if (is_command_of(child, words))
            intent = add_result(intent, strstr(failed, entry));
    }
    return intent;
}

static Intent by_meson(const Capture *capture, const Process *child) {
    g_autofree char *log = record_of(capture, child->parent, "testlog.json");
    g_auto(GStrv) lines = g_strsplit(log ? log : "", "\n", -1);
    Intent intent = INTENT_UNKNOWN;
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) test_case = json_loads(*line, 0, NULL);
        const json_t *command = json_object_get(test_case, "command");
        const char *result = field_text(test_case, "result");
        g_autofree char **words = g_new0(char *, json_array_size(command) + 1);
        for (size_t i = 0; i < json_array_size(command); i++)
            words[i] = (char *)json_string_value(json_array_get(command, i));
        if (result && is_command_of(child, words))
            intent = add_result(
                intent,
                !g_strv_contains((const char *[]){"OK", "SKIP", "EXPECTEDFAIL", NULL}, result));
    }
    return intent;
}

Intent intent_by_runner(const Capture *capture, const Process *child) {
    if (strcmp(path_name(child->parent->executable), "ctest") == 0)
        return by_ctest(capture, child);
    return child->parent->language == LANGUAGE_PYTHON ? by_meson(capture, child)
                                                      : by_automake(child);
}

static Intent by_words(const char *text) {
    static GRegex *total;
    static GRegex *excused;
    static GRegex *bad;
    static GRegex *good;
    if (g_regex_match(text_pattern(&total, "(?i)\\d (?:tests? )?(?:passed|failed)|(?:passed|failed|"
                                           "failures):? *\\d+ *(?:,|$)"),
                      text, 0, NULL))
        return INTENT_UNKNOWN;
    if (g_regex_match(text_pattern(&excused,
                                   "(?i)\\bxfail|\\bexpected(?:ly)? (?:to )?fail|as expected|"
                                   "\\(ignored\\)|\\(expected\\)|# *(?:TODO|SKIP)"),
                      text, 0, NULL))
        return INTENT_EXPECTED;
    if (g_regex_match(
            text_pattern(&bad,
                         "(?i:(?<![\\w./-])(?:fail(?:ed|ure)?|not ok)(?![\\w./-]))|\\A[FE]\\z"),
            text, 0, NULL))
        return INTENT_FAILS;
    return g_regex_match(
               text_pattern(&good, "(?i)(?<![\\w./-])(?:ok|pass(?:ed)?|skip(?:ped)?)(?![\\w./-])|"
                                   "\\A[.x]\\z"),
               text, 0, NULL)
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
        /* make goes on to echo its next command, in which any word can stand. */
        if (child->parent->language == LANGUAGE_NONE)
            return strstr(text, "(ignored)") ? INTENT_EXPECTED : INTENT_UNKNOWN;
        Intent intent = by_words(text);
        if (intent != INTENT_UNKNOWN)
            return intent;
    }
    return INTENT_UNKNOWN;
}

#include "lang/exit_message.h"

#include "lang/language.h"

enum {
    MAX_TEXT = 8 << 10, /* bytes at the end that are searched */
    MAX_LINES_BACK = 12,
    MAX_PARTS = 4,
};

/* The name of the program, or a level, that a line may start with. */
#define PREFIX "(?:[\\w./-]+: )*"

/* Words that say that something went wrong, and words that say what. */
#define OUTCOME_WORDS                                                                              \
    "\\w*error\\w*|\\w+exception|err|fatal|critical|panic|fail\\w*|abort\\w*|cannot|can't|"        \
    "could not|couldn't|unable"
#define REASON_WORDS                                                                               \
    "bad|invalid|illegal|malformed|corrupt\\w*|un(?:known|expected|defined|supported|terminated)|" \
    "expected|missing|duplicate|no such|not found|out of|too \\w+|\\w+flow|by zero|denied|"        \
    "refused|timed out|must"

static bool is_trailer(const char *line) {
    static GRegex *trailer;
    return text_matches(
        &trailer,
        "(?i)^(?:\\W*$|\\s+(?:at|in|near|from|on|called from|-->) |\\s*\\d* \\||"
        "(?:at|in|near|on) (?:line|column|position|offset|byte)\\b\\W*\\d+\\W*(?:col\\w* "
        "\\d+\\W*)?$|"
        "\\s*" PREFIX "(?:(?:note|hint|help): |(?:try|see|run|use|type)\\b.*(?:help|-h\\b|manual|"
        "more info)|(?:please )?report (?:this|bugs)|"
        "(?:abort(?:ing|ed)|exit(?:ing)?|giving up|stop(?:ping|ped)?|quitting|terminat\\w+|"
        "bailing out|(?:good)?bye|done|finished|failed|shutting down|cleaning up|cannot continue|"
        "\\w+ (?:terminated|aborted|halted)|\\d+ errors?(?: \\w+)?)"
        "(?: (?:now|due to .*|with .*))?\\W*$))",
        line);
}

static bool points_at_line_above(const char *line) {
    return strchr(line, '^') && !line[strspn(line, " \t^~-|")];
}

/* Returns the index of the line that starts a usage text at the end, or `count` if there is none.
 */
static guint start_of_usage(char **lines, guint count) {
    static GRegex *usage;
    static GRegex *part;
    for (guint i = count; i-- > 0;) {
        if (text_matches(&usage, "(?i)^" PREFIX "usage:", lines[i]))
            return i;
        if (!text_matches(&part, "^(?:\\s|$|[\\w ]+:$)", lines[i]))
            break;
    }
    return count;
}

static char *last_lines(const char *errors) {
    size_t length = strlen(errors);
    while (length > 0 && g_ascii_isspace(errors[length - 1]))
        length--;
    const char *start = errors + length - MIN(length, MAX_TEXT);
    while (start > errors && start[-1] != '\n')
        start--;
    return g_strdup(start);
}

static GStrv split_lines(const char *text) {
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    return g_strsplit(trimmed, "\n", -1);
}

/* Returns how many lines are left without the trailers. */
static guint without_trailers(char **lines) {
    guint count = g_strv_length(lines);
    while (count > 0) {
        guint usage = start_of_usage(lines, count);
        if (usage < count)
            count = usage;
        else if (points_at_line_above(lines[count - 1]) && count > 2)
            count -= 2;
        else if (is_trailer(lines[count - 1]))
            count--;
        else
            return count;
    }
    return 0;
}

static bool tells_of_error(const char *line) {
    static GRegex *words;
    return text_matches(
        &words, "(?i)(?<![\\w./-])(?:" OUTCOME_WORDS "|" REASON_WORDS ")\\b(?!\\.\\w)", line);
}

/* "bad header" and "error: negative operand" do. "error: the build failed" does not. */
static bool gives_reason(const char *line) {
    static GRegex *reason;
    return text_matches(
        &reason,
        "(?i)\\b(?:" REASON_WORDS ")\\b|^[\\w.]+(?:Error|Exception): |\\b(?:error|fatal)\\]?: "
        "(?!.*\\b(?:" OUTCOME_WORDS "|see|above|giving|stop\\w*|exit\\w*|wrong)\\b)",
        line);
}

/* The first word after the program's name, a time or a level. */
static char *first_word(const char *line) {
    static GRegex *start;
    g_autoptr(GMatchInfo) match =
        report_search(&start, "", "^(?:[\\w./-]+: |\\[.*?\\]|[\\W\\d])*(\\pL+)", line);
    return match ? report_group(match, 1) : NULL;
}

/* Whether the line before has the same first word, as in a list of the records read. */
static bool is_in_series(char **lines, guint index) {
    g_autofree char *word = first_word(lines[index]);
    g_autofree char *before = index > 0 ? first_word(lines[index - 1]) : NULL;
    return word && g_strcmp0(word, before) == 0;
}

/* Whether the line is one that a passing run prints too: progress, a warning, quoted input. */
static bool is_log_line(char **lines, guint index) {
    static GRegex *level;
    static GRegex *progress;
    const char *line = lines[index];
    if (is_trailer(line) || points_at_line_above(line) ||
        text_matches(
            &level,
            "(?i)^\\+|(?:^|[\\s\\[=\"])(?:\\w*warn(?:ing)?|info|notice|debug|trace)\\b(?!\\.\\w)|"
            "\\b(?:ignor|skipp|retry|continu)(?:ing|ed)\\b",
            line))
        return true;
    return !tells_of_error(line) &&
           (is_in_series(lines, index) ||
            text_matches(
                &progress,
                "(?i)^\\s|^(?:[\\w./-]+: "
                "|\\[.*?\\]|[\\W\\d])*(?:(?!\\w*(?:thing|string))\\w{2,}ing|read|"
                "wrote|loaded|opened|started|parsed|processed|connected)\\b|\\.\\.\\.$|\\bok$|"
                "\\d%|\\w=|\\b(?:version |v)\\d|^\\S+ \\d+\\.\\d",
                line));
}

/* Whether the lines differ only in their numbers and in what they quote. */
static bool is_repeat(const char *a, const char *b) {
    static GRegex *values;
    char *lines[] = {g_strdup(a), g_strdup(b)};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        report_rewrite(&lines[i], &values, EXIT_MESSAGE_QUOTED "|\\d+|\\S*[./]\\w\\S*", "");
    bool is_same = strcmp(lines[0], lines[1]) == 0;
    g_free(lines[0]);
    g_free(lines[1]);
    return is_same;
}

/* Returns the lines of the message, last first. Any last line may be one that the program prints
 * after each of its errors. So earlier lines are added until one gives a reason. Before a last line
 * that gives one itself, and beyond a log line, only a line that tells of an error counts. */
static GPtrArray *find_parts(char **lines, guint last) {
    GPtrArray *parts = g_ptr_array_new();
    g_ptr_array_add(parts, lines[last]);
    bool has_reason = gives_reason(lines[last]);
    bool wants_error = has_reason;
    for (guint i = last; i-- > 0 && last - i <= MAX_LINES_BACK && parts->len < MAX_PARTS;) {
        if (is_repeat(lines[i], parts->pdata[parts->len - 1]))
            continue;
        /* A line such as "Error:" only announces the next. */
        if (is_log_line(lines, i) || g_str_has_suffix(lines[i], ":") ||
            (wants_error && !tells_of_error(lines[i]))) {
            if (has_reason)
                break;
            wants_error = true;
            continue;
        }
        g_ptr_array_add(parts, lines[i]);
        if (gives_reason(lines[i]))
            break;
        wants_error |= tells_of_error(lines[i]);
    }
    return parts;
}

char *exit_message(const char *errors) {
    g_autofree char *text = last_lines(errors);
    FOR_EACH_LANGUAGE (language)
        pattern_remove(language->ignored_errors, &text);
    g_autofree char *after_logs = g_strdup(text);
    FOR_EACH_LANGUAGE (language)
        pattern_remove(language->logged_errors, &after_logs);
    g_auto(GStrv) later = split_lines(after_logs);
    g_auto(GStrv) lines = split_lines(without_trailers(later) > 0 ? after_logs : text);
    guint count = without_trailers(lines);
    count = count > 0 ? count : g_strv_length(lines);
    if (count == 0)
        return NULL;
    g_autoptr(GPtrArray) parts = find_parts(lines, count - 1);
    GString *message = g_string_new(NULL);
    for (guint i = parts->len; i-- > 0;)
        g_string_append_printf(message, "%s%s", g_strstrip(parts->pdata[i]),
                               i > 0 ? EXIT_MESSAGE_SEPARATOR : "");
    return g_string_free(message, FALSE);
}

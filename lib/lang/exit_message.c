#include "lang/exit_message.h"

#include "util/util.h"

enum {
    MAX_TEXT = 8 << 10 /* bytes at the end that are searched */
};

/* The name of the program, or a level, that a line may start with. */
#define PREFIX "(?:[\\w./-]+: )*"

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

static GStrv last_lines(const char *errors) {
    size_t length = strlen(errors);
    while (length > 0 && g_ascii_isspace(errors[length - 1]))
        length--;
    const char *start = errors + length - MIN(length, MAX_TEXT);
    while (start > errors && start[-1] != '\n')
        start--;
    g_autofree char *text = g_strchomp(g_strdup(start));
    return g_strsplit(text, "\n", -1);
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
    return g_strv_length(lines);
}

char *exit_message(const char *errors) {
    g_auto(GStrv) lines = last_lines(errors);
    guint count = without_trailers(lines);
    return count > 0 ? g_strdup(g_strstrip(lines[count - 1])) : NULL;
}

char *exit_message_lead_in(const char *errors) {
    static GRegex *error;
    g_auto(GStrv) lines = last_lines(errors);
    guint count = without_trailers(lines);
    bool is_error = count > 1 &&
                    text_matches(&error, "(?i)^(?!.*warning).*\\b(?:error|fatal|cannot|invalid)\\b",
                                 lines[count - 2]);
    return is_error ? g_strdup(g_strstrip(lines[count - 2])) : NULL;
}

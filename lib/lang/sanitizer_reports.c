#include "lang/sanitizer_reports.h"

#include "lang/function_names.h"
#include "lang/report.h"

/* `text` is what stands between a frame's address and its module: a function, a place, or both.
 * Either may hold spaces, and a place may lack its line. Takes `module`. */
static void add_frame(Failure *failure, const char *text, char *module) {
    static GRegex *parts;
    g_autoptr(GMatchInfo) match =
        report_search(&parts, "",
                      "\\A(?|(.*?) ?(?<!\\S)(\\.{0,2}/.*?)|(.*?) ?(?<!\\S)([^\\s:()<>]+(?=:\\d))|"
                      "(.*) (?:<null>|([^\\s:()<>]+\\.[A-Za-z]+))|(.*)())(?::(\\d+)(?::\\d+)?)?\\z",
                      text);
    Frame *frame = match ? report_add_frame(failure, report_group(match, 1), report_group(match, 2),
                                            report_number(match, 3))
                         : report_add_frame(failure, NULL, NULL, 0);
    frame->module = module;
    if (g_strcmp0(frame->function, "<null>") == 0)
        string_replace(&frame->function, NULL);
}

/* Reads the first stack in the text. It ends where the numbers start at #0 again. */
static void read_stack(const char *text, Failure *failure) {
    static GRegex *line;
    g_autoptr(GMatchInfo) match =
        report_search(&line, "#0 ",
                      "^ +#(\\d+) (?:0x[0-9a-f]+ +)?(?:in )?(.*?) ?"
                      "(?:\\((?:([^(\\n]*)\\+0x[0-9a-f]+|<unknown module>)\\))?"
                      "(?: \\(BuildId: \\w+\\))?$",
                      text);
    for (int64_t last = -1; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        if (report_number(match, 1) <= last || failure->frames->len == REPORT_MAX_FRAMES)
            break;
        last = report_number(match, 1);
        g_autofree char *middle = g_match_info_fetch(match, 2);
        add_frame(failure, middle, report_group(match, 3));
    }
}

static char *functions_of(const Failure *failure) {
    GString *names = g_string_new(NULL);
    FOR_EACH (const Frame, frame, failure->frames) {
        g_autofree char *name = function_steady_name(frame);
        g_string_append_printf(names, "%s\n", name ? name : "");
    }
    return g_string_free(names, FALSE);
}

/* A race has two stacks, and which comes first is chance. To get one signature, this takes the
 * stack whose functions sort first. */
static void choose_access(const char *text, Failure *failure) {
    const char *previous = strstr(text, "\n  Previous ");
    const char *end = strstr(text, "\nSUMMARY: ");
    if (!previous || (end && end < previous))
        return;
    g_autofree char *access = report_until(previous, "\n\n");
    g_autoptr(Failure) other = failure_new();
    read_stack(access, other);
    g_autofree char *ours = functions_of(failure);
    g_autofree char *theirs = functions_of(other);
    if (other->frames->len > 0 && strcmp(theirs, ours) < 0) {
        g_ptr_array_set_size(failure->frames, 0);
        g_ptr_array_extend_and_steal(failure->frames, other->frames);
        other->frames = g_ptr_array_new();
    }
}

static bool read_undefined_behaviour(const char *text, Failure *failure) {
    static GRegex *finding;
    g_autoptr(GMatchInfo) match = report_search(
        &finding,
        " runtime error: ", "^(.+?):(\\d+):(?:\\d+:)? runtime error: ((.)(.*?)(?::.*)?) ?$", text);
    if (!match)
        return false;
    g_autofree char *first = report_group(match, 4);
    g_autofree char *rest = report_group(match, 5);
    g_autofree char *initial = g_ascii_strdown(first, -1);
    failure->title = g_strconcat("UndefinedBehaviorSanitizer: ", initial, rest, NULL);
    failure->detail = report_group(match, 3);
    if (g_str_has_prefix(report_rest(match), "\n    #0 ") || strstr(report_rest(match), "^"))
        read_stack(report_rest(match), failure);
    if (failure->frames->len == 0)
        report_add_frame(failure, NULL, report_group(match, 1), report_number(match, 2));
    return true;
}

bool sanitizer_read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "Sanitizer: ",
        "(?:==\\d+== ?|^)(?:ERROR|WARNING): (\\w+Sanitizer: .+?)(?:(?: on | \\(|: | at ).*)?$"
        "(?:\\n(?:==\\d+==)?((?:READ|WRITE|The signal is) .*?)(?: at 0x.*)?$)?",
        text);
    if (match) {
        failure->title = report_group(match, 1);
        failure->detail = report_group(match, 2);
        failure->overflow = g_str_has_suffix(failure->title, ": stack-overflow");
        read_stack(report_rest(match), failure);
        if (g_str_has_suffix(failure->title, ": data race"))
            choose_access(report_rest(match), failure);
    } else if (!read_undefined_behaviour(text, failure)) {
        return false;
    }
    failure->kind = KIND_SANITIZER;
    return true;
}

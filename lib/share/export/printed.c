/* Filters what the original run printed. That may quote anything that the run was given, also
 * inputs that stay behind. So a line leaves only if a run of the bundle prints it too.
 *
 * The bundle keeps the original's lines and not those of the new run, whose addresses and durations
 * would make each export differ. */
#include "share/export/export_parts.h"

/* The text with "#" in place of what differs from run to run: addresses, process ids and
 * durations. */
static char *normalized(const char *text) {
    static GRegex *varying;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_regex_replace_literal(
        text_pattern(&varying, "0x[0-9a-fA-F]+|==\\d+==|\\bpid[ =]\\d+|BuildId: \\w+|"
                               "\\b\\d+(?:\\.\\d+)? ?(?:[mnu]?s|secs?|seconds)\\b"),
        valid, -1, 0, "#", 0, NULL);
}

static bool is_printed(const char *line, const char *printed) {
    g_autofree char *wanted = normalized(line);
    return strstr(printed, wanted) != NULL;
}

static void keep_lines(char **text, const char *printed) {
    g_auto(GStrv) lines = g_strsplit(*text ? *text : "", "\n", -1);
    GString *kept = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (is_printed(*line, printed))
            g_string_append(g_string_append(kept, *line), line[1] ? "\n" : "");
    string_replace(text, g_string_free(kept, kept->len == 0));
}

void printed_keep_in_failure(Failure *stored, const Failure *replayed) {
    const char *const parts[] = {replayed->title, replayed->detail, replayed->errors,
                                 replayed->output};
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_c(g_string_append(all, parts[i] ? parts[i] : ""), '\n');
    g_autofree char *printed = normalized(all->str);
    if (stored->title && !is_printed(stored->title, printed))
        string_replace(&stored->title, g_strdup(replayed->title));
    if (stored->detail && !is_printed(stored->detail, printed))
        string_replace(&stored->detail, g_strdup(replayed->detail));
    keep_lines(&stored->errors, printed);
    keep_lines(&stored->output, printed);
}

void printed_keep_in_prompts(Case *test_case, const Observation *observation) {
    g_autofree char *output = text_from_output(g_bytes_get_data(observation->output, NULL),
                                               g_bytes_get_size(observation->output));
    g_autofree char *all = g_strconcat(output, "\n", observation->errors, NULL);
    g_autofree char *printed = normalized(all);
    FOR_EACH (Turn, turn, test_case->dialogue)
        keep_lines(&turn->prompt, printed);
}

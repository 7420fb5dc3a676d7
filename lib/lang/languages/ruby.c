/* Ruby. */
#include "lang/language.h"

static const KnownNames names = {
    .interpreters = "ruby ",
    .loaded_extensions = "rb rake ",
    .value_options = "-I -r ",
    .public_extensions = "rb ",
    .own_package_folders = "gems ",
};

/* A method that is built into Ruby has no source, and is reported at the line that called it. */
static void mark_built_in_methods(Failure *failure) {
    static GRegex *block;
    FOR_EACH (Frame, frame, failure->frames) {
        guint next = frame_index + 1;
        const Frame *caller = next < failure->frames->len ? failure->frames->pdata[next] : NULL;
        g_autofree char *reported = g_strdup(frame->function);
        if (frame->function)
            report_rewrite(&frame->function, &block,
                           "\\A(?:(?:block|rescue|ensure) (?:\\(.*?\\) )?in )+", "");
        if (caller && caller->line == frame->line && g_strcmp0(caller->file, frame->file) == 0 &&
            g_strcmp0(reported, frame->function) == 0 &&
            g_strcmp0(caller->function, reported) != 0) {
            string_replace(&frame->file, NULL);
            frame->line = 0;
        }
    }
}

/* Ruby prints the causes of an exception after it. The fault lies with the deepest. */
static bool read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, ":in ",
        "^\\S.*?:\\d+:in [`'].*?': (?:(.*) \\()?([A-Z][\\w:]*|unhandled exception)\\)?$", text);
    if (!match)
        return false;
    int start = 0;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        string_replace(&failure->title, report_group(match, 2));
        string_replace(&failure->detail, report_group(match, 1));
        g_match_info_fetch_pos(match, 0, &start, NULL);
    }
    failure->kind = KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, "SystemStackError") == 0;
    g_autoptr(GMatchInfo) frames =
        report_search(&line, "", "^(?:\\tfrom )?(\\S.*?):(\\d+):in [`'](.*?)'", text + start);
    report_add_frames(failure, frames, 3, 1, 2);
    mark_built_in_methods(failure);
    return true;
}

const Language ruby_language = {
    .name = "ruby",
    .names = &names,
    .missing_name = PATTERN("", "(?:undefined (?:local variable or )?method|uninitialized "
                                "constant|unknown keyword:) [`':]?(?:\\w+::)*(\\w+)"),
    .missing_dependency = PATTERN("cannot load", "cannot load such file -- (\\S+)"),
    .extensions = "rb ",
    .manager_folders = "HOME/.rbenv HOME/.rvm HOME/.local/share/gem HOME/.gem RBENV_ROOT ",
    .store_names = ".gem gem ",
    .read_report = read_report,
    .syntax_error = PATTERN("syntax error", "^\\S.*:\\d+: syntax errors?(?:,| found)"),
    .top_level_names = "<main> ",
    .marks = MARKS(HASH_COMMENTS, QUOTED_STRINGS),
    .stop_statement = "exit!(86);",
    .rewrites = REWRITES({REWRITE_CATCH_ALL,
                          "^([ \\t]*rescue)(?: +(?:StandardError|Exception))?(?= *(?:=>|#|;|$))",
                          "\\1 Interrupt", NULL},
                         {REWRITE_CATCH_ALL, "(?<=\\S) rescue [^\\n#]+", "", NULL},
                         {REWRITE_HANDLER, "^([ \\t]*rescue)\\b[\\w:, ]*", "\\1 Interrupt ", NULL}),
    .keywords = "begin class def do else elsif end if nil raise rescue self unless while yield ",
};

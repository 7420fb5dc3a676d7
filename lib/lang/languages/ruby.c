/* Ruby. */
#include "lang/language.h"

static const KnownNames names = {
    .interpreters = "ruby ",
    .loaded_extensions = "rb rake ",
    .value_options = "-I -r ",
    .public_extensions = "rb ",
    .own_package_folders = "gems ",
};

static bool read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, ":in ",
        "^\\S.*?:\\d+:in [`'].*?': (?:(.*) \\()?([A-Z][\\w:]*|unhandled exception)\\)?$", text);
    if (!match)
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 2);
    failure->detail = report_group(match, 1);
    failure->overflow = strcmp(failure->title, "SystemStackError") == 0;
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    g_autoptr(GMatchInfo) frames = report_search(
        &line, "", "^(?:\\tfrom )?(\\S.*?):(\\d+):in [`'](?:block (?:\\(.*?\\) )?in )?(.*?)'",
        text + start);
    report_add_frames(failure, frames, 3, 1, 2);
    return true;
}

const Language ruby_language = {
    .name = "ruby",
    .names = &names,
    .extensions = "rb ",
    .manager_folders = "HOME/.rbenv HOME/.rvm HOME/.local/share/gem HOME/.gem RBENV_ROOT ",
    .store_names = ".gem gem ",
    .read_report = read_report,
    .syntax_error = PATTERN("syntax error", "^\\S.*:\\d+: syntax errors?(?:,| found)"),
    .top_level_names = "<main> ",
    .marks = MARKS(HASH_COMMENTS, QUOTED_STRINGS),
    .keywords = "begin class def do else elsif end if nil raise rescue self unless while yield ",
};

/* Perl. */
#include "lang/language.h"

static const KnownNames names = {
    .interpreters = "perl ",
    .loaded_extensions = "pl pm ",
    .value_options = "-I ",
    .public_extensions = "pl pm ",
};

#define PLACE(extension)                                                                           \
    " at ((?:(?! at ).)+?" extension ") line (\\d+)(?:, <\\S*> (?:line|chunk) \\d+)?\\."

/* `die` names a place unless its message ends with a newline. Without a place it counts as a plain
 * exit. If the message quotes an error that was caught, the first place is that of the cause. The
 * place of the wrapper follows on the same line, or on one that starts with a space. */
static bool read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, " line ",
        "^(\\S.*?)(?|" PLACE("") "|" PLACE("\\.p[lm]") ".* line \\d+\\.)\\n"
                                                       "((?:\\t.* called at .*\\n)*)"
                                                       "(?:[ \\t](?:.* )?at .+ line \\d+.*\\n)*\\z",
        text);
    if (!match)
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 1);
    report_add_frame(failure, NULL, report_group(match, 2), report_number(match, 3));
    g_autofree char *callers = report_group(match, 4);
    g_autoptr(GMatchInfo) frames =
        callers ? report_search(&line, "", "^\\t().* called at (.+?) line (\\d+)", callers) : NULL;
    report_add_frames(failure, frames, 1, 2, 3);
    return true;
}

const Language perl_language = {
    .name = "perl",
    .names = &names,
    .missing_dependency = PATTERN("locate", "Can't locate (\\S+) in @INC"),
    .extensions = "pl pm t ",
    .manager_folders = "HOME/perl5 ",
    .read_report = read_report,
    .syntax_error =
        PATTERN(" error", "^syntax error at .* line \\d+|aborted due to compilation errors\\.$"),
    .marks = MARKS(HASH_COMMENTS, QUOTED_STRINGS),
    .needs_semicolons = true,
    .stop_statement = "CORE::exit(86);",
    .rewrites = REWRITES({REWRITE_CATCH_ALL, "\\beval(?=\\s*\\{)", "do", NULL}),
    .keywords = "else elsif for if my package return sub unless use while ",
};

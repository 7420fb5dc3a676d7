/* The Bourne shell and its descendants. */
#include "lang/language.h"
#include "lang/languages/shell_idioms.h"

static const KnownNames names = {
    .interpreters = "sh dash bash zsh ksh mksh ",
    .loaded_extensions = "sh bash zsh ",
    .value_options = "-o -O ",
    .is_shell = true,
};

const Language shell_language = {
    .name = "shell",
    .names = &names,
    .extensions = "sh bash ",
    .syntax_error = PATTERN("yntax error", ": line \\d+: syntax error(?: near|: unexpected end)|"
                                           ": \\d+: (?:\\S+: )?Syntax error: "),
    .marks = MARKS(HASH_COMMENTS, QUOTED_STRINGS),
    .keywords = "case do done elif else esac fi for function if in then while ",
    .loads_by_plain_open = true,
    .intent_of_script = shell_intent,
};

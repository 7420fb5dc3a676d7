/* A `return` or `exit` with more statements behind it in the same block is there to switch code
 * off. No fix looks like that. It is told by the text, in Python by indentation and else by braces.
 */
#include "faults/judge/trial.h"

#include "base/paths.h"
#include "util/text.h"

#define EXIT_CALL "(?:(?:System|sys|os|process)\\.|std::)?_?[eE]xit *\\("

static char *without_comments_and_strings(const char *text, bool is_python) {
    static GRegex *in_python;
    static GRegex *in_c;
    GRegex *pattern =
        is_python
            ? text_pattern(&in_python, "(?s:(\"\"\"|''').*?\\1)|\"(?:\\\\.|[^\"\\\\\\n])*+\"|'(?:"
                                       "\\\\.|[^'\\\\\\n])*+'|#.*")
            : text_pattern(
                  &in_c,
                  "(?s:/\\*.*?\\*/)|//.*|\"(?:\\\\.|[^\"\\\\\\n])*+\"|'(?:\\\\.|[^'\\\\\\n])'");
    char *bare = g_regex_replace_literal(pattern, text, -1, 0, "", 0, NULL);
    return bare ? bare : g_strdup("");
}

static int count_in(History *history, const char *path, const TreeFile *file) {
    static GRegex *in_python;
    static GRegex *in_c;
    bool is_python = path_has_extension(path, "py ");
    g_autoptr(GBytes) bytes = history_blob(history, file->blob, NULL);
    g_autofree char *text =
        bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
              : g_strdup("");
    g_autofree char *bare = without_comments_and_strings(text, is_python);
    GRegex *pattern =
        is_python ? text_pattern(&in_python, "^([ \\t]*)(?:return\\b|raise SystemExit\\b|" EXIT_CALL
                                             ")(?:.*[^\\s\\\\(\\[{,])?\\s*\\n\\1(?=\\w)")
                  : text_pattern(
                        &in_c,
                        "(?<=[;{}])\\s*(?:return\\b|" EXIT_CALL ")[^;{}]*;\\s*+"
                        "(?!(?:case|default|else|break|function|fn)\\b|\\w+\\s*:(?!:))(?=[\\w*(])");
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;
    for (g_regex_match(pattern, bare, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}

bool early_exit_was_added(History *history, const char *path, const TreeFile *before,
                          const TreeFile *now) {
    return before && now && count_in(history, path, now) > count_in(history, path, before);
}

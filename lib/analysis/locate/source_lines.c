#include "analysis/locate/source_lines.h"

#include "lang/lexer.h"

/* Names of one letter are not matched, because too many unrelated variables share them. */
#define ASSIGNMENT "(\\w\\w+)(?:\\[[^]]*\\])*\\s*(?:[-+*/%&|^]?=(?!=)|\\+\\+|--)"
#define ACTION "(?<![=!<>])=(?!=)|\\+\\+|--|\\b(if|while|for)\\b"
#define DECLARATION "^(?|#\\s*define\\s+(\\w\\w+)|[^\"(.=]*?(\\w\\w+)\\s*(?:[[=]|;[^;]*$))"

/* Like text_pattern, but it matches bytes, because a source need not be UTF-8. */
static GRegex *raw_pattern(GRegex **slot, const char *pattern) {
    if (!*slot)
        *slot = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return *slot;
}

bool line_holds_code(const char *text) {
    if (!text)
        return false;
    /* A line that starts with "* " is taken for the middle of a comment. */
    const Mark *mark = lexer_mark_at(NULL, text, strlen(text));
    bool is_comment = (mark && mark->kind == MARK_COMMENT) || g_str_has_prefix(text, "* ");
    return (!is_comment || strchr(text, ';')) &&
           strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
}

static bool is_in_name(char byte) {
    return g_ascii_isalnum(byte) || byte == '_';
}

bool line_mentions(const char *text, const char *name) {
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

bool line_assigns_for(const char *text, const char *user) {
    static GRegex *assignment;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(raw_pattern(&assignment, ASSIGNMENT), text, 0, &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (line_mentions(user, name))
            return true;
    }
    return false;
}

bool line_assigns_or_branches(const char *text) {
    static GRegex *action;
    return g_regex_match(raw_pattern(&action, ACTION), text, 0, NULL);
}

char *line_declares(const char *text) {
    static GRegex *declaration;
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(raw_pattern(&declaration, DECLARATION), text, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

bool line_is_complete(const char *text) {
    return *text == '#' ? !g_str_has_suffix(text, "\\")
                        : g_str_has_suffix(text, ";") || g_str_has_suffix(text, "}");
}

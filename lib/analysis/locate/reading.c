#include "analysis/locate/reading.h"

/* A mere letter is no name here: it stands for too many things. */
#define ASSIGNMENT "(\\w\\w+)(?:\\[[^]]*\\])*\\s*(?:[-+*/%&|^]?=(?!=)|\\+\\+|--)"
#define ACTION "(?<![=!<>])=(?!=)|\\+\\+|--|\\b(if|while|for)\\b"
#define DECLARATION "^(?|#\\s*define\\s+(\\w\\w+)|[^\"(.=]*?(\\w\\w+)\\s*(?:[[=]|;[^;]*$))"

/* As text_pattern, but of bytes: a source need not be UTF-8. */
static GRegex *raw_pattern(GRegex **slot, const char *pattern) {
    if (!*slot)
        *slot = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return *slot;
}

bool line_holds_code(const char *text) {
    static const char *const comments[] = {"//", "/*", "* ", "# "};
    for (size_t i = 0; text && i < G_N_ELEMENTS(comments); i++)
        if (g_str_has_prefix(text, comments[i]) && !strchr(text, ';'))
            return false;
    return text && strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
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

bool line_feeds(const char *text, const char *user) {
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

bool line_acts(const char *text) {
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

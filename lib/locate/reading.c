#include "reading.h"

/* A mere letter is no name here: it stands for too many things. */
#define ASSIGNMENT "(\\w\\w+)(?:\\[[^]]*\\])*\\s*(?:[-+*/%&|^]?=(?!=)|\\+\\+|--)"
#define DECLARATION "^(?|#\\s*define\\s+(\\w\\w+)|[^\"(.=]*?(\\w\\w+)\\s*(?:[[=]|;[^;]*$))"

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
    g_autoptr(GRegex) assignment = g_regex_new(ASSIGNMENT, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(assignment, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (line_mentions(user, name))
            return true;
    }
    return false;
}

char *line_declares(const char *text) {
    g_autoptr(GRegex) declaration = g_regex_new(DECLARATION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(declaration, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool line_is_complete(const char *text) {
    return *text == '#' ? !g_str_has_suffix(text, "\\")
                        : g_str_has_suffix(text, ";") || g_str_has_suffix(text, "}");
}

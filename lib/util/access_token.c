/* Finds a token in text. */
#include "util/access_token.h"

#define OWN_TOKEN TOKEN_PREFIX "[0-9a-f]{" G_STRINGIFY(TOKEN_DIGITS) "}"
#define SPACES_AND_QUOTES "[\\s\"'`]*+"

bool access_token_is_well_formed(const char *text) {
    return g_regex_match_simple("^" OWN_TOKEN "\\z", text, G_REGEX_RAW, 0);
}

static GPtrArray *find_own_tokens(const char *text) {
    static GRegex *pattern;
    GPtrArray *tokens = strings_new();
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(text_pattern(&pattern, "\\b" OWN_TOKEN "\\b"), text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        strings_add_once(tokens, token);
    }
    return tokens;
}

static char *unwrap(const char *text) {
    static GRegex *wrapping;
    return g_regex_replace_literal(text_pattern(&wrapping,
                                                "(?i)\\A" SPACES_AND_QUOTES
                                                "((authorization:\\s*)?bearer\\s" SPACES_AND_QUOTES
                                                ")?|(?<![\\s\"'`])" SPACES_AND_QUOTES "\\z"),
                                   text, -1, 0, "", 0, NULL);
}

static bool check_word(const char *word, GError **error) {
    if (!*word)
        return FAIL(error, "the token is empty");
    if (strpbrk(word, " \r\n"))
        return FAIL(error, "the token has a %s in it, but a token is one word",
                    strpbrk(word, "\r\n") ? "line break" : "space");
    for (const char *at = word; *at; at++)
        if (!g_ascii_isgraph(*at))
            return FAIL(error, "character %d of the token is not printable ASCII",
                        (int)(at - word) + 1);
    return true;
}

char *access_token_read(const char *text, GError **error) {
    if (strlen(text) > TOKEN_MAX_TEXT)
        return FAIL_WITH(NULL, error, "it has more than %d KB; give only the token",
                         TOKEN_MAX_TEXT >> 10);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *plain = text_without_typography(valid);
    g_autoptr(GPtrArray) tokens = find_own_tokens(plain);
    if (tokens->len == 1)
        return g_strdup(tokens->pdata[0]);
    g_autofree char *word = unwrap(plain);
    if (tokens->len > 1)
        error_set(error, AFID_ERROR_FAILED, 0, "there are %u tokens; give only your own",
                  tokens->len);
    return tokens->len == 0 && check_word(word, error) ? g_steal_pointer(&word) : NULL;
}

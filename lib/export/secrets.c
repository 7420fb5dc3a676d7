#include "secrets.h"

#define LABEL                                                                                      \
    "(?i:secret|token|passw(?:or)?d|passphrase|credential|(?:api|access|private|auth|account|"     \
    "encryption|signing|licen[cs]e)[_-]?key)\\w{0,30}"
/* In the JSON of a bundle, a quote has a backslash before it. */
#define QUOTE "\\\\?[\"']"

enum {
    MIN_VARIETY = 9 /* different characters in a value that only its label gives away */
};

static const struct {
    const char *what;
    const char *pattern; /* of which the group, if any, has to look random */
} kinds[] = {
    {"a private key",
     "-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----\\S{0,80}\\s{0,4}\\S{0,80}"
     "|PuTTY-User-Key-File-\\d|AGE-SECRET-KEY-1[0-9A-Z]{50,60}"},
    {"an AWS key", "(?<![A-Z0-9])A(?:KIA|SIA)[0-9A-Z]{16}(?![A-Z0-9])"},
    {"a GitHub token", "gh[pousr]_[0-9A-Za-z]{30,255}|github_pat_\\w{30,255}"},
    {"a GitLab token", "glpat-[\\w-]{20,255}"},
    {"a Slack token", "xox[abeprs]-[\\w-]{10,255}|hooks\\.slack\\.com/services/[\\w/]{30,255}"},
    {"a Stripe key", "[sr]k_(?:live|test)_[0-9A-Za-z]{16,255}"},
    {"a Google key", "AIza[\\w-]{35}|ya29\\.[\\w-]{30,255}"},
    {"an API key", "(?<![\\w-])(?:sk-|hf_|npm_|pypi-|SG\\.|dop_v1_|afid_)([\\w.-]{30,255})"},
    {"a JSON web token", "eyJ[\\w-]{8,2000}\\.eyJ[\\w-]{8,8000}\\.[\\w-]{8,2000}"},
    {"a password in a URL",
     "://[^\\s/:@\"'<>]{1,80}:(?![$%{<*]|pass(?:word)?@)[^\\s/@\"'<>]{3,200}@\\w"},
    {"a token", "(?i:bearer|authorization:\\s{0,4}(?:basic|token))\\s{1,4}([\\w+/=.~-]{16,2000})"},
    {"a key or password", LABEL "(?:" QUOTE ")?(?:\\[\\d{0,4}\\])?[\\s:=>,(]{1,20}" QUOTE
                                "([^\\s\"'\\\\]{12,500})" QUOTE},
    {"a key or password",
     LABEL "[ \\t]{0,20}[:= ][ \\t]{0,20}([\\w+/=-]{16,500})(?![^\\s\"'\\\\&])"},
};

/* As opposed to a name, a number or a placeholder. */
static bool looks_random(const char *text, int length) {
    bool seen[256] = {0};
    int variety = 0;
    int turns = 0; /* between digits, small letters and capitals */
    for (int i = 0; i < length; i++) {
        variety += !seen[(guchar)text[i]];
        seen[(guchar)text[i]] = true;
        turns += i > 0 && g_ascii_isalnum(text[i - 1]) && g_ascii_isalnum(text[i]) &&
                 (g_ascii_isdigit(text[i - 1]) != g_ascii_isdigit(text[i]) ||
                  (g_ascii_islower(text[i - 1]) && g_ascii_isupper(text[i])));
    }
    bool has_digit = false;
    for (int digit = '0'; digit <= '9'; digit++)
        has_digit |= seen[digit];
    return variety >= MIN_VARIETY && (has_digit ? turns >= 2 : turns * 5 >= length);
}

static bool overlaps(const GArray *secrets, int start, int end) {
    for (guint i = 0; i < secrets->len; i++) {
        const Secret *known = &g_array_index(secrets, Secret, i);
        if (start < known->offset + known->length && known->offset < end)
            return true;
    }
    return false;
}

static void find_kind(size_t kind, GBytes *bytes, GArray *secrets) {
    static GRegex *patterns[G_N_ELEMENTS(kinds)];
    if (g_once_init_enter(&patterns[kind]))
        g_once_init_leave(&patterns[kind], g_regex_new(kinds[kind].pattern,
                                                       G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(patterns[kind], size ? data : "", (gssize)size, 0, 0, &match, NULL);
         g_match_info_matches(match) && secrets->len < SECRETS_MAX;
         g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        bool has_group = g_match_info_get_match_count(match) > 1;
        g_match_info_fetch_pos(match, has_group, &start, &end);
        Secret secret = {start, end - start, kinds[kind].what};
        if ((!has_group || looks_random(data + start, end - start)) &&
            !overlaps(secrets, start, end))
            g_array_append_val(secrets, secret);
    }
}

static int by_offset(gconstpointer a, gconstpointer b) {
    return (int)(((const Secret *)a)->offset - ((const Secret *)b)->offset);
}

GArray *secrets_find(GBytes *bytes) {
    GArray *secrets = g_array_new(FALSE, FALSE, sizeof(Secret));
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        find_kind(kind, bytes, secrets);
    g_array_sort(secrets, by_offset);
    return secrets;
}

bool secrets_are_in(GBytes *bytes) {
    g_autoptr(GArray) secrets = secrets_find(bytes);
    return secrets->len > 0;
}

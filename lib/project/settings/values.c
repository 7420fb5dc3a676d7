/* Parses the values of settings as people type them, and formats them for `afid config`. */
#include "project/settings/settings_parts.h"

typedef struct {
    const char *shown;
    const char *names; /* a word list */
    int64_t factor;
} Unit;

static const Unit size_units[] = {{"TB", "t tb tib ", INT64_C(1) << 40},
                                  {"GB", "g gb gib ", 1 << 30},
                                  {"MB", "m mb mib ", 1 << 20},
                                  {"KB", "k kb kib ", 1 << 10},
                                  {"", " b byte bytes ", 1},
                                  {0}};
static const Unit count_units[] = {{"", " ", 1}, {0}};
static const Unit time_units[] = {{NULL, "w week weeks ", NS_PER_S * 7 * 24 * 3600},
                                  {"d", "d day days ", NS_PER_S * 24 * 3600},
                                  {"h", "h hr hrs hour hours ", NS_PER_S * 3600},
                                  {"m", "m min mins minute minutes ", NS_PER_S * 60},
                                  {"s", "s sec secs second seconds ", NS_PER_S},
                                  {"ms", "ms ", NS_PER_MS},
                                  {0}};

static const Unit *units_of(SettingType type) {
    return type == SETTING_SIZE ? size_units : type == SETTING_TIME ? time_units : count_units;
}

/* Reads a number with an optional unit, as in "256MB" or "1.5 GiB". */
static bool parse_amount(const char *text, const Unit *units, int64_t *amount) {
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    g_autofree char *lower = g_ascii_strdown(end, (gssize)strcspn(end, "#;"));
    g_autofree char *word = g_strconcat(" ", g_strstrip(lower), " ", NULL);
    if (end == text || (size_t)(end - text) > strspn(text, " 0123456789."))
        return false;
    for (const Unit *unit = units; unit->names; unit++) {
        g_autofree char *names = g_strconcat(" ", unit->names, NULL);
        if (strstr(names, word) || (value == 0 && !*lower)) {
            value *= (double)unit->factor;
            *amount = value < 0x1p62 ? (int64_t)value : 0;
            return value < 0x1p62;
        }
    }
    return false;
}

static char *show_amount(int64_t amount, const Unit *units) {
    const Unit *unit = units;
    while (unit[1].names && (!unit->shown || amount == 0 || amount % unit->factor != 0))
        unit++;
    return g_strdup_printf("%" PRId64 "%s", amount / unit->factor, amount ? unit->shown : "");
}

static char *unquote(const char *text) {
    size_t length = strlen(text);
    bool is_quoted =
        length > 1 && strchr("\"'`", text[0]) && strchr(text + 1, text[0]) == text + length - 1;
    return g_strndup(text + is_quoted, length - 2 * (size_t)is_quoted);
}

static char *expand_home(const char *text) {
    const char *rest = path_below(text, "~") ? text + 1 : str_after(text, "$HOME");
    return g_strconcat(rest ? g_get_home_dir() : text, rest, NULL);
}

char *value_resolve_path(const char *text) {
    g_autofree char *unquoted = unquote(text);
    g_autofree char *path = expand_home(unquoted);
    return path[0] == '/' ? path_resolve(path) : NULL;
}

static bool parse_patterns(const char *text, GPtrArray *patterns, GError **error) {
    g_autoptr(GString) word = g_string_new(NULL);
    char quote = 0;
    for (const char *at = text;; at++) {
        if (!*at && quote)
            return FAIL(error, "has a quote that is not closed");
        if (quote ? *at == quote : *at == '"' || ((*at == '\'' || *at == '`') && word->len == 0)) {
            quote = (char)(quote ? 0 : *at);
        } else if (quote || (*at && !strchr(" ,;", *at))) {
            g_string_append_c(word, *at);
        } else if (word->str[0] == '!' || strpbrk(word->str, "\\{}")) {
            return FAIL(error, "has %s, but a pattern takes no !, \\ or braces", word->str);
        } else if (word->len > 0) {
            g_autofree char *pattern = expand_home(word->str);
            strings_add_once(patterns, pattern);
            g_string_truncate(word, 0);
        }
        if (!*at)
            return true;
    }
}

/* Whether the value is a list in brackets, as JSON or TOML would have it. In `[abc].txt` and
 * `[abc]`, the brackets belong to a pattern. */
static bool is_bracketed(const char *text) {
    const char *first = text + 1 + (*text ? strspn(text + 1, " ") : 0);
    return *text == '[' && g_str_has_suffix(text, "]") &&
           (strchr("\"']", *first) || (!strchr(text, ']')[1] && strpbrk(text, "*./, ")));
}

static bool parse_list(const char *text, GPtrArray *patterns, GError **error) {
    g_autofree char *unquoted =
        is_bracketed(text) ? g_strndup(text + 1, strlen(text) - 2) : unquote(text);
    if (is_bracketed(text))
        return parse_patterns(unquoted, patterns, error);
    /* Quotes around the whole value may be meant for one pattern or for a list, so both readings
     * are added. */
    return parse_patterns(text, patterns, error) &&
           (strcmp(unquoted, text) == 0 || strpbrk(unquoted, "\"'`!") ||
            parse_patterns(unquoted, patterns, error));
}

static char *show_patterns(const GPtrArray *patterns) {
    GString *text = g_string_new(NULL);
    FOR_EACH (const char, pattern, patterns)
        g_string_append_printf(text, strpbrk(pattern, " ,;#") ? "%s\"%s\"" : "%s%s",
                               text->len ? " " : "", pattern);
    return g_string_free(text, FALSE);
}

static bool is_among(const char *words, const char *text) {
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return word_list_has(words, lower, strlen(lower));
}

static bool is_regex(const char *text, GError **error) {
    g_autoptr(GError) mistake = NULL;
    g_autoptr(GRegex) regex = g_regex_new(text, 0, 0, &mistake);
    return regex || FAIL(error, "is no regular expression: %s", mistake->message);
}

bool value_parse(const SettingKey *key, const char *text, Value *value, GError **error) {
    static const char *const wanted[] = {[SETTING_SIZE] = "a size such as 256MB or 1.5 GiB",
                                         [SETTING_COUNT] = "a number such as 512",
                                         [SETTING_TIME] = "a time such as 90m or 14d",
                                         [SETTING_FILE] = "an absolute path",
                                         [SETTING_MODE] = "auto or ask",
                                         [SETTING_FLAG] = "true or false"};
    g_autofree char *unquoted = unquote(text);
    bool is_valid = true;
    switch (key->type) {
    case SETTING_PATTERNS:
        return parse_list(text, value->patterns = strings_new(), error);
    case SETTING_TEXT:
    case SETTING_REGEX:
        value->text = *unquoted ? g_strdup(unquoted) : NULL;
        return key->type == SETTING_TEXT || is_regex(unquoted, error);
    case SETTING_FILE:
        is_valid = !*unquoted || (value->text = value_resolve_path(unquoted));
        break;
    case SETTING_MODE:
        value->number = g_ascii_strcasecmp(unquoted, "auto") == 0;
        is_valid = value->number || g_ascii_strcasecmp(unquoted, "ask") == 0;
        break;
    case SETTING_FLAG:
        value->number = is_among("true yes on 1 ", unquoted);
        is_valid = value->number || is_among("false no off 0 ", unquoted);
        break;
    default:
        is_valid = parse_amount(unquoted, units_of(key->type), &value->number);
    }
    return is_valid || FAIL(error, "is \"%s\", not %s", unquoted, wanted[key->type]);
}

void value_clear(Value *value) {
    g_free(value->text);
    g_clear_pointer(&value->patterns, g_ptr_array_unref);
}

static char *show_include(const Settings *settings) {
    g_autofree char *user = show_patterns(settings->include);
    g_autofree char *project = show_patterns(settings->project_include);
    return g_strconcat(user, *user && *project ? ", and of those " : "", project, NULL);
}

char *settings_show(const Settings *settings, const SettingKey *key) {
    const void *slot = G_STRUCT_MEMBER_P(settings, key->offset);
    switch (key->type) {
    case SETTING_PATTERNS:
        return slot == &settings->include ? show_include(settings)
                                          : show_patterns(*(GPtrArray *const *)slot);
    case SETTING_TEXT:
    case SETTING_REGEX:
    case SETTING_FILE:
        return g_strdup(*(char *const *)slot ? *(char *const *)slot : "");
    case SETTING_MODE:
        return g_strdup(*(const bool *)slot ? "auto" : "ask");
    case SETTING_FLAG:
        return g_strdup(*(const bool *)slot ? "true" : "false");
    default:
        return show_amount(*(const int64_t *)slot, units_of(key->type));
    }
}

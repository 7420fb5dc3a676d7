#include "lang/lexer.h"

static bool starts_with(const char *text, size_t size, const char *prefix) {
    return size > 0 && *text == *prefix && size >= strlen(prefix) &&
           memcmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of what the mark opens at `text`, with both marks. 0 if it opens nothing there. */
static size_t marked_length(const Mark *mark, const char *text, size_t size) {
    if (!starts_with(text, size, mark->open))
        return 0;
    size_t at = strlen(mark->open);
    if (mark->kind == MARK_CHARACTER) {
        at += at < size && text[at] == '\\' ? 2 : 1;
        return at < size && text[at] == *mark->close ? at + 1 : 0;
    }
    bool has_escapes = mark->kind == MARK_STRING || mark->kind == MARK_LONG_STRING;
    for (; at < size; at += has_escapes && text[at] == '\\' ? 2 : 1) {
        if (starts_with(text + at, size - at, mark->close))
            return at + strlen(mark->close);
        if (mark->kind == MARK_STRING && text[at] == '\n')
            return at;
    }
    return size;
}

typedef struct {
    const Mark *mark; /* NULL for code */
    size_t length;
} Token;

/* Where several marks fit, as " and """ do, the one that covers the most wins. */
static Token token_at(const Language *only, const char *text, size_t size) {
    /* A dollar sign makes a variable of the mark that follows, as in $#. */
    if (only && starts_with(text, size, "$#"))
        return (Token){NULL, 2};
    Token token = {0};
    FOR_EACH_LANGUAGE (language) {
        if (only && language != only)
            continue;
        size_t length = language->directive_length ? language->directive_length(text, size) : 0;
        if (length > 0)
            return (Token){NULL, length};
        for (const Mark *mark = language->marks; mark && mark->open; mark++)
            if (*mark->open == *text && (length = marked_length(mark, text, size)) > token.length)
                token = (Token){mark, length};
    }
    return token.mark ? token : (Token){NULL, 1};
}

const Mark *lexer_mark_at(const Language *language, const char *text, size_t size) {
    return size > 0 ? token_at(language, text, size).mark : NULL;
}

bool *lexer_find_text(const Language *language, GBytes *source) {
    gsize size = 0;
    const char *text = g_bytes_get_data(source, &size);
    bool *flags = g_new0(bool, size + 1);
    for (size_t at = 0; at < size;) {
        Token token = token_at(language, text + at, size - at);
        memset(flags + at, token.mark != NULL, token.length);
        at += token.length;
    }
    return flags;
}

/* The source without comments and strings. The line end that closes a comment is kept. */
static char *code_of(const Language *language, const char *source) {
    GString *code = g_string_new(NULL);
    for (size_t at = 0, size = strlen(source); at < size;) {
        Token token = token_at(language, source + at, size - at);
        if (!token.mark)
            g_string_append_len(code, source + at, (gssize)token.length);
        else if (*token.mark->close == '\n')
            g_string_append_c(code, '\n');
        at += token.length;
    }
    return g_string_free(code, FALSE);
}

/* A regex for a `return`, or for a statement that ends the process in any language. */
static char *exit_regex(void) {
    GString *regex = g_string_new("(?:return\\b|_?[eE]xit *\\(");
    FOR_EACH_LANGUAGE (language)
        if (language->exit_statement)
            g_string_append_printf(regex, "|%s", language->exit_statement);
    return g_string_free(g_string_append_c(regex, ')'), FALSE);
}

int lexer_count_early_exits(const Language *language, const char *source) {
    static GRegex *compiled[2];
    bool indents = language && language->has_indented_blocks;
    g_autofree char *statement = exit_regex();
    g_autofree char *regex =
        indents
            ? g_strconcat("^([ \\t]*)", statement, "(?:.*[^\\s\\\\(\\[{,])?\\s*\\n\\1(?=\\w)", NULL)
            : g_strconcat(
                  "(?<=[;{}])\\s*", statement, "[^;{}]*;\\s*+",
                  "(?!(?:case|default|else|break|function|fn)\\b|\\w+\\s*:(?!:))(?=[\\w*(])", NULL);
    g_autofree char *code = code_of(language, source);
    g_autoptr(GMatchInfo) match = report_search(&compiled[indents], "", regex, code);
    int count = 0;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

#include "lang/lexer.h"

static bool starts_with(const char *text, size_t size, const char *prefix) {
    return size > 0 && *text == *prefix && size >= strlen(prefix) &&
           memcmp(text, prefix, strlen(prefix)) == 0;
}

/* The comment or string that goes on from `text + at` to its closing mark. */
static Token token_to_close(const Mark *mark, const char *text, size_t size, size_t at) {
    bool has_escapes = mark->kind == MARK_STRING || mark->kind == MARK_LONG_STRING;
    for (; at < size; at += has_escapes && text[at] == '\\' ? 2 : 1) {
        if (starts_with(text + at, size - at, mark->close))
            return (Token){mark, at + strlen(mark->close), .is_closed = true};
        if (mark->kind == MARK_STRING && text[at] == '\n')
            return (Token){mark, at, .is_closed = false};
    }
    return (Token){mark, size, .is_closed = false};
}

/* What the mark opens at `text`. The length is 0 if it opens nothing there. */
static Token marked_token(const Mark *mark, const char *text, size_t size) {
    if (!starts_with(text, size, mark->open))
        return (Token){0};
    size_t at = strlen(mark->open);
    if (mark->kind != MARK_CHARACTER)
        return token_to_close(mark, text, size, at);
    at += at < size && text[at] == '\\' ? 2 : 1;
    return at < size && text[at] == *mark->close ? (Token){mark, at + 1, .is_closed = true}
                                                 : (Token){0};
}

/* Where several marks fit, as " and """ do, the one that covers the most wins. */
Token lexer_token(const Language *language, const char *text, size_t size) {
    /* A dollar sign makes a variable of the mark that follows, as in $#. */
    if (language && starts_with(text, size, "$#"))
        return (Token){.length = 2};
    const Language *const only[] = {language, NULL};
    Token longest = {0};
    for (const Language *const *row = language ? only : languages; *row; row++) {
        size_t length = (*row)->directive_length ? (*row)->directive_length(text, size) : 0;
        if (length > 0)
            return (Token){.length = length};
        for (const Mark *mark = (*row)->marks; mark && mark->open; mark++) {
            Token token = marked_token(mark, text, size);
            if (token.length > longest.length)
                longest = token;
        }
    }
    return longest.mark ? longest : (Token){.length = 1};
}

Token lexer_resume(const Mark *mark, const char *text, size_t size) {
    return token_to_close(mark, text, size, 0);
}

const Mark *lexer_mark_at(const Language *language, const char *text, size_t size) {
    return size > 0 ? lexer_token(language, text, size).mark : NULL;
}

bool *lexer_find_text(const Language *language, GBytes *source) {
    gsize size = 0;
    const char *text = g_bytes_get_data(source, &size);
    bool *flags = g_new0(bool, size + 1);
    for (size_t at = 0; at < size;) {
        Token token = lexer_token(language, text + at, size - at);
        memset(flags + at, token.mark != NULL, token.length);
        at += token.length;
    }
    return flags;
}

/* The source without comments and strings. The line end that closes a comment is kept. */
static char *code_of(const Language *language, const char *source) {
    GString *code = g_string_new(NULL);
    for (size_t at = 0, size = strlen(source); at < size;) {
        Token token = lexer_token(language, source + at, size - at);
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

static int count_matches(GRegex **slot, const char *regex, const Language *language,
                         const char *source) {
    g_autofree char *code = code_of(language, source);
    g_autoptr(GMatchInfo) match = report_search(slot, "", regex, code);
    int count = 0;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

int lexer_count_early_exits(const Language *language, const char *source) {
    static GRegex *compiled[2];
    bool indents = language && language->has_indented_blocks;
    g_autofree char *statement = exit_regex();
    g_autofree char *regex =
        indents
            ? g_strconcat("^([ \\t]*)", statement, "(?:.*[^\\s\\\\(\\[{,])?\\s*\\n\\1(?=\\w)", NULL)
            : g_strconcat(
                  "(?<=[;{}])\\s*", statement, "(?:(?!\\b(?:if|unless)\\b)[^;{}])*;\\s*+",
                  "(?!(?:case|default|else|break|function|fn)\\b|\\w+\\s*:(?!:))(?=[\\w*(])", NULL);
    return count_matches(&compiled[indents], regex, language, source);
}

/* Colours a line of source, with the lexer and the keywords of lib/lang. */
#include "markup/highlight.h"

#include "lang/lexer.h"

enum {
    MAX_COLOURED = 32, /* tokens of one line */
};

/* Guesses for a file whose marks are in no table. A wrong one costs no more than a colour. */
static const Language without_extension = {.marks = MARKS(HASH_COMMENTS, QUOTED_STRINGS)};
static const Language with_extension = {.marks = MARKS(SLASH_COMMENTS, QUOTED_STRINGS)};

Highlighter highlighter_for(const char *path) {
    const Language *language = language_of_file(path);
    if (!language || !language->marks)
        language = *path_extension(path) ? &with_extension : &without_extension;
    return (Highlighter){.language = language};
}

/* One set serves all files, because an extension such as .h or .ts does not settle the language. */
static gpointer collect_keywords(G_GNUC_UNUSED gpointer unused) {
    GHashTable *keywords = table_new(NULL);
    FOR_EACH_LANGUAGE (language) {
        g_auto(GStrv) words = language_split_words(language->keywords);
        for (char **word = words; *word; word++)
            set_add(keywords, *word);
    }
    return keywords;
}

static bool is_keyword(const char *start, size_t length) {
    static GOnce once = G_ONCE_INIT;
    g_autofree char *word = g_strndup(start, length);
    return g_hash_table_contains(g_once(&once, collect_keywords, NULL), word);
}

static const char *behind_word(const char *at) {
    while (g_ascii_isalnum(*at) || *at == '_' || *at & 0x80)
        at++;
    return at;
}

/* Moves past one token of the line, and returns its colour. */
static char take_token(Highlighter *highlighter, const char **at, const char *end) {
    const char *start = *at;
    size_t size = (size_t)(end - start);
    Token token = highlighter->open ? lexer_resume(highlighter->open, start, size)
                                    : lexer_token(highlighter->language, start, size);
    const Mark *mark = token.mark;
    /* A quote that its line does not close is more often an apostrophe than a string. */
    if (mark && (token.is_closed || mark->kind != MARK_STRING)) {
        highlighter->open = token.is_closed || *mark->close == '\n' ? NULL : mark;
        *at += token.length;
        return mark->kind == MARK_COMMENT ? 'c' : 's';
    }
    *at = *start == '#' ? behind_word(start + 1)
                        : MAX(behind_word(start), start + (mark ? 1 : token.length));
    if (g_ascii_isdigit(*start))
        return 'n';
    return *start == '#' || (g_ascii_isalpha(*start) && is_keyword(start, (size_t)(*at - start)))
               ? 'k'
               : ' ';
}

json_t *highlight_line(Highlighter *highlighter, const char *line) {
    size_t length = strlen(line);
    g_autofree char *colours = g_strnfill(length, ' ');
    int coloured = 0;
    for (const char *at = line; *at && coloured < MAX_COLOURED;) {
        const char *start = at;
        char colour = take_token(highlighter, &at, line + length);
        memset(colours + (start - line), colour, (size_t)(at - start));
        coloured += colour != ' ';
    }
    return json_pack("[ss]", line, colours);
}

/* One rough lexer for all languages: a wrong guess costs no more than a colour. */
#include "markup/highlight.h"

#include "lang/lexer.h"

enum {
    MAX_COLOURED = 32, /* tokens of one line */
    MAX_KEYWORD = 15,
};

/* In the order of strcmp. */
static const char keywords[][MAX_KEYWORD + 1] = {
    "False",   "NULL",       "None",      "True",     "and",      "as",        "assert",
    "async",   "auto",       "await",     "begin",    "bool",     "boolean",   "break",
    "case",    "catch",      "char",      "class",    "const",    "constexpr", "continue",
    "def",     "default",    "defer",     "delete",   "do",       "done",      "double",
    "elif",    "else",       "elsif",     "end",      "enum",     "esac",      "except",
    "extends", "extern",     "false",     "fi",       "final",    "finally",   "float",
    "fn",      "for",        "from",      "func",     "function", "goto",      "if",
    "impl",    "implements", "import",    "in",       "inline",   "int",       "interface",
    "lambda",  "let",        "long",      "match",    "mut",      "my",        "namespace",
    "new",     "nil",        "not",       "null",     "nullptr",  "or",        "package",
    "pass",    "private",    "protected", "pub",      "public",   "raise",     "rescue",
    "return",  "self",       "short",     "signed",   "sizeof",   "static",    "struct",
    "sub",     "switch",     "template",  "then",     "this",     "throw",     "throws",
    "true",    "try",        "typedef",   "typename", "union",    "unless",    "unsigned",
    "use",     "using",      "var",       "virtual",  "void",     "volatile",  "while",
    "with",    "yield"};

Highlighter highlighter_for(const char *path) {
    const Language *language = language_of_file(path);
    bool is_script = !*path_extension(path) || path_has_extension(path, "awk ");
    return (Highlighter){.has_hash_comments =
                             language ? lexer_mark_at(language, "#", 1) != NULL : is_script};
}

static int compare(const void *word, const void *keyword) {
    return strcmp(word, keyword);
}

static bool is_keyword(const char *start, size_t length) {
    char word[MAX_KEYWORD + 1] = "";
    return length <= MAX_KEYWORD && bsearch(memcpy(word, start, length), keywords,
                                            G_N_ELEMENTS(keywords), sizeof *keywords, compare);
}

static const char *behind_word(const char *at) {
    while (g_ascii_isalnum(*at) || *at == '_' || *at & 0x80)
        at++;
    return at;
}

/* NULL if the quote is not closed on this line, as that of a lifetime in Rust. */
static const char *behind_string(const char *start) {
    for (const char *at = start + 1; *at; at += *at == '\\' && at[1] ? 2 : 1)
        if (*at == *start)
            return at + 1;
    return NULL;
}

/* If a comment or string that can span lines starts here, returns the text that ends it. */
static const char *closer_of(const Highlighter *highlighter, const char *at) {
    if (at[0] == '/' && at[1] == '*' && !highlighter->has_hash_comments)
        return "*/";
    if ((*at != '"' && *at != '\'') || at[1] != *at || at[2] != *at)
        return NULL;
    return *at == '"' ? "\"\"\"" : "'''";
}

static char take_until_closer(Highlighter *highlighter, const char **at) {
    const char *closer = highlighter->closer;
    const char *end = strstr(*at, closer);
    *at = end ? end + strlen(closer) : *at + strlen(*at);
    highlighter->closer = end ? NULL : closer;
    return *closer == '*' ? 'c' : 's';
}

/* Moves past one token, and returns its colour. */
static char take_token(Highlighter *highlighter, const char **at) {
    const char *start = *at;
    if (!highlighter->closer && (highlighter->closer = closer_of(highlighter, start)))
        *at += strlen(highlighter->closer);
    if (highlighter->closer)
        return take_until_closer(highlighter, at);
    if (highlighter->has_hash_comments ? *start == '#' : start[0] == '/' && start[1] == '/') {
        *at += strlen(start);
        return 'c';
    }
    if ((*start == '"' || *start == '\'') && (*at = behind_string(start)))
        return 's';
    *at = MAX(behind_word(start + (*start == '#')), start + 1);
    if (g_ascii_isdigit(*start))
        return 'n';
    return *start == '#' || (g_ascii_isalpha(*start) && is_keyword(start, (size_t)(*at - start)))
               ? 'k'
               : ' ';
}

json_t *highlight_line(Highlighter *highlighter, const char *line) {
    g_autofree char *colours = g_strnfill(strlen(line), ' ');
    int coloured = 0;
    for (const char *at = line; *at && coloured < MAX_COLOURED;) {
        const char *start = at;
        char colour = take_token(highlighter, &at);
        memset(colours + (start - line), colour, (size_t)(at - start));
        coloured += colour != ' ';
    }
    return json_pack("[ss]", line, colours);
}

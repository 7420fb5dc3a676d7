#include "lang/source_edits.h"

#include "lang/lexer.h"

enum {
    MAX_STARTS = 5,
    MAX_LINES_BACK = 4,
    MAX_WORD = 64,
};

/* In any language, a successful exit gets another status. */
static const Rewrite common_rewrites[] = {
    {REWRITE_EXIT, "\\b(_?[eE]xit!?|quick_exit|quit|halt|SystemExit) *\\([^()\\n]*\\)", "\\1(86)",
     NULL},
    {REWRITE_EXIT, "\\b(exit!?)(?: +0\\b|(?= *(?:[;}]|$|if\\b|unless\\b)))", "\\1 86", NULL},
    {REWRITE_SWITCH, "\\bif( *\\(? *)(?:0|[fF]alse)\\b(?= *(?:[):{]|&&|and\\b|$))", "if\\g<1>1==1",
     NULL},
    {0},
};

typedef struct {
    const char *text;
    size_t size;
} Text;

static Text text_of(GBytes *source) {
    gsize size = 0;
    const char *text = source ? g_bytes_get_data(source, &size) : NULL;
    return (Text){text ? text : "", size};
}

/* Returns the text's size if it has fewer lines. */
static size_t line_offset(Text source, int64_t line) {
    size_t at = 0;
    for (; line > 1 && at < source.size; line--) {
        const char *newline = memchr(source.text + at, '\n', source.size - at);
        at = newline ? (size_t)(newline - source.text) + 1 : source.size;
    }
    return at;
}

/* Whether the last code before the offset ends a statement or opens a block. */
static bool follows_statement(Text source, const bool *is_text, size_t at) {
    while (at > 0 && (is_text[at - 1] || g_ascii_isspace(source.text[at - 1])))
        at--;
    return at > 0 && strchr(";{}", source.text[at - 1]);
}

GArray *source_statement_starts(const char *path, GBytes *source, int64_t line) {
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(SourcePlace));
    const Language *language = language_of_file(path);
    if (!language || !language->stop_statement)
        return starts;
    Text all = text_of(source);
    g_autofree bool *is_text = lexer_find_text(language, source);
    for (int64_t at = line; at > MAX(line - MAX_LINES_BACK, 0); at--) {
        size_t start = line_offset(all, at);
        for (size_t i = line_offset(all, at + 1); !language->has_indented_blocks && i-- > start;)
            if (all.text[i] == '{' && !is_text[i])
                g_array_append_vals(starts, &(SourcePlace){at, i + 1 - start}, 1);
        size_t code = start;
        while (code < all.size && (all.text[code] == ' ' || all.text[code] == '\t'))
            code++;
        if (code < all.size && !is_text[code] && !g_ascii_isspace(all.text[code]) &&
            (!language->needs_semicolons || follows_statement(all, is_text, code)))
            g_array_append_vals(starts, &(SourcePlace){at, code - start}, 1);
    }
    return g_array_set_size(starts, MIN(starts->len, MAX_STARTS));
}

GBytes *source_with_stop(const char *path, GBytes *source, SourcePlace place) {
    const Language *language = language_of_file(path);
    Text all = text_of(source);
    size_t start = line_offset(all, place.line);
    size_t at = MIN(start + place.column, all.size);
    GString *edited = g_string_new_len(all.text, (gssize)at);
    g_string_append(edited, language->stop_statement);
    if (language->has_indented_blocks)
        g_string_append_len(g_string_append_c(edited, '\n'), all.text + start,
                            (gssize)(at - start));
    g_string_append_len(edited, all.text + at, (gssize)(all.size - at));
    return g_string_free_to_bytes(edited);
}

/* What one Rewrite is applied to. */
typedef struct {
    const Rewrite *rewrite;
    Text source;
    const bool *is_text;
    const GArray *lines;
    bool has_matched;
} Rewriter;

static bool is_in_lines(const Rewriter *rewriter, size_t at) {
    int64_t line = 1;
    for (size_t i = 0; i < at; i++)
        line += rewriter->source.text[i] == '\n';
    for (guint i = 0; i < rewriter->lines->len; i++) {
        SourceLines lines = g_array_index(rewriter->lines, SourceLines, i);
        if (line >= lines.first && line < lines.first + lines.count)
            return true;
    }
    return false;
}

static gboolean rewrite_match(const GMatchInfo *match, GString *result, gpointer context) {
    Rewriter *rewriter = context;
    int start = 0;
    g_match_info_fetch_pos(match, 0, &start, NULL);
    bool applies = !rewriter->is_text[start] && is_in_lines(rewriter, (size_t)start);
    g_autofree char *text = g_match_info_expand_references(
        match, applies ? rewriter->rewrite->replacement : "\\0", NULL);
    g_string_append(result, text);
    rewriter->has_matched |= applies;
    return FALSE;
}

/* No rewrite adds or removes a line before the end, so `lines` stays right. */
static bool apply(const Language *language, const Rewrite *rewrite, const GArray *lines,
                  GBytes **source) {
    g_autofree bool *is_text = lexer_find_text(language, *source);
    Rewriter rewriter = {rewrite, text_of(*source), is_text, lines, false};
    g_autoptr(GRegex) regex = g_regex_new(rewrite->regex, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text =
        g_regex_replace_eval(regex, rewriter.source.text, (gssize)rewriter.source.size, 0, 0,
                             rewrite_match, &rewriter, NULL);
    if (!text || !rewriter.has_matched)
        return false;
    char *whole = g_strconcat(text, rewrite->appendix, NULL);
    g_bytes_unref(*source);
    *source = g_bytes_new_take(whole, strlen(whole));
    return true;
}

GBytes *source_rewrite(const char *path, GBytes *source, const GArray *lines, RewriteKind kind) {
    const Language *own = language_of_file(path);
    if (!own)
        return NULL;
    g_autoptr(GBytes) edited = g_bytes_ref(source);
    const Rewrite *const lists[] = {common_rewrites, own->rewrites,
                                    own->extends ? own->extends->rewrites : NULL};
    bool has_changed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const Rewrite *rewrite = lists[i]; rewrite && rewrite->regex; rewrite++)
            has_changed |= rewrite->kind == kind && apply(own, rewrite, lines, &edited);
    return has_changed ? g_steal_pointer(&edited) : NULL;
}

/* Appends what lies within the lines of each token that is of the wanted sort. */
static char *tokens_at(const char *path, GBytes *source, SourceLines lines, bool wants_code) {
    const Language *language = language_of_file(path);
    Text all = text_of(source);
    size_t start = line_offset(all, lines.first);
    size_t end = line_offset(all, lines.first + lines.count);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t at = 0, next; at < end; at = next) {
        Token token = lexer_token(language, all.text + at, all.size - at);
        next = MIN(at + token.length, end);
        bool is_wanted = token.mark ? token.mark->kind != MARK_COMMENT : wants_code;
        if (is_wanted && next > start)
            g_string_append_len(text, all.text + MAX(at, start), (gssize)(next - MAX(at, start)));
    }
    return text_from_output(text->str, text->len);
}

char *source_code_at(const char *path, GBytes *source, SourceLines lines) {
    return tokens_at(path, source, lines, true);
}

void source_add_quoted_words(const char *path, GBytes *source, SourceLines lines,
                             GPtrArray *words) {
    static GRegex *word;
    g_autofree char *strings = tokens_at(path, source, lines, false);
    g_autoptr(GPtrArray) found = strings_new();
    g_autoptr(GMatchInfo) match = report_search(
        &word, "", "(?:\\\\.|%[-\\d.l]*\\w)(*SKIP)(*FAIL)|[A-Za-z]\\w*(?:-\\w+)*", strings);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *text = report_group(match, 0);
        if (strlen(text) <= MAX_WORD)
            g_ptr_array_add(found, g_steal_pointer(&text));
    }
    strings_add_missing(words, found);
}

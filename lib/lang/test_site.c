#include "lang/test_site.h"

#include "lang/lexer.h"

enum {
    MAX_LINES = 10,
    MAX_BYTES = 2000,
};

static bool is_in_test_folder(const char *path) {
    return str_after(path, "test/") || str_after(path, "tests/") || strstr(path, "/test/") ||
           strstr(path, "/tests/");
}

void test_site_mark_helpers(Failure *failure) {
    if (failure->tests->len == 0 || failure->kind != KIND_ASSERTION)
        return;
    FOR_EACH (Frame, frame, failure->frames)
        frame->in_test |= frame->own && frame->file && is_in_test_folder(frame->file);
}

bool test_site_needs_statement(const Failure *failure) {
    const Frame *site = failure_site(failure);
    if (failure->tests->len == 0 || !site || !site->in_test || !site->file || site->line <= 0)
        return false;
    bool has_expression = failure->title && !g_str_has_suffix(failure->title, "AssertionError");
    return failure->kind == KIND_EXCEPTION || (failure->kind == KIND_ASSERTION && !has_expression);
}

/* Returns the offset of the line, or `size` if the text has fewer. */
static size_t find_line(const char *text, size_t size, int64_t line) {
    size_t at = 0;
    for (; line > 1 && at < size; line--) {
        const char *newline = memchr(text + at, '\n', size - at);
        at = newline ? (size_t)(newline - text) + 1 : size;
    }
    return at;
}

char *test_site_statement(const char *path, GBytes *source, int64_t line) {
    const Language *language = language_of_file(path);
    size_t size = 0;
    const char *text = g_bytes_get_data(source, &size);
    g_autoptr(GString) statement = g_string_new(NULL);
    int depth = 0;
    int lines = 0;
    for (size_t at = find_line(text, size, line), length; at < size; at += length) {
        Token token = lexer_token(language, text + at, size - at);
        length = token.mark ? MIN(token.length, size - at) : 1;
        if (token.mark && token.mark->kind == MARK_COMMENT) {
            length -= text[at + length - 1] == '\n'; /* that is seen in the next round */
            continue;
        }
        if (text[at] == '\n' && (depth <= 0 || ++lines == MAX_LINES))
            break;
        if (statement->len + length > MAX_BYTES)
            break;
        if (!token.mark)
            depth += (text[at] == '(' || text[at] == '[') - (text[at] == ')' || text[at] == ']');
        if (!g_ascii_isspace(text[at]))
            g_string_append_len(statement, text + at, (gssize)length);
    }
    return statement->len > 0 ? g_utf8_make_valid(statement->str, (gssize)statement->len) : NULL;
}

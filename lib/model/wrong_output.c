/* Compares stdout with the file of --expect, and describes the first difference. */
#include "model/failure.h"

enum {
    SHOWN = 60 /* bytes of a line, on either side of the difference */
};

static GString *as_string(GBytes *bytes) {
    return g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static void drop_mark(GString *text) {
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, (gssize)strlen(BYTE_ORDER_MARK));
}

static void drop_returns(GString *text) {
    gsize kept = 0;
    for (gsize i = 0; i < text->len; i++)
        if (text->str[i] != '\r' || text->str[i + 1] != '\n')
            text->str[kept++] = text->str[i];
    g_string_truncate(text, kept);
}

static void drop_colours(GString *text) {
    g_autofree char *plain = g_utf8_validate(text->str, (gssize)text->len, NULL)
                                 ? text_from_output(text->str, text->len)
                                 : NULL;
    if (plain)
        g_string_assign(text, plain);
}

static void drop_last_newlines(GString *text) {
    while (text->len > 0 && text->str[text->len - 1] == '\n')
        g_string_truncate(text, text->len - 1);
}

/* Names a difference that is hard to see, or returns "". It still counts: an editor may have
 * changed the file, but the program may also be wrong in just this way. */
static const char *unseen_difference(GBytes *expected, GBytes *actual) {
    static const struct {
        void (*drop)(GString *);
        const char *words;
    } kinds[] = {{drop_mark, " only by a byte order mark"},
                 {drop_returns, " only in its line endings (CRLF and LF)"},
                 {drop_last_newlines, " only in the newline at the end"},
                 {drop_colours, " only in control codes, such as colours for a terminal"}};
    g_autoptr(GString) a = as_string(expected);
    g_autoptr(GString) b = as_string(actual);
    if (g_str_has_prefix(a->str, "\xff\xfe") || g_str_has_prefix(a->str, "\xfe\xff"))
        return ", which is saved as UTF-16";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        kinds[i].drop(a);
        kinds[i].drop(b);
        if (g_string_equal(a, b))
            return kinds[i].words;
    }
    return "";
}

static char *excerpt(const GString *text, gsize start) {
    if (start >= text->len)
        return g_strdup("the end");
    gsize length = strcspn(text->str + start, "\n");
    g_autofree char *line = g_strndup(text->str + start, MIN(length, (gsize)2 * SHOWN));
    g_autofree char *printable = text_printable(line);
    return g_strdup_printf("\"%s\"", printable);
}

static char *first_difference(GBytes *expected, GBytes *actual) {
    g_autoptr(GString) a = as_string(expected);
    g_autoptr(GString) b = as_string(actual);
    gsize line = 1;
    gsize start = 0;
    gsize at = 0;
    for (; at < MIN(a->len, b->len) && a->str[at] == b->str[at]; at++)
        if (a->str[at] == '\n') {
            line++;
            start = at + 1;
        }
    start = at - start > SHOWN ? at - SHOWN : start;
    g_autofree char *wanted = excerpt(a, start);
    g_autofree char *got = excerpt(b, start);
    return g_strdup_printf("line %zu: expected %s, got %s", line, wanted, got);
}

/* A shell gives <(...) a path such as /dev/fd/63, whose name means nothing to the user. */
static const char *shown_name(const char *path) {
    return g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/")
               ? FAILURE_UNNAMED_FILE
               : path_name(path);
}

Failure *failure_compare_output(const char *name, GBytes *expected, GBytes *actual) {
    if (g_bytes_equal(expected, actual))
        return NULL;
    Failure *failure = failure_new();
    g_autofree char *valid = g_utf8_make_valid(shown_name(name), -1);
    failure->kind = KIND_OUTPUT;
    failure->title =
        g_strconcat("output differs from ", valid, unseen_difference(expected, actual), NULL);
    failure->detail = first_difference(expected, actual);
    failure->expected = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, expected);
    return failure;
}

/* Adds afid's line to a user's file, and removes it without a trace.
 *
 * The line ends in "# added by afid hooks, N". N counts what afid made for it: 0 for nothing, 1 for
 * the file, and one more for each folder. A "+" after N says that afid had to end the line
 * before. */
#include "project/hooks/hooks_parts.h"

#define MARKER "# added by afid hooks, "

typedef struct {
    GString *text; /* without afid's line */
    bool has_mark;
    guint made;      /* the N of the marker */
    bool ended_line; /* the line before afid's had no ending */
} Document;

static void document_clear(Document *document) {
    if (document->text)
        g_string_free(document->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Document, document_clear)

static void take_out_mark(Document *document) {
    GString *text = document->text;
    const char *marker = memmem(text->str, text->len, MARKER, strlen(MARKER));
    if (!marker)
        return;
    const char *before = memrchr(text->str, '\n', (size_t)(marker - text->str));
    char *rest = NULL;
    document->has_mark = true;
    document->made = (guint)g_ascii_strtoull(marker + strlen(MARKER), &rest, 10);
    document->ended_line = before && *rest == '+';
    size_t start = before ? (size_t)(before + 1 - text->str) : 0;
    size_t end = MIN((size_t)(rest - text->str) + strcspn(rest, "\n") + 1, text->len);
    start -= document->ended_line && end == text->len;
    g_string_erase(text, (gssize)start, (gssize)(end - start));
}

/* `text` stays NULL if the file is not there. */
static bool read_document(const char *path, Document *document, GError **error) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, path, &stamp);
    if (!bytes)
        return errno == ENOENT || errno == ENOTDIR || FAIL_ERRNO(error, "cannot read %s", path);
    document->text = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)stamp.size);
    take_out_mark(document);
    return true;
}

static bool write_document(const char *path, const Document *document, int mode, GError **error) {
    g_autoptr(GBytes) bytes = g_bytes_new(document->text->str, document->text->len);
    return file_rewrite(path, bytes, mode, error);
}

static guint count_missing(const char *path) {
    g_autofree char *parent = g_path_get_dirname(path);
    return stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW).mode || strlen(path) == 1
               ? 0
               : 1 + count_missing(parent);
}

bool marked_line_add(const char *path, const MarkedLine *mark, GError **error) {
    g_auto(Document) document = {0};
    if (!read_document(path, &document, error))
        return false;
    if (!document.text) {
        g_autofree char *folder = g_path_get_dirname(path);
        document = (Document){g_string_new(mark->boilerplate), .made = count_missing(path)};
        g_mkdir_with_parents(folder, 0777);
    }
    GString *text = document.text;
    size_t at = mark->is_script ? MIN(strcspn(text->str, "\n") + 1, text->len) : text->len;
    bool ends_line = at > 0 && text->str[at - 1] != '\n';
    g_autofree char *line =
        g_strdup_printf("%s%s%s" MARKER "%u%s\n", ends_line ? "\n" : "", mark->line,
                        *mark->line ? " " : "", document.made, ends_line ? "+" : "");
    g_string_insert(text, (gssize)at, line);
    return write_document(path, &document, mark->is_script ? 0777 : 0666, error);
}

bool marked_line_remove(const char *path, const char *boilerplate, GError **error) {
    g_auto(Document) document = {0};
    if (!read_document(path, &document, error) || !document.has_mark)
        return !*error;
    if (!document.made || (boilerplate && strcmp(document.text->str, boilerplate) != 0))
        return write_document(path, &document, 0666, error);
    if (unlink(path) < 0)
        return FAIL_ERRNO(error, "cannot remove %s", path);
    g_autofree char *folder = g_path_get_dirname(path);
    for (guint left = document.made - 1; left > 0 && rmdir(folder) == 0; left--)
        string_replace(&folder, g_path_get_dirname(folder));
    return true;
}

bool marked_line_is_in(const char *path) {
    g_auto(Document) document = {0};
    return read_document(path, &document, NULL) && document.has_mark;
}

#include "util/path_cursor.h"

PathCursor path_cursor_start(const char *folder, const char *path) {
    char *text = g_strdup(path);
    return (PathCursor){.path = g_strdup(folder), .tail = text, .text = text};
}

void path_cursor_clear(PathCursor *cursor) {
    g_free(cursor->path);
    g_free(cursor->previous);
    g_free(cursor->text);
}

void path_cursor_step(PathCursor *cursor) {
    const char *start = cursor->tail + strspn(cursor->tail, "/");
    g_autofree char *name = g_strndup(start, strcspn(start, "/"));
    cursor->tail = start + strlen(name);
    cursor->is_last = cursor->tail[strspn(cursor->tail, "/")] == '\0';
    cursor->went_up = strcmp(name, "..") == 0;
    string_replace(&cursor->previous, cursor->path);
    cursor->path = g_canonicalize_filename(name, cursor->previous);
}

bool path_cursor_follow(PathCursor *cursor, const char *target) {
    string_replace(&cursor->path, g_strdup(target[0] == '/' ? "/" : cursor->previous));
    string_replace(&cursor->text, g_strconcat(target, cursor->tail, NULL));
    cursor->tail = cursor->text;
    return ++cursor->symlinks <= PATH_MAX_SYMLINKS;
}

char *path_into_folder(const char *path, const char *folder, GHashTable *links) {
    g_auto(PathCursor) cursor = path_cursor_start("/", path);
    for (;;) {
        path_cursor_step(&cursor);
        if (path_below(cursor.path, folder))
            return path_cursor_whole(&cursor);
        const char *known = links ? g_hash_table_lookup(links, cursor.path) : NULL;
        g_autofree char *target = known ? g_strdup(known) : g_file_read_link(cursor.path, NULL);
        if (target ? !path_cursor_follow(&cursor, target) : cursor.is_last)
            return NULL;
    }
}

char *path_cursor_whole(const PathCursor *cursor) {
    return g_canonicalize_filename(cursor->tail + strspn(cursor->tail, "/"), cursor->path);
}

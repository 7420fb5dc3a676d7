/* Notices an edit that switches code off: a `return` or `exit` with more statements after it in the
 * same block. No fix looks like that. */
#include "faults/judge/trial.h"

#include "lang/lexer.h"
#include "util/text.h"

static int count_in(History *history, const char *path, const TreeFile *file) {
    g_autoptr(GBytes) bytes = history_blob(history, file->blob, NULL);
    g_autofree char *text =
        bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    return text ? lexer_count_early_exits(language_of_file(path), text) : 0;
}

bool early_exit_was_added(History *history, const char *path, const TreeFile *before,
                          const TreeFile *now) {
    return before && now && count_in(history, path, now) > count_in(history, path, before);
}

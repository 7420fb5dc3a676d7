/* Remembers why commits were skipped. There is a file for each project, pair of commands and shard,
 * with one MineResult on each line. What was mined is known from the store. */
#include "share/mine/mine_parts.h"

#include "util/sha256.h"

struct Journal {
    char *path;
    GHashTable *results; /* by commit */
};

Journal *journal_open(const AfidHome *home, const char *root, const MineOptions *options,
                      GError **error) {
    if (mkdirat(home->fd, HOME_MINING, 0700) != 0 && errno != EEXIST)
        return FAIL_ERRNO_WITH(NULL, error, "cannot write in %s", home->path);
    char *key = g_strdup_printf("%s\n%s\n%s\n%u/%u", root, options->build ? options->build : "",
                                options->test, options->shard % options->shards, options->shards);
    g_autoptr(GBytes) bytes = g_bytes_new_take(key, strlen(key));
    g_autofree char *name = bytes_sha256(bytes);
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){g_build_filename(home->path, HOME_MINING, name, NULL),
                         table_new((GDestroyNotify)mine_result_free)};
    g_autofree char *text = text_load(journal->path, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    /* A line that was cut off only has its commit tried again. */
    for (char **line = lines; *line; line++) {
        MineResult *result = record_from_text(&mine_result_schema, *line, NULL);
        if (result)
            g_hash_table_replace(journal->results, g_strdup(result->commit), result);
    }
    return journal;
}

void journal_free(Journal *journal) {
    g_free(journal->path);
    g_hash_table_unref(journal->results);
    g_free(journal);
}

void journal_look_up(const Journal *journal, MineResult *result) {
    const MineResult *known = g_hash_table_lookup(journal->results, result->commit);
    if (!known)
        return;
    result->outcome = known->outcome;
    result->detail = g_strdup(known->detail);
}

static void add_line(GString *text, const MineResult *result) {
    g_autofree char *line = record_to_text(&mine_result_schema, result);
    g_string_append_printf(text, "\n%s", line);
}

bool journal_add(Journal *journal, const MineResult *result, GError **error) {
    if (result->outcome <= MINE_KNOWN)
        return true;
    MineResult *copy = record_copy(&mine_result_schema, result);
    string_replace(&copy->subject, NULL);
    g_hash_table_replace(journal->results, g_strdup(result->commit), copy);
    g_autoptr(GString) text = g_string_new(NULL);
    add_line(text, copy);
    g_auto(Fd) fd = open(journal->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 && file_write_all(fd, text->str, text->len)) ||
           FAIL_ERRNO(error, "cannot write %s", journal->path);
}

bool journal_finish(Journal *journal, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH_ENTRY (commit, const MineResult, result, journal->results)
        if (result->outcome < MINE_STILL_FAILS)
            add_line(text, result);
    return file_save_text(journal->path, text->str, 0600, error);
}

/* Counts the transactions that have changed the store, in order to notice when some are lost.
 * SQLite itself does not: a write-ahead log that was cut short just looks like a shorter one.
 *
 * The count is in the table `changes`, and again in the file HOME_STORE_CHANGES. That file is
 * written after each commit and never synced, so it may lag. It is ahead only if commits are lost.
 */
#include "store/sql.h"

#include "monitor/home/home.h"
#include "store/store_repair.h"

enum {
    DIGITS = 20
};

int64_t store_changes(Store *store, GError **error) {
    return sql_number(store, error, "SELECT count FROM changes", "");
}

bool changes_set(Store *store, int64_t count, GError **error) {
    return sql_run(store, error, "UPDATE changes SET count = ?", "i", count);
}

int64_t changes_read_file(const char *home_path) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE_CHANGES, NULL);
    char text[DIGITS + 2];
    gint64 count = -1;
    bool is_whole = home_read_file(AT_FDCWD, path, text, sizeof text) == DIGITS &&
                    strlen(text) == DIGITS &&
                    g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &count, NULL);
    return is_whole ? count : -1;
}

bool store_changes_file_is_damaged(const char *home_path) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE_CHANGES, NULL);
    return access(path, F_OK) == 0 && changes_read_file(home_path) < 0;
}

static char *text_of_count(Store *store) {
    g_autoptr(GError) error = NULL;
    int64_t count = store_changes(store, &error);
    return error ? NULL : g_strdup_printf("%0*" PRId64, DIGITS, count);
}

/* The store works without this file, so failures are ignored. */
void changes_open_file(Store *store, const char *home_path) {
    g_autofree char *path = g_build_filename(home_path, HOME_STORE_CHANGES, NULL);
    g_autofree char *text = text_of_count(store);
    if (text && changes_read_file(home_path) < 0)
        file_save_text(path, text, 0600, NULL);
    store->changes_file = open(path, O_WRONLY | O_CLOEXEC);
}

void changes_write_file(Store *store) {
    g_autofree char *text = store->changes_file < 0 ? NULL : text_of_count(store);
    if (text && lseek(store->changes_file, 0, SEEK_SET) == 0)
        file_write_all(store->changes_file, text, DIGITS);
}

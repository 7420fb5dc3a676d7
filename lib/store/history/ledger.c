/* The file: a hash of the rest, the revision, and then a mark and a path for each line. Numbers are
 * the machine's uint64_t, and texts end with NUL. */
#include "store/history/ledger.h"

#include "base/hash.h"
#include "monitor/home/home.h"
#include "util/files.h"

#include <fcntl.h>
#include <inttypes.h>

enum {
    FORMAT = 1, /* seeds the hash */
    HEAD_SIZE = sizeof(uint64_t) + HISTORY_ID_SIZE,
};

struct Ledger {
    int home;
    char *name;
    GBytes *stored;       /* holds the paths that were read */
    GStringChunk *others; /* and this the rest */
    GArray *lines;
    GHashTable *numbers; /* by path: 1 + the index of its line */
};

static void add_line(Ledger *ledger, LedgerLine line) {
    g_array_append_val(ledger->lines, line);
    g_hash_table_insert(ledger->numbers, (char *)line.path, GUINT_TO_POINTER(ledger->lines->len));
}

static uint64_t number_at(const char *bytes) {
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* Part of the stored format: with another hash, `afid fsck` would call older files damaged. */
static uint64_t hash_of(const char *bytes, size_t size) {
    return hash_bytes(FORMAT, bytes + sizeof(uint64_t), size - sizeof(uint64_t));
}

static bool is_whole(GBytes *stored) {
    gsize size = 0;
    const char *bytes = stored ? g_bytes_get_data(stored, &size) : NULL;
    return size >= HEAD_SIZE && !bytes[size - 1] && number_at(bytes) == hash_of(bytes, size);
}

bool ledger_is_damaged(int dir, const char *path) {
    g_autoptr(GBytes) stored = file_read_steady(dir, path, &(Stamp){0});
    return stored && !is_whole(stored);
}

static bool load(Ledger *ledger, const char *revision) {
    g_auto(Fd) fd = openat(ledger->home, ledger->name, O_RDONLY | O_CLOEXEC);
    ledger->stored = file_map(fd);
    gsize size = 0;
    const char *bytes = is_whole(ledger->stored) ? g_bytes_get_data(ledger->stored, &size) : NULL;
    if (!bytes || strcmp(bytes + sizeof(uint64_t), revision) != 0)
        return false;
    for (size_t at = HEAD_SIZE; at + sizeof(uint64_t) < size;) {
        const char *path = bytes + at + sizeof(uint64_t);
        add_line(ledger, (LedgerLine){path, number_at(bytes + at), true});
        at += sizeof(uint64_t) + strlen(path) + 1;
    }
    return true;
}

Ledger *ledger_open(int home, int64_t project, History *history, const char *revision,
                    GError **error) {
    Ledger *ledger = g_new0(Ledger, 1);
    *ledger =
        (Ledger){.home = home,
                 .name = g_strdup_printf(HOME_HISTORIES "/%" PRId64 LEDGER_EXTENSION, project),
                 .others = g_string_chunk_new(1 << 16),
                 .lines = g_array_new(FALSE, FALSE, sizeof(LedgerLine)),
                 .numbers = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!revision || load(ledger, revision))
        return ledger;
    g_autoptr(Tree) tree = history_tree(history, revision, error);
    if (!tree) {
        ledger_free(ledger);
        return NULL;
    }
    g_autoptr(GPtrArray) paths = table_sorted_keys(tree);
    FOR_EACH (const char, path, paths)
        add_line(ledger, (LedgerLine){g_string_chunk_insert(ledger->others, path), 0, true});
    return ledger;
}

void ledger_free(Ledger *ledger) {
    g_hash_table_unref(ledger->numbers);
    g_array_unref(ledger->lines);
    g_string_chunk_free(ledger->others);
    g_bytes_unref(ledger->stored);
    g_free(ledger->name);
    g_free(ledger);
}

/* A device may have another number after a reboot. */
uint64_t ledger_mark(const Stamp *stamp) {
    uint64_t times = hash_mix((uint64_t)stamp->mtime, (uint64_t)stamp->ctime);
    return hash_mix(hash_mix(stamp->inode, (uint64_t)stamp->size), hash_mix(times, stamp->mode)) |
           1;
}

bool ledger_has(const Ledger *ledger, const char *path) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(ledger->numbers, path));
    return number > 0 && g_array_index(ledger->lines, LedgerLine, number - 1).is_in;
}

void ledger_add(Ledger *ledger, const char *path) {
    if (!g_hash_table_contains(ledger->numbers, path))
        add_line(ledger, (LedgerLine){.path = g_string_chunk_insert(ledger->others, path)});
}

GArray *ledger_lines(Ledger *ledger) {
    return ledger->lines;
}

void ledger_save(const Ledger *ledger, const char *revision) {
    g_autoptr(GString) bytes = g_string_new_len((char[sizeof(uint64_t)]){0}, sizeof(uint64_t));
    g_string_append_len(bytes, revision, HISTORY_ID_SIZE);
    for (guint i = 0; i < ledger->lines->len; i++) {
        const LedgerLine *line = &g_array_index(ledger->lines, LedgerLine, i);
        if (!line->is_in)
            continue;
        g_string_append_len(bytes, (const char *)&line->mark, sizeof line->mark);
        g_string_append_len(bytes, line->path, (gssize)strlen(line->path) + 1);
    }
    memcpy(bytes->str, &(uint64_t){hash_of(bytes->str, bytes->len)}, sizeof(uint64_t));
    home_write_file(ledger->home, ledger->name, bytes->str, bytes->len);
}

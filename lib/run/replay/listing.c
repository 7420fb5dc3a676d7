/* Answers a program that lists a folder.
 *
 * A file system lists a folder in an order of its own, which a copy does not share. So the entries
 * are handed out from here in their recorded order, each with its rank as its offset. The offset of
 * the program's descriptor serves as the cursor, which keeps rewinddir and seekdir working. */
#include "run/replay/path_calls.h"

#include "base/proc.h"
#include "lang/lang.h"
#include "project/workspace.h"
#include "run/replay/scratch_parts.h"
#include "run/replay/thread_states.h"

#include <dirent.h>

static bool holds_script(const Scratch *scratch, const char *folder) {
    g_autoptr(GPtrArray) names = live_names(scratch, folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (scripts_include(scratch, path))
            return true;
    }
    return false;
}

/* A folder that modules are imported from must also show the scripts that were written since the
 * failing run. */
static void reveal_scripts(Scratch *scratch, const char *folder) {
    bool is_searched = false;
    FOR_EACH (const Code, own, scratch->request->test_case->code)
        is_searched |= (own->kind == CODE_SCRIPT || scripts_include(scratch, own->path)) &&
                       path_below(own->path, folder);
    if (!is_searched || !scratch->request->is_later)
        return;
    FOR_EACH_ENTRY (path, const Code, code, scratch->request->code)
        if (scripts_include(scratch, path) && path_below(path, folder) &&
            !g_hash_table_contains(scratch->inputs, path)) {
            g_free(walk_path(scratch, &(Walk){.path = path, .need = NEED_ENTRY}).real);
        }
    g_autoptr(GPtrArray) names = live_names(scratch, folder);
    FOR_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_hash_table_contains(scratch->inputs, path) ||
            g_hash_table_contains(scratch->requested, path) ||
            scratch_is_off_limits(scratch, path) || language_is_runtime_file(path))
            continue;
        g_autoptr(GError) error = NULL;
        if (scripts_include(scratch, path))
            scratch_provide(scratch, path, NEED_ENTRY);
        else if (scratch->request->keeps_additions && holds_script(scratch, path))
            live_add_entry(scratch, path, &error);
        error_pass_storage(&scratch->error, error);
    }
}

/* Puts the entries of a folder into the scratch root. Returns the order to list them in, or NULL if
 * any will do. */
static const GPtrArray *provide_listing(Scratch *scratch, const char *path) {
    const Input *known = g_hash_table_lookup(scratch->inputs, path);
    if (known && known->listed)
        reveal_scripts(scratch, path);
    if (!known || known->type != INPUT_FOLDER || known->listed || scratch->request->stage ||
        (workspace_is_wide(path) && !path_below(path, scratch->request->root)))
        return known && known->listed ? known->entries : NULL;
    g_autoptr(GPtrArray) names = live_names(scratch, path);
    FOR_EACH (const char, name, names) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        scratch_provide(scratch, child, NEED_ENTRY);
    }
    Input *folder =
        scratch_add_input(scratch, path, INPUT_FOLDER,
                          &(Stamp){.mode = (uint32_t)known->mode | S_IXUSR, .mtime = known->mtime});
    folder->listed = true;
    g_ptr_array_extend_and_steal(folder->entries, g_steal_pointer(&names));
    return folder->entries;
}

typedef struct {
    int64_t rank;
    struct dirent64 entry;
} Ranked;

static int by_rank(gconstpointer a, gconstpointer b) {
    int64_t difference = ((const Ranked *)a)->rank - ((const Ranked *)b)->rank;
    return (difference > 0) - (difference < 0);
}

static GArray *read_ranked(int folder_fd, const GPtrArray *order) {
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (char, name, order)
        g_hash_table_insert(ranks, name, GUINT_TO_POINTER(name_index + 1));
    DIR *folder = fdopendir(openat(folder_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder)
        return NULL;
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (const struct dirent64 *entry; (entry = readdir64(folder));) {
        Ranked ranked = {.rank = GPOINTER_TO_UINT(g_hash_table_lookup(ranks, entry->d_name))};
        if (ranked.rank == 0) /* a new file: its rank must not change as others come and go */
            ranked.rank = order->len + 1 + (g_str_hash(entry->d_name) >> 2);
        memcpy(&ranked.entry, entry, MIN(entry->d_reclen, sizeof *entry));
        ranked.entry.d_off = ranked.rank;
        g_array_append_val(entries, ranked);
    }
    closedir(folder);
    g_array_sort(entries, by_rank);
    return entries;
}

/* The call's result, or -1 if the kernel has to answer. */
static long list_in_order(const Request *request, int folder, const GPtrArray *order) {
    size_t size = (uint32_t)request_argument(request, 2);
    off_t cursor = folder < 0 ? -1 : lseek(folder, 0, SEEK_CUR);
    g_autoptr(GArray) entries = cursor < 0 ? NULL : read_ranked(folder, order);
    if (!entries)
        return -1;
    g_autoptr(GByteArray) answer = g_byte_array_new();
    off_t last = cursor;
    for (guint i = 0; i < entries->len; i++) {
        const Ranked *ranked = &g_array_index(entries, Ranked, i);
        if (ranked->rank <= cursor)
            continue;
        if (answer->len + ranked->entry.d_reclen > size)
            break;
        g_byte_array_append(answer, (const guint8 *)&ranked->entry, ranked->entry.d_reclen);
        last = ranked->rank;
    }
    if (!request_write(request, request_argument(request, 1), answer->data, answer->len))
        return -1;
    lseek(folder, last, SEEK_SET);
    return answer->len;
}

void listing_answer(Scratch *scratch, const Request *request, int folder) {
    char real[PATH_MAX];
    int number = request_descriptor(request);
    g_autofree char *path =
        request_descriptor_path(request, number, real) ? walk_seen_path(scratch, real) : NULL;
    const GPtrArray *order = path ? provide_listing(scratch, path) : NULL;
    g_auto(Fd) borrowed = order && folder < 0
                              ? proc_borrow_descriptor(process_of_thread(request->thread), number)
                              : -1;
    long result = order ? list_in_order(request, MAX(folder, borrowed), order) : -1;
    if (result < 0)
        request_continue(request);
    else
        request_answer(request, result);
}

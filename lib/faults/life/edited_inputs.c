#include "faults/life/edited_inputs.h"

#include "monitor/home/passes.h"
#include "project/vcs.h"
#include "util/sha256.h"

static void keep_latest(const Pass *pass, void *passes) {
    if (pass->command && pass->time > latest_passes_time(passes, (int64_t)pass->command))
        g_hash_table_replace(passes, g_memdup2(&pass->command, sizeof pass->command),
                             g_memdup2(&pass->time, sizeof pass->time));
}

GHashTable *latest_passes_read(int home) {
    GHashTable *passes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    passes_each_of_all(home, keep_latest, passes);
    return passes;
}

int64_t latest_passes_time(GHashTable *passes, int64_t command) {
    const int64_t *time = g_hash_table_lookup(passes, &command);
    return time ? *time : 0;
}

bool edited_before_pass(const PassingRun *pass, const char *path, const char *content) {
    Stamp stamp = stamp_of_path(AT_FDCWD, path, 0);
    if (!content || !path_below(path, pass->root) || !S_ISREG(stamp.mode) ||
        stamp.ctime > pass->time)
        return false;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, path, &stamp);
    g_autofree char *hash = bytes ? bytes_sha256(bytes) : NULL;
    if (!hash || strcmp(hash, content) == 0)
        return false;
    g_autoptr(GHashTable) tracked = vcs_tracked_files(pass->root);
    return g_hash_table_contains(tracked, path_below(path, pass->root));
}

GPtrArray *edited_inputs(const PassingRun *pass, const Case *test_case) {
    GPtrArray *edited = g_ptr_array_new();
    FOR_EACH (Input, input, test_case->inputs)
        if (input->use == USE_READ && edited_before_pass(pass, input->path, input->content))
            g_ptr_array_add(edited, input);
    return edited;
}

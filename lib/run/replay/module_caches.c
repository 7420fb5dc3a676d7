/* Lets a replay use the compiled modules that the interpreter has cached in the developer's tree.
 * Without them, each replay of a large suite would take several times as long as the suite does.
 *
 * A cache is used only if it was made from exactly the script that the replay is to run. */
#include "run/replay/scratch_parts.h"

#include "lang/lang.h"

static bool has_bytes_of(const Scratch *scratch, const Code *code, Stamp *live, GError **error) {
    g_autoptr(GBytes) ours = replay_read_content(scratch->request, code->content, error);
    g_autoptr(GBytes) theirs = file_read_steady(AT_FDCWD, code->path, live);
    return ours && theirs && g_bytes_equal(ours, theirs);
}

/* A replay's clock starts where the case's did, and moves the times of its files along. */
static int64_t seen_code_time(const Scratch *scratch) {
    const Ambient *ambient = scratch->request->test_case->ambient;
    return ambient && ambient_started(ambient) ? ambient_started(ambient) : scratch->code_time;
}

static void provide_cache(Scratch *scratch, const Language *language, const char *path,
                          GError **error) {
    g_autofree char *source = language->module_cache->source_of(path);
    Code *code = source ? g_hash_table_lookup(scratch->request->code, source) : NULL;
    Stamp live = {0};
    Stamp stamp = {0};
    if (!code || !code->content || !has_bytes_of(scratch, code, &live, error))
        return;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, path, &stamp);
    /* An interpreter takes a cache for valid after a quick edit that leaves the size as it was. */
    if (!bytes || stamp.mtime <= live.ctime)
        return;
    g_autoptr(GByteArray) cache = g_bytes_unref_to_array(g_steal_pointer(&bytes));
    if (!language->module_cache->redate(cache, source, &live, seen_code_time(scratch)))
        return;
    g_auto(Fd) fd = file_in_memory(cache->data, cache->len);
    /* The interpreter will now run the script without reading it. */
    if (fd >= 0 &&
        scratch_put_file(scratch, &(Input){.path = (char *)path, .mode = 0644}, fd, error))
        scratch_note_use(scratch, code);
}

static void provide_content_cache(Scratch *scratch, const char *path, GError **error) {
    Stamp stamp = {0};
    g_auto(Fd) fd = live_open(scratch, path, &stamp);
    if (fd >= 0 && stamp.size <= scratch->request->settings->max_size)
        scratch_put_file(scratch, &(Input){.path = (char *)path, .mode = 0644}, fd, error);
}

void module_caches_provide(Scratch *scratch, const char *path, Need need) {
    if (scratch->request->is_sealed || need == NEED_NOTHING)
        return;
    g_autoptr(GError) cause = NULL;
    if (framework_is_content_cache(path) && set_add(scratch->requested, path))
        provide_content_cache(scratch, path, &cause);
    FOR_EACH_LANGUAGE (language) {
        const ModuleCache *caches = language->module_cache;
        /* An observed run is to show which scripts it needs. */
        if (!caches || scratch->request->observes || !path_below(path, scratch->request->root) ||
            !set_add(scratch->requested, path))
            continue;
        if (strcmp(path_name(path), caches->folder) != 0)
            provide_cache(scratch, language, path, &cause);
        else if (S_ISDIR(live_stamp(scratch, path, 0).mode))
            scratch_offer_folder(scratch, path);
    }
    error_pass_storage(&scratch->error, cause);
}

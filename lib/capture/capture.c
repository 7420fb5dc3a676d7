#include "capture/capture.h"

#include "capture/recording.h"

Entry *capture_entry(const Trace *trace, const Settings *settings, SpoolWriter *writer,
                     int stdin_fd) {
    g_autofree char *named_home = g_strndup(trace->header->home, sizeof trace->header->home);
    g_autofree char *home = path_resolve(named_home);
    g_autoptr(GPtrArray) toolchains = capture_find_toolchains(trace);
    g_autoptr(GHashTable) saved =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) renames = g_ptr_array_new();
    g_autoptr(Mask) mask = mask_new();
    g_autoptr(GHashTable) secret_files = table_new(NULL);
    g_autoptr(GHashTable) loads = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) building = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) probes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) runners = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) remade_folders = strings_new();
    Capture capture = {.trace = trace,
                       .settings = settings,
                       .home = home,
                       .writer = writer,
                       .stdin_fd = stdin_fd,
                       .toolchains = toolchains,
                       .saved = saved,
                       .renames = renames,
                       .mask = mask,
                       .secret_files = secret_files,
                       .loads = loads,
                       .building = building,
                       .probes = probes,
                       .runners = runners,
                       .remade_folders = remade_folders};
    capture_index_content(&capture);
    capture_find_compiling_runners(&capture);
    capture_find_scripts(&capture);
    capture_find_secrets(&capture);
    capture_uncache_excluded(&capture);

    g_autoptr(Entry) entry = entry_new();
    strings_add_all(entry->argv, trace->command->arguments);
    mask_arguments(mask, entry->argv);
    entry->cwd = g_canonicalize_filename(trace->command->directory, "/");
    entry->started = trace->header->started;
    entry->ok = trace->header->status == 0;
    entry->build = capture_build(&capture);
    capture_select_cases(&capture, entry);
    if (entry->build && entry->build->calls->len > 0 && entry->cases->len == 0 && !entry->fallback)
        entry->system = capture_build_system();
    if (entry->system)
        mask_arguments(mask, entry->system->argv);
    g_debug("the command has ended; processes: %u, build calls: %u, cases: %u",
            trace->processes->len - 1, entry->build ? entry->build->calls->len : 0,
            entry->cases->len);
    return entry->build || entry->cases->len > 0 ? g_steal_pointer(&entry) : NULL;
}

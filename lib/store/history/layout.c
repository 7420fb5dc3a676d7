/* The parts of a repository that never change. A writer puts them back whenever it finds them
 * missing or damaged, so a half-made repository is no special case. */
#include "store/history/history_parts.h"

#include "util/sync.h"

#define BARE "\tbare = true\n"
#define CONFIG "[core]\n\trepositoryformatversion = 0\n" BARE

static const char *const folders[] = {"objects", HISTORY_PACKS, "refs"};

/* Looks for one line only. In a repository of version 0.1, libgit2 wrote the config, and its other
 * lines depend on the file system. */
static bool has_line(int folder, const char *name, const char *line) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(folder, name, &stamp);
    g_autofree char *text = bytes_as_string(bytes);
    return text && (int64_t)strlen(text) == stamp.size && strstr(text, line) &&
           g_str_has_suffix(text, "\n");
}

bool layout_is_sound(int folder) {
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (!S_ISDIR(stamp_of_path(folder, folders[i], 0).mode))
            return false;
    return has_line(folder, "HEAD", HISTORY_HEAD) && has_line(folder, "config", BARE);
}

bool layout_restore(const char *path) {
    g_auto(Fd) folder =
        g_mkdir_with_parents(path, 0700) < 0 ? -1 : open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || layout_is_sound(folder))
        return folder >= 0;
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (mkdirat(folder, folders[i], 0700) < 0 && errno != EEXIST)
            return false;
    gpointer parents[] = {"objects", "..", "../.."};
    return sync_paths(folder, &(GPtrArray){parents, G_N_ELEMENTS(parents)}) &&
           sync_replace(folder, "config", CONFIG, strlen(CONFIG)) &&
           sync_replace(folder, "HEAD", HISTORY_HEAD, strlen(HISTORY_HEAD));
}

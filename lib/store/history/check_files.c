/* Looks at each file of a repository by itself, whether or not a revision needs it. A damaged one
 * would keep git from packing the history. */
#include "store/history/pack_check.h"

typedef struct {
    int folder;
    bool repairs;
    GPtrArray *flaws;
} FileCheck;

static void discard(const FileCheck *check, const char *path) {
    g_ptr_array_add(check->flaws, g_strconcat(path, " is damaged", NULL));
    if (check->repairs)
        unlinkat(check->folder, path, 0);
}

/* zlib's own checksum covers all of the object. */
static void examine_loose_objects(const FileCheck *check) {
    FOR_EACH_IN_FOLDER (start, check->folder, "objects") {
        g_autofree char *folder = g_strconcat("objects/", start, NULL);
        g_autoptr(GPtrArray) names =
            strlen(start) == 2 ? folder_names(check->folder, folder) : strings_new();
        FOR_EACH (const char, name, names) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            LooseObject object = {0};
            if (loose_read(check->folder, path, LOOSE_WHOLE, &object) == EBADMSG)
                discard(check, path);
            g_free(object.data);
        }
    }
}

/* Discards the file unless it has at least one line, and each line matches the pattern. */
static void examine_lines(const FileCheck *check, const char *path, const char *pattern) {
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(check->folder, path, &stamp);
    g_autofree char *text = bytes_as_string(bytes);
    if (!text)
        return;
    bool is_sound = (int64_t)strlen(text) == stamp.size && g_str_has_suffix(text, "\n");
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; is_sound && *line; line++)
        is_sound = g_regex_match(regex, *line, 0, NULL);
    if (!is_sound)
        discard(check, path);
}

/* history_examine_references makes those again that are removed here. */
static void examine_references(const FileCheck *check) {
    static const char *const folders[] = {"refs/heads/", HISTORY_TREES};
    static const char id[] = "^[0-9a-f]{40}$";
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        FOR_EACH_IN_FOLDER (name, check->folder, folders[i]) {
            g_autofree char *path = g_strconcat(folders[i], name, NULL);
            if (!g_str_has_suffix(name, ".lock"))
                examine_lines(check, path, id);
        }
    }
    examine_lines(check, "packed-refs", "^# pack-refs |^[0-9a-f]{40} refs/\\S+$");
    examine_lines(check, "shallow", id);
}

bool history_examine_files(const char *home_path, int64_t project, HistoryAccess access,
                           GPtrArray *flaws, GError **error) {
    g_autofree char *path = history_path(home_path, project);
    g_auto(Fd) folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return true; /* then its revisions are found missing */
    FileCheck check = {folder, access == HISTORY_WRITE, flaws};
    if (!layout_is_sound(folder))
        g_ptr_array_add(flaws, g_strdup("HEAD, config or a folder is missing or damaged"));
    examine_loose_objects(&check);
    examine_references(&check);
    g_autoptr(GPtrArray) packs = packs_find_damaged(folder, PACK_WHOLE);
    FOR_EACH (const char, pack, packs)
        g_ptr_array_add(flaws, g_strconcat(pack, " is damaged", NULL));
    return !check.repairs || packs_repair(folder, path, error);
}

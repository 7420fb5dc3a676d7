/* What mining needs to know of the developer's commits and objects. */
#include "project/vcs_parts.h"

DEFINE_RECORD(VcsChange, vcs_change, FIELD(VcsChange, commit, NAME),
              FIELD(VcsChange, subject, NAME), FIELD(VcsChange, parents, NUMBER),
              FIELD(VcsChange, paths, TEXTS));

/* A commit's entry starts with a slash, which no path does. A line break follows it. */
static void add_entry(void *changes_data, const char *entry) {
    GPtrArray *changes = changes_data;
    if (*entry == '/') {
        g_auto(GStrv) parts = g_strsplit(entry + 1, "/", 3);
        VcsChange *change = vcs_change_new();
        change->commit = g_strdup(parts[0]);
        change->parents = (int64_t)((strlen(parts[1]) + 1) / (strlen(parts[0]) + 1));
        change->subject = g_strdup(parts[2]);
        g_ptr_array_add(changes, change);
    } else if (changes->len > 0) {
        GPtrArray *paths = ((VcsChange *)changes->pdata[changes->len - 1])->paths;
        g_ptr_array_add(paths, g_strdup(entry + (paths->len == 0 && *entry == '\n')));
    }
}

GPtrArray *vcs_changes(const char *root, const char *range, int most) {
    g_autofree char *limit = g_strdup_printf("--max-count=%d", most);
    g_autoptr(GBytes) output = vcs_ask(
        root,
        (const char *[]){"log", "-z", "--name-only", "--no-renames", "--relative", "--reverse",
                         "--topo-order", "--no-show-signature", "--format=/%H/%P/%s", limit,
                         "--end-of-options", range, "--", NULL},
        NULL);
    GPtrArray *changes =
        output ? g_ptr_array_new_with_free_func((GDestroyNotify)vcs_change_free) : NULL;
    vcs_each_entry(output, add_entry, changes);
    return changes;
}

char *vcs_object_format(const char *root) {
    char *format = vcs_ask_text(root, (const char *[]){"rev-parse", "--show-object-format", NULL});
    return format ? format : g_strdup("sha1");
}

static void add_own_object_folders(const char *checkout, GPtrArray *folders) {
    g_autofree char *own =
        vcs_ask_text(checkout, (const char *[]){"rev-parse", "--git-path", "objects", NULL});
    g_autofree char *counts = vcs_ask_text(
        checkout, (const char *[]){"-c", "core.quotePath=false", "count-objects", "-v", NULL});
    g_autofree char *absolute = own ? g_canonicalize_filename(own, checkout) : NULL;
    if (absolute)
        strings_add_once(folders, absolute);
    g_auto(GStrv) lines = g_strsplit(counts ? counts : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (str_after(*line, "alternate: /"))
            strings_add_once(folders, str_after(*line, "alternate: "));
}

void vcs_add_object_folders(const char *root, GPtrArray *folders) {
    g_autoptr(GHashTable) checkouts = table_new(NULL);
    set_add(checkouts, root);
    g_autofree char *branch = NULL;
    g_autofree char *head = NULL;
    vcs_read_head(root, &branch, &head);
    g_autoptr(GHashTable) files = vcs_commit_files(root, head);
    FOR_EACH_ENTRY (path, const VcsFile, file, files)
        set_add(checkouts, file->folder);
    FOR_EACH_ENTRY (checkout, void, value, checkouts)
        add_own_object_folders(checkout, folders);
}

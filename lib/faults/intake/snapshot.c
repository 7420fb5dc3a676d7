/* Commits a build's revision. The files that the build read were recorded as it read them. The
 * project's other files are taken from the working tree here.
 *
 * Each file gets a stat, which for 50,000 takes about as long as starting git. inotify would save
 * that, but is told nothing of writes through a hard link or from another machine. */
#include "faults/intake/project_writer.h"

#include "lang/lang.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "store/projects.h"

enum {
    SAMPLE_SIZE = 32 /* of the files by which a project is recognized after a move */
};

typedef struct {
    ProjectWriter *writer;
    const BuildRow *build;
    GHashTable *candidates;
    Tree *changes;
    char *real_root;
    bool is_gone;      /* the project has been moved or deleted since the build */
    char *folder_name; /* the folder of the last file, with its slash */
    Fd folder;         /* that folder, or -1 */
} Snapshot;

static void snapshot_clear(Snapshot *snapshot) {
    g_hash_table_unref(snapshot->changes);
    g_free(snapshot->real_root);
    g_free(snapshot->folder_name);
    fd_clear(&snapshot->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

/* A folder that has become a symlink is not opened, since git would not follow it either. */
static void enter_folder_of(Snapshot *snapshot, const char *path) {
    size_t length = (size_t)(path_name(path) - path);
    if (snapshot->folder_name && strncmp(snapshot->folder_name, path, length) == 0 &&
        !snapshot->folder_name[length])
        return;
    string_replace(&snapshot->folder_name, g_strndup(path, length));
    g_autofree char *named = g_canonicalize_filename(snapshot->folder_name, snapshot->real_root);
    g_autofree char *real = path_resolve(named);
    fd_clear(&snapshot->folder);
    if (strcmp(named, real) == 0)
        snapshot->folder = open(real, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Takes the file from the working tree. Returns false if it changed while it was read. */
static bool take_from_working_tree(Snapshot *snapshot, StatCacheEntry *entry, const char *absolute,
                                   const Stamp *stamp) {
    bool is_racy = stamp_is_racy(stamp);
    Stamp read = *stamp;
    g_autofree char *target = S_ISLNK(stamp->mode) ? g_file_read_link(absolute, NULL) : NULL;
    g_autoptr(GBytes) bytes =
        target ? g_bytes_new(target, strlen(target)) : file_read_steady(AT_FDCWD, absolute, &read);
    if (read.ctime != stamp->ctime ||
        !writer_add_file(snapshot->writer, snapshot->changes, entry->path, bytes, stamp->mode))
        return false;
    entry->mark = is_racy ? 0 : stat_cache_mark(stamp);
    return true;
}

static bool is_candidate(const Snapshot *snapshot, const StatCacheEntry *entry) {
    return g_hash_table_contains(snapshot->candidates, entry->path);
}

/* For a file that the build did not read: stores any change to it, and returns whether the revision
 * has it. */
static bool fill_in(Snapshot *snapshot, StatCacheEntry *entry) {
    const char *root = snapshot->writer->project->root;
    const Settings *settings = snapshot->writer->settings;
    if (snapshot->is_gone ||
        (settings->blocking_problem && !language_is_compiled_source(entry->path) &&
         !is_candidate(snapshot, entry)))
        return entry->in_revision;
    enter_folder_of(snapshot, entry->path);
    Stamp stamp = stamp_of_path(snapshot->folder, path_name(entry->path), AT_SYMLINK_NOFOLLOW);
    bool fits = (S_ISREG(stamp.mode) || S_ISLNK(stamp.mode)) && stamp.size <= settings->max_size;
    if (fits && entry->in_revision && entry->mark == stat_cache_mark(&stamp))
        return true;
    entry->mark = 0;
    g_autofree char *absolute = g_build_filename(root, entry->path, NULL);
    /* A source that went into the build through an older object stays, even if it is gone now. */
    if (!fits || settings_excludes(settings, absolute))
        return entry->in_revision && is_candidate(snapshot, entry);
    if (stamp.ctime <= snapshot->build->time &&
        take_from_working_tree(snapshot, entry, absolute, &stamp))
        return true;
    /* It has changed since the build began. So it stays as in the base, or is taken from the
     * developer's commit. */
    g_autoptr(GBytes) committed =
        entry->in_revision ? NULL : vcs_committed_file(root, snapshot->build->head, entry->path);
    return entry->in_revision ||
           writer_add_file(snapshot->writer, snapshot->changes, entry->path, committed, stamp.mode);
}

static void update_entry(Snapshot *snapshot, StatCacheEntry *entry) {
    if (g_hash_table_contains(snapshot->writer->exact, entry->path)) {
        tree_take(snapshot->changes, snapshot->writer->exact, entry->path);
        *entry = (StatCacheEntry){entry->path, 0, true};
        return;
    }
    bool stays = fill_in(snapshot, entry);
    if (entry->in_revision && !stays)
        tree_set(snapshot->changes, entry->path, "", HISTORY_REMOVED);
    entry->in_revision = stays;
}

static void add_path(void *stat_cache, const char *path) {
    stat_cache_add(stat_cache, path);
}

static void add_paths(StatCache *stat_cache, const ProjectWriter *writer, GHashTable *candidates) {
    if (!workspace_is_wide(writer->project->root))
        vcs_each_tracked_file(writer->project->root, add_path, stat_cache);
    FOR_EACH_ENTRY (path, void, value, candidates)
        stat_cache_add(stat_cache, path);
    FOR_EACH_ENTRY (path, void, file, writer->exact)
        stat_cache_add(stat_cache, path);
}

static void note_identity(const ProjectWriter *writer, const GArray *entries) {
    g_autoptr(GPtrArray) sample = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i += entries->len / SAMPLE_SIZE + 1)
        if (g_array_index(entries, StatCacheEntry, i).in_revision)
            g_ptr_array_add(sample, (char *)g_array_index(entries, StatCacheEntry, i).path);
    projects_note_identity(writer->project, sample);
    store_save_project(writer->store, writer->project, writer->error);
}

/* Brings the stat cache's entries up to date, and commits them. */
static char *commit_entries(ProjectWriter *writer, const BuildRow *build, GHashTable *candidates) {
    g_auto(Snapshot) snapshot = {.writer = writer,
                                 .build = build,
                                 .candidates = candidates,
                                 .changes = tree_new(),
                                 .real_root = path_resolve(writer->project->root),
                                 .is_gone = !g_file_test(writer->project->root, G_FILE_TEST_IS_DIR),
                                 .folder = -1};
    GArray *entries = stat_cache_entries(writer->stat_cache);
    for (guint i = 0; i < entries->len && !*writer->error; i++)
        update_entry(&snapshot, &g_array_index(entries, StatCacheEntry, i));
    g_autofree char *message = build_message(build);
    g_autofree char *base = writer_base(writer);
    if (*writer->error)
        return NULL;
    char *revision = history_commit(writer->history, base, snapshot.changes, message, build->time,
                                    writer->error);
    if (revision || !base || !writer_drop_base(writer))
        return revision;
    /* The base is damaged, so all files are read again. */
    for (guint i = 0; i < entries->len; i++)
        g_array_index(entries, StatCacheEntry, i).in_revision = false;
    return commit_entries(writer, build, candidates);
}

bool snapshot_commit(ProjectWriter *writer, BuildRow *build, GHashTable *candidates) {
    StatCache *stat_cache = writer_stat_cache(writer);
    if (!stat_cache)
        return false;
    add_paths(stat_cache, writer, candidates);
    build->project = writer->project->id;
    build->revision = commit_entries(writer, build, candidates);
    if (!build->revision)
        return false;
    stat_cache_save(stat_cache, build->revision);
    store_save_build(writer->store, build, writer->error);
    note_identity(writer, stat_cache_entries(stat_cache));
    g_debug("build %" G_GINT64_FORMAT " of %s has revision %.12s", build->id, writer->project->root,
            build->revision);
    if (history_needs_packing(writer->history))
        g_hash_table_add(writer->intake->loose_histories, GSIZE_TO_POINTER(build->project));
    return true;
}

/* What a build read is exact already, and the rest of its revision is filled in here.
 *
 * Each file gets a stat, which for 50,000 takes about as long as starting git. inotify would save
 * that, but is told nothing of writes through a hard link or from another machine. */
#include "intake.h"

#include "base/paths.h"
#include "project/vcs.h"
#include "project/workspace.h"
#include "store/projects.h"
#include "util/files.h"

#include <fcntl.h>

enum {
    SAMPLE_SIZE = 32
};

typedef struct {
    Intake *intake;
    const BuildRow *build;
    GHashTable *candidates;
    Tree *changes;
    char *real_root;
    bool is_gone;      /* the project has been moved or deleted since */
    char *folder_name; /* of the last file, up to its slash */
    Fd folder;
} Snapshot;

static void snapshot_clear(Snapshot *snapshot) {
    g_hash_table_unref(snapshot->changes);
    g_free(snapshot->real_root);
    g_free(snapshot->folder_name);
    fd_clear(&snapshot->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

/* A path that now leads through a symlink names no file of the tree. */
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

/* False if the file changed while it was read. */
static bool take_live(Snapshot *snapshot, LedgerLine *line, const char *absolute,
                      const Stamp *stamp) {
    bool is_racy = stamp_is_racy(stamp);
    Stamp read = *stamp;
    g_autofree char *target = S_ISLNK(stamp->mode) ? g_file_read_link(absolute, NULL) : NULL;
    g_autoptr(GBytes) bytes =
        target ? g_bytes_new(target, strlen(target)) : file_read_steady(AT_FDCWD, absolute, &read);
    if (read.ctime != stamp->ctime ||
        !intake_add_file(snapshot->intake, snapshot->changes, line->path, bytes, stamp->mode))
        return false;
    line->mark = is_racy ? 0 : ledger_mark(stamp);
    return true;
}

static bool is_candidate(const Snapshot *snapshot, const LedgerLine *line) {
    return g_hash_table_contains(snapshot->candidates, line->path);
}

/* Whether the revision gets the file. */
static bool fill_in(Snapshot *snapshot, LedgerLine *line) {
    const char *root = snapshot->intake->project->root;
    const Settings *settings = snapshot->intake->settings;
    if (snapshot->is_gone || (settings->blocking_problem && !workspace_is_source(line->path) &&
                              !is_candidate(snapshot, line)))
        return line->is_in;
    enter_folder_of(snapshot, line->path);
    Stamp stamp = stamp_of_path(snapshot->folder, path_name(line->path), AT_SYMLINK_NOFOLLOW);
    bool fits = (S_ISREG(stamp.mode) || S_ISLNK(stamp.mode)) && stamp.size <= settings->max_size;
    if (fits && line->is_in && line->mark == ledger_mark(&stamp))
        return true;
    line->mark = 0;
    g_autofree char *absolute = g_build_filename(root, line->path, NULL);
    /* What went into the build through an older object has to be there, even if it is gone now. */
    if (!fits || settings_excludes(settings, absolute))
        return line->is_in && is_candidate(snapshot, line);
    if (stamp.ctime <= snapshot->build->time && take_live(snapshot, line, absolute, &stamp))
        return true;
    /* It has changed since the build began, so it is taken as it was last known. */
    g_autoptr(GBytes) committed =
        line->is_in ? NULL : vcs_committed_file(root, snapshot->build->head, line->path);
    return line->is_in ||
           intake_add_file(snapshot->intake, snapshot->changes, line->path, committed, stamp.mode);
}

static void update_line(Snapshot *snapshot, LedgerLine *line) {
    if (g_hash_table_contains(snapshot->intake->exact, line->path)) {
        tree_take(snapshot->changes, snapshot->intake->exact, line->path);
        *line = (LedgerLine){line->path, 0, true};
        return;
    }
    bool stays = fill_in(snapshot, line);
    if (line->is_in && !stays)
        tree_set(snapshot->changes, line->path, "", HISTORY_REMOVED);
    line->is_in = stays;
}

static void add_path(void *ledger, const char *path) {
    ledger_add(ledger, path);
}

static void add_paths(Ledger *ledger, const Intake *intake, GHashTable *candidates) {
    if (!workspace_is_wide(intake->project->root))
        vcs_each_tracked_file(intake->project->root, add_path, ledger);
    FOR_EACH_ENTRY (path, void, value, candidates)
        ledger_add(ledger, path);
    FOR_EACH_ENTRY (path, void, file, intake->exact)
        ledger_add(ledger, path);
}

static void note_features(const Intake *intake, const GArray *lines) {
    g_autoptr(GPtrArray) sample = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i += lines->len / SAMPLE_SIZE + 1)
        if (g_array_index(lines, LedgerLine, i).is_in)
            g_ptr_array_add(sample, (char *)g_array_index(lines, LedgerLine, i).path);
    projects_note_features(intake->project, sample);
    store_save_project(intake->store, intake->project, store_pending(intake->store));
}

/* Brings the ledger's lines up to date, and commits them. */
static char *commit_lines(Intake *intake, const BuildRow *build, GHashTable *candidates) {
    g_auto(Snapshot) snapshot = {.intake = intake,
                                 .build = build,
                                 .candidates = candidates,
                                 .changes = tree_new(),
                                 .real_root = path_resolve(intake->project->root),
                                 .is_gone = !g_file_test(intake->project->root, G_FILE_TEST_IS_DIR),
                                 .folder = -1};
    GArray *lines = ledger_lines(intake->ledger);
    for (guint i = 0; i < lines->len && !*intake->error; i++)
        update_line(&snapshot, &g_array_index(lines, LedgerLine, i));
    g_autofree char *message = build_message(build);
    g_autofree char *base = intake_base(intake);
    if (*intake->error)
        return NULL;
    char *revision = history_commit(intake->history, base, snapshot.changes, message, build->time,
                                    intake->error);
    if (revision || !base || !intake_drop_base(intake))
        return revision;
    for (guint i = 0; i < lines->len; i++)
        g_array_index(lines, LedgerLine, i).is_in = false;
    return commit_lines(intake, build, candidates);
}

bool snapshot_commit(Intake *intake, BuildRow *build, GHashTable *candidates) {
    Ledger *ledger = intake_ledger(intake);
    if (!ledger)
        return false;
    add_paths(ledger, intake, candidates);
    build->project = intake->project->id;
    build->revision = commit_lines(intake, build, candidates);
    if (!build->revision)
        return false;
    ledger_save(ledger, build->revision);
    store_save_build(intake->store, build, store_pending(intake->store));
    note_features(intake, ledger_lines(ledger));
    packer_consider(intake->daemon, build->project, intake->history);
    return true;
}

#include "history.h"

#include "files.h"
#include "home.h"

#include <errno.h>
#include <fcntl.h>
#include <git2.h>
#include <git2/sys/mempack.h>
#include <inttypes.h>
#include <unistd.h>

#define BRANCH "refs/heads/main"
/* A reference per tree finds the commit that has it. */
#define TREE_REFERENCES "refs/trees/"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb, git_odb_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)

struct History {
    git_repository *repository;
};

static bool succeeds(int result, GError **error) {
    const git_error *cause = result < 0 ? git_error_last() : NULL;
    return result >= 0 ||
           FAIL(error, "the history cannot be used: %s", cause ? cause->message : "unknown cause");
}

static void start_library(void) {
    static gsize started;
    if (!g_once_init_enter(&started))
        return;
    git_libgit2_init();
    for (int level = GIT_CONFIG_LEVEL_SYSTEM; level <= GIT_CONFIG_LEVEL_GLOBAL; level++)
        git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    g_once_init_leave(&started, 1);
}

static int keep_writes_in_memory(git_repository *repository) {
    enum {
        ABOVE_ALL = 1000
    };
    g_autoptr(git_odb) objects = NULL;
    git_odb_backend *memory = NULL;
    int result = git_repository_odb(&objects, repository);
    result = result < 0 ? result : git_mempack_new(&memory);
    return result < 0 ? result : git_odb_add_backend(objects, memory, ABOVE_ALL);
}

History *history_open(const char *home_path, int64_t project, HistoryAccess access,
                      GError **error) {
    start_library();
    g_autofree char *path =
        g_strdup_printf("%s/" HOME_HISTORIES "/%" PRId64 ".git", home_path, project);
    g_autoptr(History) history = g_new0(History, 1);
    int result = git_repository_open_bare(&history->repository, path);
    if (access == HISTORY_WRITE) {
        git_repository_init_options options;
        git_repository_init_options_init(&options, GIT_REPOSITORY_INIT_OPTIONS_VERSION);
        options.flags = GIT_REPOSITORY_INIT_BARE | GIT_REPOSITORY_INIT_MKPATH;
        options.initial_head = BRANCH;
        if (result < 0)
            result = git_repository_init_ext(&history->repository, path, &options);
    } else if (result == 0) {
        result = keep_writes_in_memory(history->repository);
    }
    return succeeds(result, error) ? g_steal_pointer(&history) : NULL;
}

void history_close(History *history) {
    git_repository_free(history->repository);
    g_free(history);
}

char *history_add_blob(History *history, GBytes *bytes, GError **error) {
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    git_oid id;
    return succeeds(git_blob_create_from_buffer(&id, history->repository, size ? data : "", size),
                    error)
               ? g_strdup(git_oid_tostr_s(&id))
               : NULL;
}

bool history_has_blob(History *history, const char *blob) {
    git_oid id;
    g_autoptr(git_odb) objects = NULL;
    return strlen(blob) == HISTORY_ID_SIZE - 1 && git_oid_fromstr(&id, blob) == 0 &&
           git_repository_odb(&objects, history->repository) == 0 && git_odb_exists(objects, &id);
}

GBytes *history_blob(History *history, const char *blob, GError **error) {
    git_oid id;
    g_autoptr(git_blob) found = NULL;
    if (!succeeds(git_oid_fromstr(&id, blob), error) ||
        !succeeds(git_blob_lookup(&found, history->repository, &id), error))
        return NULL;
    return g_bytes_new(git_blob_rawcontent(found), git_blob_rawsize(found));
}

static bool write_tree(History *history, Tree *tree, git_oid *id, GError **error) {
    g_autoptr(git_index) index = NULL;
    if (!succeeds(git_index_new(&index), error))
        return false;
    g_autoptr(GPtrArray) paths = table_sorted_keys(tree);
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(tree, path);
        git_index_entry entry = {.mode = file->mode, .path = path};
        if (git_oid_fromstr(&entry.id, file->blob) == 0)
            git_index_add(index, &entry);
    }
    return succeeds(git_index_write_tree_to(id, index, history->repository), error);
}

static bool point(History *history, const char *name, const git_oid *id, GError **error) {
    /* There is one writer, so a lock can only be that of a daemon that was killed. */
    g_autofree char *lock =
        g_strconcat(git_repository_path(history->repository), name, ".lock", NULL);
    unlink(lock);
    g_autoptr(git_reference) reference = NULL;
    return succeeds(git_reference_create(&reference, history->repository, name, id, 1, NULL),
                    error);
}

char *history_commit(History *history, Tree *tree, const char *message, int64_t time,
                     GError **error) {
    git_repository *repository = history->repository;
    git_oid tree_id;
    if (!write_tree(history, tree, &tree_id, error))
        return NULL;
    g_autofree char *by_tree = g_strconcat(TREE_REFERENCES, git_oid_tostr_s(&tree_id), NULL);
    git_oid id;
    if (git_reference_name_to_id(&id, repository, by_tree) == 0)
        return g_strdup(git_oid_tostr_s(&id));

    g_autoptr(git_commit) parent = NULL;
    g_autoptr(git_tree) written = NULL;
    g_autoptr(git_signature) author = NULL;
    if (git_reference_name_to_id(&id, repository, BRANCH) == 0)
        git_commit_lookup(&parent, repository, &id);
    bool done =
        succeeds(git_tree_lookup(&written, repository, &tree_id), error) &&
        succeeds(git_signature_new(&author, "afid", "afid@localhost", time / NS_PER_S, 0), error) &&
        succeeds(git_commit_create_v(&id, repository, NULL, author, author, NULL, message, written,
                                     parent ? 1 : 0, parent),
                 error) &&
        point(history, BRANCH, &id, error) && point(history, by_tree, &id, error);
    return done ? g_strdup(git_oid_tostr_s(&id)) : NULL;
}

static git_tree *tree_of(History *history, const char *revision, GError **error) {
    git_oid id;
    g_autoptr(git_commit) commit = NULL;
    git_tree *tree = NULL;
    if (succeeds(git_oid_fromstr(&id, revision), error) &&
        succeeds(git_commit_lookup(&commit, history->repository, &id), error))
        succeeds(git_commit_tree(&tree, commit), error);
    return tree;
}

static int collect_file(const char *folder, const git_tree_entry *entry, void *tree) {
    g_autofree char *path = g_strconcat(folder, git_tree_entry_name(entry), NULL);
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        tree_set(tree, path, git_oid_tostr_s(git_tree_entry_id(entry)),
                 git_tree_entry_filemode(entry));
    return 0;
}

Tree *history_tree(History *history, const char *revision, GError **error) {
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(git_tree) stored = revision ? tree_of(history, revision, error) : NULL;
    if (revision &&
        (!stored || !succeeds(git_tree_walk(stored, GIT_TREEWALK_PRE, collect_file, tree), error)))
        return NULL;
    return g_steal_pointer(&tree);
}

static int append_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
                       const git_diff_line *line, void *patch) {
    (void)delta;
    (void)hunk;
    if (line->origin == GIT_DIFF_LINE_CONTEXT || line->origin == GIT_DIFF_LINE_ADDITION ||
        line->origin == GIT_DIFF_LINE_DELETION)
        g_string_append_c(patch, line->origin);
    g_string_append_len(patch, line->content, (gssize)line->content_len);
    return 0;
}

static GString *patch_between(History *history, git_tree *before, git_tree *after, GError **error) {
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_SHOW_BINARY;
    options.id_abbrev = HISTORY_ID_SIZE - 1; /* git applies a binary patch only with whole ids */
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(GString) patch = g_string_new(NULL);
    bool done = before && after &&
                succeeds(git_diff_tree_to_tree(&diff, history->repository, before, after, &options),
                         error) &&
                succeeds(git_diff_print(diff, GIT_DIFF_FORMAT_PATCH, append_line, patch), error);
    return done ? g_steal_pointer(&patch) : NULL;
}

GString *history_patch(History *history, const char *from, const char *to, GError **error) {
    g_autoptr(git_tree) before = tree_of(history, from, error);
    g_autoptr(git_tree) after = tree_of(history, to, error);
    return patch_between(history, before, after, error);
}

static git_tree *tree_written(History *history, Tree *tree, GError **error) {
    git_oid id;
    git_tree *written = NULL;
    if (write_tree(history, tree, &id, error))
        succeeds(git_tree_lookup(&written, history->repository, &id), error);
    return written;
}

GString *history_patch_trees(History *history, Tree *from, Tree *to, GError **error) {
    g_autoptr(git_tree) before = tree_written(history, from, error);
    g_autoptr(git_tree) after = tree_written(history, to, error);
    return patch_between(history, before, after, error);
}

static bool write_file(const char *path, unsigned mode, GBytes *bytes) {
    g_autofree char *parent = g_path_get_dirname(path);
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (g_mkdir_with_parents(parent, 0777) < 0)
        return false;
    if (mode == HISTORY_SYMLINK) {
        g_autofree char *target = g_strndup(size ? data : "", size);
        return symlink(target, path) == 0;
    }
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         mode == HISTORY_EXECUTABLE ? 0777 : 0666);
    return fd >= 0 && file_write_all(fd, data, size);
}

bool history_checkout(History *history, const char *revision, const char *folder, GError **error) {
    g_autoptr(Tree) tree = history_tree(history, revision, error);
    if (!tree)
        return false;
    FOR_EACH_ENTRY (path, const TreeFile, file, tree) {
        g_autoptr(GBytes) bytes = history_blob(history, file->blob, error);
        g_autofree char *target = g_build_filename(folder, path, NULL);
        if (!bytes || !write_file(target, file->mode, bytes))
            return FAIL_ERRNO(error, "cannot write %s", target);
    }
    return true;
}

/* Takes in a git bundle that nobody vouches for. */
#include "history_parts.h"

#include "files.h"
#include "home.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_indexer, git_indexer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

enum {
    CHUNK = 1 << 16,
    MAX_DEPTH = 100,
    MAX_ENTRIES = 200000,       /* in one revision */
    MAX_ALL_ENTRIES = 10000000, /* in all together */
};

bool history_make_empty(int home, int64_t project) {
    static const char head[] = "ref: " HISTORY_BRANCH "\n";
    g_autofree char *name = g_strdup_printf("/" HOME_HISTORIES "/%" PRId64 ".git/HEAD", project);
    g_auto(Fd) top = folder_open_parent(home, name);
    g_auto(Fd) fd = openat(top, "HEAD", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && file_write_all(fd, head, strlen(head)) && mkdirat(top, "refs", 0700) == 0 &&
           mkdirat(top, "objects", 0700) == 0 && mkdirat(top, "objects/pack", 0700) == 0;
}

/* A full disk is no fault of the bundle's. */
static bool is_sound(int result, GError **error) {
    const git_error *cause = result < 0 ? git_error_last() : NULL;
    if (cause && cause->klass == GIT_ERROR_OS)
        return history_succeeds(result, error);
    return result >= 0 || FAIL_DAMAGED(error, "its git objects are damaged: %s",
                                       cause ? cause->message : "unknown cause");
}

/* The indexer checks each object's hash and form, and that all which it names are there. */
static bool index_pack(History *history, FILE *file, GError **error) {
    g_autofree char *folder =
        g_strconcat(git_repository_path(history->repository), "objects/pack", NULL);
    git_indexer_options options;
    git_indexer_options_init(&options, GIT_INDEXER_OPTIONS_VERSION);
    options.verify = 1;
    g_autoptr(git_indexer) indexer = NULL;
    git_indexer_progress progress = {0};
    g_autofree char *chunk = g_malloc(CHUNK);
    int result = git_indexer_new(&indexer, folder, 0600, NULL, &options);
    for (size_t count; result == 0 && (count = fread(chunk, 1, CHUNK, file)) > 0;)
        result = git_indexer_append(indexer, chunk, count, &progress);
    return is_sound(result < 0 ? result : git_indexer_commit(indexer, &progress), error);
}

/* A tree can name another many times, so a few objects can be a huge checkout. */
typedef struct {
    git_repository *repository;
    git_odb *objects;
    int64_t bytes_left; /* of this revision */
    int entries_left;
    int all_entries_left;
    GError **error;
} Audit;

static bool audit_tree(Audit *audit, const git_oid *id, int depth);

static bool is_harmless(const char *name) {
    return *name && !strchr(name, '/') && strlen(name) <= NAME_MAX && strcmp(name, ".") != 0 &&
           strcmp(name, "..") != 0 && g_ascii_strcasecmp(name, ".git") != 0;
}

static bool audit_entry(Audit *audit, const git_tree_entry *entry, int depth) {
    if (--audit->entries_left < 0 || --audit->all_entries_left < 0 || depth > MAX_DEPTH ||
        audit->bytes_left < 0) {
        error_set(audit->error, AFID_ERROR_TOO_LARGE, 0,
                  "its sources unpack to too many bytes, files or levels of folders");
        return false;
    }
    if (git_tree_entry_type(entry) == GIT_OBJECT_TREE)
        return audit_tree(audit, git_tree_entry_id(entry), depth + 1);
    size_t size = 0;
    git_object_t type = GIT_OBJECT_INVALID;
    if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB ||
        git_odb_read_header(&size, &type, audit->objects, git_tree_entry_id(entry)) < 0 ||
        type != GIT_OBJECT_BLOB)
        return FAIL_DAMAGED(audit->error, "its source %s is no file", git_tree_entry_name(entry));
    audit->bytes_left -= (int64_t)size;
    return true;
}

static bool audit_tree(Audit *audit, const git_oid *id, int depth) {
    g_autoptr(git_tree) tree = NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    if (!is_sound(git_tree_lookup(&tree, audit->repository, id), audit->error))
        return false;
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        /* Of two with one name, one could be a symlink for the other to be written through. */
        if (!is_harmless(name) || !g_hash_table_add(names, (char *)name))
            return FAIL_DAMAGED(audit->error, "the path \"%.200s\" escapes from its sources", name);
        if (!audit_entry(audit, entry, depth))
            return false;
    }
    return true;
}

static bool audit_revisions(History *history, const char *const *revisions, int64_t most,
                            GError **error) {
    g_autoptr(git_odb) objects = NULL;
    for (size_t i = 0; revisions[i]; i++)
        if (!history_has_revision(history, revisions[i]))
            return FAIL_DAMAGED(error, "its git objects lack a revision that it names");
    g_autoptr(git_revwalk) walk = history_walk_from(history, revisions, error);
    if (!walk || !history_succeeds(git_repository_odb(&objects, history->repository), error))
        return false;
    Audit audit = {history->repository, objects, .all_entries_left = MAX_ALL_ENTRIES,
                   .error = error};
    git_oid id;
    for (int result; (result = git_revwalk_next(&id, walk)) != GIT_ITEROVER;) {
        g_autoptr(git_commit) commit = NULL;
        audit.bytes_left = most;
        audit.entries_left = MAX_ENTRIES;
        if (!is_sound(result < 0 ? result : git_commit_lookup(&commit, history->repository, &id),
                      error) ||
            !audit_tree(&audit, git_commit_tree_id(commit), 0))
            return false;
    }
    return true;
}

bool history_import(History *history, int fd, const char *const *branches,
                    const char *const *revisions, int64_t most, GError **error) {
    g_autofree char *header = history_bundle_header(branches, revisions);
    size_t length = strlen(header);
    g_autofree char *found = g_malloc0(length + 1);
    g_autoptr(FILE) file = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
    if (!file)
        return FAIL_ERRNO(error, "cannot read a git bundle");
    if (fread(found, 1, length, file) != length || strcmp(found, header) != 0)
        return FAIL_DAMAGED(error, "its git bundle does not have the branches of its manifest");
    return history_pack_is_small(file, most, error) && fseek(file, (long)length, SEEK_SET) == 0 &&
           index_pack(history, file, error) && audit_revisions(history, revisions, most, error);
}

/* Imports an untrusted git bundle, within limits on memory, time and the size of a checkout. */
#include "store/history/history_parts.h"

#include "base/hash.h"
#include "monitor/home/home.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

enum {
    CHUNK = 1 << 16,
    MAX_DEPTH = 100,
    MAX_ENTRIES = 200000, /* in one revision */
    MAX_SECONDS = 60,
    WINDOW = 4 << 20,
    MAX_KEPT = 16 << 20,
};

bool history_make_empty(int home, int64_t project) {
    static const char head[] = HISTORY_HEAD;
    g_autofree char *name = g_strdup_printf("/" HOME_HISTORIES "/%" PRId64 ".git/HEAD", project);
    g_auto(Fd) top = folder_open_parent(home, name);
    g_auto(Fd) fd = openat(top, "HEAD", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && file_write_all(fd, head, strlen(head)) && mkdirat(top, "refs", 0700) == 0 &&
           mkdirat(top, "objects", 0700) == 0 && mkdirat(top, HISTORY_PACKS, 0700) == 0;
}

/* Like history_succeeds, but blames the bundle unless the system has failed, as on a full disk. */
static bool is_sound(int result, GError **error) {
    const git_error *cause = result < 0 ? git_error_last() : NULL;
    if (cause && cause->klass == GIT_ERROR_OS)
        return history_succeeds(result, error);
    return result >= 0 || FAIL_DAMAGED(error, "its git objects are damaged: %s",
                                       cause ? cause->message : "unknown cause");
}

/* By default libgit2 maps a whole pack at once, and keeps 256 MB of what it has parsed. */
static void bound_memory(void) {
    static gsize is_bounded;
    if (!g_once_init_enter(&is_bounded))
        return;
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, (size_t)WINDOW);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, (size_t)MAX_KEPT);
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)MAX_KEPT);
    g_once_init_leave(&is_bounded, 1);
}

/* Of this thread. It goes through libc, unlike clock_now, so that a test can speed it up. */
static int64_t processor_time(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return timespec_to_ns(now);
}

/* Resolving a chain of deltas takes time quadratic in its length, which is not known beforehand. */
static bool has_time(int64_t deadline, GError **error) {
    bool is_early = processor_time() < deadline;
    if (!is_early)
        error_set(error, AFID_ERROR_TOO_LARGE, 0,
                  "its git objects take more than %d s of processor time to check", MAX_SECONDS);
    return is_early;
}

static int stop_when_late(const git_indexer_progress *progress G_GNUC_UNUSED, void *deadline) {
    return has_time(*(int64_t *)deadline, NULL) ? 0 : GIT_EUSER;
}

/* The indexer checks each object's hash and form, and that all which it names are there. */
static bool index_pack(History *history, FILE *file, int64_t deadline, GError **error) {
    g_autofree char *folder =
        g_strconcat(git_repository_path(history->repository), HISTORY_PACKS, NULL);
    git_indexer_options options;
    git_indexer_options_init(&options, GIT_INDEXER_OPTIONS_VERSION);
    options.verify = 1;
    options.progress_cb = stop_when_late;
    options.progress_cb_payload = &deadline;
    g_autoptr(git_indexer) indexer = NULL;
    git_indexer_progress progress = {0};
    g_autofree char *chunk = g_malloc(CHUNK);
    int result = git_indexer_new(&indexer, folder, 0600, NULL, &options);
    for (size_t count; result == 0 && (count = fread(chunk, 1, CHUNK, file)) > 0;)
        result = git_indexer_append(indexer, chunk, count, &progress);
    result = result < 0 ? result : git_indexer_commit(indexer, &progress);
    return has_time(deadline, error) && is_sound(result, error);
}

/* The size of one object when it is checked out. A tree can name another many times, so a few small
 * objects can make a huge checkout. */
typedef struct {
    git_oid id;
    git_object_t type;
    int64_t bytes;
    int64_t entries;
    int levels;
} CheckoutSize;

typedef struct {
    const History *history;
    GHashTable *sound; /* a set of CheckoutSize: the objects that have passed */
    int64_t most;
    int64_t deadline;
    size_t open_entries; /* of the trees from the root down to here, which are in memory */
    GError **error;
} ImportCheck;

static guint hash_object(const void *object) {
    return (guint)hash_bytes(0, &((const CheckoutSize *)object)->id, sizeof(git_oid));
}

static gboolean is_same_object(const void *one, const void *other) {
    const CheckoutSize *a = one;
    const CheckoutSize *b = other;
    return a->type == b->type && git_oid_equal(&a->id, &b->id);
}

static bool is_within_bounds(const ImportCheck *check, const CheckoutSize *object) {
    bool is_within = object->bytes <= check->most && object->entries <= MAX_ENTRIES &&
                     object->levels <= MAX_DEPTH;
    if (!is_within)
        error_set(check->error, AFID_ERROR_TOO_LARGE, 0,
                  "its sources unpack to too many bytes, files or levels of folders");
    return is_within;
}

static bool is_harmless(const char *name) {
    return *name && !strchr(name, '/') && strlen(name) <= NAME_MAX && strcmp(name, ".") != 0 &&
           strcmp(name, "..") != 0 && g_ascii_strcasecmp(name, ".git") != 0;
}

static bool check_names(const git_tree *tree, GError **error) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const char *name = git_tree_entry_name(entry);
        /* Of two with one name, one could be a symlink for the other to be written through. */
        if (!is_harmless(name) || !g_hash_table_add(names, (char *)name))
            return FAIL_DAMAGED(error, "the path \"%.200s\" escapes from its sources", name);
        if (git_tree_entry_type(entry) == GIT_OBJECT_COMMIT)
            return FAIL_DAMAGED(error, "its source %s is no file", name);
    }
    return true;
}

static const CheckoutSize *check_object(ImportCheck *check, const git_oid *id, git_object_t type,
                                        int depth);

static bool check_tree(ImportCheck *check, CheckoutSize *object, int depth) {
    g_autoptr(git_tree) tree = NULL;
    if (!is_sound(git_tree_lookup(&tree, check->history->repository, &object->id), check->error))
        return false;
    size_t count = git_tree_entrycount(tree);
    check->open_entries += count;
    if (!is_within_bounds(
            check, &(CheckoutSize){.entries = (int64_t)check->open_entries, .levels = depth}) ||
        !check_names(tree, check->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const CheckoutSize *part =
            check_object(check, git_tree_entry_id(entry), git_tree_entry_type(entry), depth + 1);
        if (!part)
            return false;
        object->bytes += part->bytes;
        object->entries += part->entries + 1;
        object->levels = MAX(object->levels, part->levels + 1);
    }
    check->open_entries -= count;
    return is_within_bounds(check, object);
}

static bool check_blob(const ImportCheck *check, CheckoutSize *object) {
    size_t size = 0;
    git_object_t type = GIT_OBJECT_INVALID;
    if (!is_sound(git_odb_read_header(&size, &type, check->history->objects, &object->id),
                  check->error))
        return false;
    object->bytes = (int64_t)size;
    return type == GIT_OBJECT_BLOB || FAIL_DAMAGED(check->error, "one of its sources is no file");
}

static const CheckoutSize *check_object(ImportCheck *check, const git_oid *id, git_object_t type,
                                        int depth) {
    CheckoutSize fresh = {*id, .type = type};
    CheckoutSize *object = g_hash_table_lookup(check->sound, &fresh);
    if (object)
        return object;
    if (!has_time(check->deadline, check->error) ||
        !(type == GIT_OBJECT_TREE ? check_tree(check, &fresh, depth) : check_blob(check, &fresh)))
        return NULL;
    object = g_memdup2(&fresh, sizeof fresh);
    g_hash_table_add(check->sound, object);
    return object;
}

static bool check_revisions(History *history, const char *const *revisions, int64_t most,
                            int64_t deadline, GError **error) {
    for (size_t i = 0; revisions[i]; i++)
        if (!history_has_revision(history, revisions[i], error))
            return FAIL_DAMAGED(error, "its git objects lack a revision that it names");
    g_autoptr(git_revwalk) walk = history_walk_from(history, revisions, error);
    if (!walk)
        return false;
    g_autoptr(GHashTable) sound = g_hash_table_new_full(hash_object, is_same_object, g_free, NULL);
    ImportCheck check = {history, sound, most, deadline, .error = error};
    git_oid id;
    for (int result; (result = git_revwalk_next(&id, walk)) != GIT_ITEROVER;) {
        g_autoptr(git_commit) commit = NULL;
        if (!is_sound(result < 0 ? result : git_commit_lookup(&commit, history->repository, &id),
                      error) ||
            !has_time(deadline, error) ||
            !check_object(&check, git_commit_tree_id(commit), GIT_OBJECT_TREE, 0))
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
    bound_memory();
    int64_t deadline = processor_time() + MAX_SECONDS * NS_PER_S;
    return history_pack_is_small(file, most, error) && fseek(file, (long)length, SEEK_SET) == 0 &&
           index_pack(history, file, deadline, error) &&
           check_revisions(history, revisions, most, deadline, error);
}

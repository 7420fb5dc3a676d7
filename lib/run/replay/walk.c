#include "run/replay/walk.h"

#include "run/replay/outcome.h"
#include "run/replay/thread_states.h"
#include "util/path_cursor.h"

typedef struct {
    Scratch *scratch;
    const Walk *walk;
    PathCursor cursor;    /* in paths as the program sees them */
    bool in_scratch;      /* the kernel, following the program's own path, would be in there */
    bool has_secret_name; /* a symlink on the way gives the file a secret or excluded name */
    Location end;
} Walker;

void location_clear(Location *location) {
    g_clear_pointer(&location->real, g_free);
}

char *walk_seen_path(const Scratch *scratch, const char *real) {
    const char *below = path_below(real, scratch->path);
    const char *helper = path_below(real, scratch->helpers);
    return below    ? g_strconcat("/", below, NULL)
           : helper ? g_build_filename(SANDBOX_HELPERS, helper, NULL)
                    : g_strdup(real);
}

bool walk_is_deleted(const char *real) {
    return g_str_has_suffix(real, " (deleted)") &&
           !stamp_of_path(AT_FDCWD, real, AT_SYMLINK_NOFOLLOW).mode;
}

/* Sets the real path and the zone of `path`. */
static void locate(Walker *walker, const char *path) {
    const Scratch *scratch = walker->scratch;
    const char *helper = path_below(path, SANDBOX_HELPERS);
    bool is_live = helper || scratch_is_environment(scratch, path);
    walker->end.zone = is_live ? ZONE_ENVIRONMENT : ZONE_SCRATCH;
    walker->end.is_direct &= !helper && !(is_live && walker->in_scratch);
    string_replace(&walker->end.real, helper ? g_build_filename(scratch->helpers, helper, NULL)
                                      : is_live
                                          ? g_strdup(path)
                                          : g_strconcat(scratch->path, path[1] ? path : "", NULL));
}

/* The walk has just read something at its location. The kernel would read the same only if both are
 * in the scratch root, or both outside it. */
static void rely_on_location(Walker *walker) {
    walker->end.is_direct &= (walker->end.zone == ZONE_SCRATCH) == walker->in_scratch;
}

/* Takes a path that the program or a symlink gives, which may be a real one in the scratch root,
 * and returns it as the program is to see it. */
static char *begin_path(Walker *walker, const char *path) {
    if (path[0] != '/')
        return g_strdup(path);
    walker->in_scratch = path_below(path, walker->scratch->path) != NULL;
    return walk_seen_path(walker->scratch, path);
}

/* Returns the target of the symlink at `path`, or NULL if it is none. Sets the walk's error if a
 * folder is needed there and is missing. */
static char *read_step(Walker *walker, const char *path, bool is_last) {
    int thread = walker->walk->thread;
    if (strcmp(path, "/proc/self") == 0)
        return g_strdup_printf("%d", process_of_thread(thread));
    if (strcmp(path, "/proc/thread-self") == 0)
        return g_strdup_printf("%d/task/%d", process_of_thread(thread), thread);
    struct stat st;
    bool exists = lstat(walker->end.real, &st) == 0;
    if (exists && S_ISLNK(st.st_mode))
        return g_file_read_link(walker->end.real, NULL);
    if (!is_last && !(exists && S_ISDIR(st.st_mode)))
        walker->end.error = exists ? ENOTDIR : errno;
    return NULL;
}

static bool is_nameless(const char *link, const char *target) {
    return path_below(link, "/proc") &&
           (strstr(link, "/fd/") || strstr(link, "/ns/") || target[0] == '/') &&
           (target[0] != '/' || walk_is_deleted(target));
}

/* Puts the component that the cursor is at into the scratch root. */
static void provide(const Walker *walker) {
    const char *path = walker->cursor.path;
    Need need = walker->cursor.is_last ? walker->walk->need : NEED_ENTRY;
    observation_note_path(walker->scratch, path, need);
    if (walker->cursor.is_last && walker->has_secret_name)
        set_add(walker->scratch->secrets, path);
    if (path[1])
        scratch_provide(walker->scratch, path, need);
    if (need == NEED_CONTENT)
        observation_note_opening(walker->scratch, path);
}

/* Returns whether the walk goes on. */
static bool follow(Walker *walker, const char *target) {
    PathCursor *cursor = &walker->cursor;
    rely_on_location(walker);
    if (is_nameless(cursor->path, target)) {
        walker->end.zone = ZONE_NAMELESS;
        walker->end.error = cursor->is_last ? 0 : ENOENT;
        return false;
    }
    g_autofree char *whole = path_cursor_whole(cursor);
    g_autofree char *seen = begin_path(walker, target);
    walker->has_secret_name |= settings_excludes(walker->scratch->request->settings, whole);
    walker->end.error = path_cursor_follow(cursor, seen) ? 0 : ELOOP;
    return !walker->end.error;
}

/* Returns whether the walk goes on. */
static bool step(Walker *walker) {
    PathCursor *cursor = &walker->cursor;
    path_cursor_step(cursor);
    if (cursor->went_up) {
        locate(walker, cursor->previous);
        rely_on_location(walker);
        walker->end.is_direct &= !(walker->in_scratch && !cursor->previous[1]);
    }
    provide(walker);
    locate(walker, cursor->path);
    bool is_last = cursor->is_last;
    if ((is_last && !walker->walk->follows && !*cursor->tail) ||
        (!walker->walk->thread && path_below(cursor->path, "/proc")))
        return false;
    g_autofree char *target =
        is_last && walker->walk->is_entry ? NULL : read_step(walker, cursor->path, is_last);
    if (target)
        return follow(walker, target);
    if (is_last && *cursor->tail)
        string_replace(&walker->end.real, g_strconcat(walker->end.real, "/", NULL));
    return !is_last && !walker->end.error;
}

Location walk_path(Scratch *scratch, const Walk *walk) {
    Walker walker = {scratch, walk, .end.is_direct = true};
    g_autofree char *start =
        walk->path[0] == '/' ? g_strdup("/") : begin_path(&walker, walk->start);
    g_autofree char *path = begin_path(&walker, walk->path);
    walker.cursor = path_cursor_start(start, path);
    while (step(&walker)) {
    }
    rely_on_location(&walker);
    walker.end.is_direct |= strcmp(walk->path, walker.end.real) == 0;
    path_cursor_clear(&walker.cursor);
    return walker.end;
}

#include "run/replay/walk.h"

#include "base/paths.h"
#include "base/proc.h"
#include "base/sandbox_paths.h"
#include "run/replay/observation.h"

#include <errno.h>
#include <fcntl.h>

enum {
    MAX_SYMLINKS = 40
};

typedef struct {
    Scratch *scratch;
    const Walk *walk;
    char *here; /* as the program sees it */
    char *rest;
    bool in_scratch; /* where the kernel would be, on the program's own way */
    int symlinks;
    bool has_secret_name; /* by one of those */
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

/* The kernel would read what the walk has just read only if it is on the same side. */
static void rely_on_location(Walker *walker) {
    walker->end.is_direct &= (walker->end.zone == ZONE_SCRATCH) == walker->in_scratch;
}

/* Goes on with `path` and then `tail`. */
static void restart(Walker *walker, const char *path, const char *tail) {
    g_autofree char *seen = path[0] == '/' ? walk_seen_path(walker->scratch, path) : g_strdup(path);
    if (path[0] == '/') {
        walker->in_scratch = path_below(path, walker->scratch->path) != NULL;
        string_replace(&walker->here, g_strdup("/"));
    }
    string_replace(&walker->rest, g_strconcat(seen, tail, NULL));
}

/* NULL if it is no symlink. Sets the error if a folder is needed and there is none. */
static char *read_step(Walker *walker, const char *path, bool is_last) {
    int thread = walker->walk->thread;
    if (strcmp(path, "/proc/self") == 0)
        return g_strdup_printf("%d", (int)proc_status_field(thread, "Tgid", 10));
    if (strcmp(path, "/proc/thread-self") == 0)
        return g_strdup_printf("%d/task/%d", (int)proc_status_field(thread, "Tgid", 10), thread);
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

/* Whether there is more to walk. */
static bool step(Walker *walker) {
    const char *at = walker->rest + strspn(walker->rest, "/");
    g_autofree char *name = g_strndup(at, strcspn(at, "/"));
    g_autofree char *tail = g_strdup(at + strlen(name));
    bool is_last = tail[strspn(tail, "/")] == '\0';
    if (strcmp(name, "..") == 0) {
        locate(walker, walker->here);
        rely_on_location(walker);
        walker->end.is_direct &= !(walker->in_scratch && !walker->here[1]);
    }
    g_autofree char *next = g_canonicalize_filename(name, walker->here);
    Need need = is_last ? walker->walk->need : NEED_ENTRY;
    observation_note_path(walker->scratch, next, need);
    if (is_last && walker->has_secret_name)
        set_add(walker->scratch->secrets, next);
    if (next[1])
        scratch_provide(walker->scratch, next, need);
    if (need == NEED_CONTENT)
        observation_note_opening(walker->scratch, next);
    locate(walker, next);
    if ((is_last && !walker->walk->follows && !*tail) ||
        (!walker->walk->thread && path_below(next, "/proc")))
        return false;
    g_autofree char *target =
        is_last && walker->walk->is_entry ? NULL : read_step(walker, next, is_last);
    if (!target) {
        if (is_last && *tail)
            string_replace(&walker->end.real, g_strconcat(walker->end.real, "/", NULL));
        string_replace(&walker->here, g_steal_pointer(&next));
        string_replace(&walker->rest, g_steal_pointer(&tail));
        return !is_last && !walker->end.error;
    }
    rely_on_location(walker);
    if (is_nameless(next, target)) {
        walker->end.zone = ZONE_NAMELESS;
        walker->end.error = is_last ? 0 : ENOENT;
        return false;
    }
    walker->end.error = ++walker->symlinks > MAX_SYMLINKS ? ELOOP : 0;
    g_autofree char *whole = g_canonicalize_filename(tail + strspn(tail, "/"), next);
    walker->has_secret_name |= settings_excludes(walker->scratch->request->settings, whole);
    restart(walker, target, tail);
    return !walker->end.error;
}

Location walk_path(Scratch *scratch, const Walk *walk) {
    Walker walker = {scratch, walk, .end.is_direct = true};
    if (walk->path[0] != '/') {
        walker.here = walk_seen_path(scratch, walk->start);
        walker.in_scratch = path_below(walk->start, scratch->path) != NULL;
    }
    restart(&walker, walk->path, "");
    while (step(&walker)) {
    }
    rely_on_location(&walker);
    walker.end.is_direct |= strcmp(walk->path, walker.end.real) == 0;
    g_free(walker.here);
    g_free(walker.rest);
    return walker.end;
}

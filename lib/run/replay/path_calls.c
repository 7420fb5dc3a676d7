#include "run/replay/path_calls.h"

#include "run/replay/outcome.h"

void call_paths_clear(CallPaths *paths) {
    location_clear(&paths->first);
    location_clear(&paths->second);
}

static bool is_exclusive(int flags) {
    return (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
}

static bool follows(const SystemCall *call, int flags) {
    switch (call->kind) {
    case SYSCALL_OPEN:
    case SYSCALL_OPEN_HOW:
    case SYSCALL_CREATE:
        return !(flags & O_NOFOLLOW) && !is_exclusive(flags);
    case SYSCALL_PROBE:
    case SYSCALL_EDIT:
    case SYSCALL_EXECUTE:
    case SYSCALL_OTHER:
        return !(flags & AT_SYMLINK_NOFOLLOW);
    case SYSCALL_LINK:
        return flags & AT_SYMLINK_FOLLOW;
    default:
        return false;
    }
}

static Need need_of(const SystemCall *call, int flags) {
    if (call->action == ACTION_OPEN && ((flags & O_TRUNC) || is_exclusive(flags)))
        return NEED_NOTHING;
    if (call->action == ACTION_OPEN)
        return (flags & O_PATH) || (flags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND)
                   ? NEED_ENTRY
                   : NEED_CONTENT;
    if (call->kind == SYSCALL_EXECUTE || call->action == ACTION_TRUNCATE)
        return NEED_CONTENT;
    return call->kind == SYSCALL_MAKE ? NEED_NOTHING : NEED_ENTRY;
}

static bool walk_argument(Scratch *scratch, const Request *request, const SystemCall *call,
                          Walk walk, char given[PATH_MAX], Location *location) {
    char start[PATH_MAX] = "/";
    uint64_t address = request_argument(request, call->path);
    int dir = call->dir < 0 ? AT_FDCWD : (int)request_argument(request, call->dir);
    given[0] = '\0';
    errno = ENAMETOOLONG;
    if (address && !request_string(request, address, given, PATH_MAX))
        return false;
    bool is_on_descriptor =
        !given[0] && call->dir >= 0 &&
        (address ? call->action != ACTION_OPEN && (request_flags(request) & AT_EMPTY_PATH)
                 : dir != AT_FDCWD);
    g_autofree char *link = !is_on_descriptor ? NULL
                            : dir == AT_FDCWD ? g_strdup("/proc/thread-self/cwd")
                                              : g_strdup_printf("/proc/thread-self/fd/%d", dir);
    walk.path = link ? link : given;
    walk.follows |= is_on_descriptor;
    walk.start = start;
    if (!walk.path[0])
        location->error = address ? ENOENT : EFAULT;
    else if ((link || walk.path[0] != '/') && !request_descriptor_path(request, dir, start) &&
             !(link && start[0]))
        location->error = dir == AT_FDCWD ? EACCES : start[0] ? ENOTDIR : EBADF;
    else if (walk.thread || !path_is_system(walk.path) || strstr(walk.path, "/../"))
        *location = walk_path(scratch, &walk);
    else
        observation_note_path(scratch, walk.path, walk.need);
    return true;
}

void path_calls_answer_readlink(const Request *request, const char *target) {
    int path = request->call->path;
    size_t size = MIN(strlen(target), (uint32_t)request_argument(request, path + 2));
    bool is_written = request_write(request, request_argument(request, path + 1), target, size);
    request_answer(request, is_written ? (long)size : -EFAULT);
}

bool path_calls_provide(Scratch *scratch, const Request *request, int thread, CallPaths *paths) {
    const SystemCall *call = request->call;
    int flags = request_flags(request);
    Walk walk = {.need = need_of(call, flags),
                 .follows = follows(call, flags),
                 .is_entry = call->kind >= SYSCALL_MAKE && call->kind <= SYSCALL_RENAME,
                 .thread = thread};
    if (!walk_argument(scratch, request, call, walk, paths->given, &paths->first))
        return false;
    /* Whatever is at the target of a rename or link, or at a removed path, is the program's own
     * from now on. NEED_NOTHING keeps us from putting anything there. */
    bool has_second = call->kind == SYSCALL_RENAME || call->kind == SYSCALL_LINK;
    SystemCall second = has_second ? system_call_second(call) : *call;
    char given[PATH_MAX];
    return (!has_second && call->action != ACTION_REMOVE) ||
           walk_argument(scratch, request, &second,
                         (Walk){.need = NEED_NOTHING, .is_entry = true, .thread = thread}, given,
                         &paths->second);
}

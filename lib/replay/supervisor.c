#include "supervisor.h"

#include "paths.h"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

enum {
    MAX_CALL_NUMBER = 1024
};

static const PathCall *call_numbered(int number) {
    static const PathCall *table[MAX_CALL_NUMBER];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (const PathCall *call = sandbox_path_calls; call->name; call++) {
            int known = seccomp_syscall_resolve_name(call->name);
            if (known >= 0 && known < MAX_CALL_NUMBER)
                table[known] = call;
        }
        g_once_init_leave(&ready, 1);
    }
    return number >= 0 && number < MAX_CALL_NUMBER ? table[number] : NULL;
}

/* The kernel gives this path as the sandbox sees it. */
static char *folder_of(int thread, int dir) {
    g_autofree char *link = dir == AT_FDCWD ? g_strdup_printf("/proc/%d/cwd", thread)
                                            : g_strdup_printf("/proc/%d/fd/%d", thread, dir);
    return g_file_read_link(link, NULL);
}

static void provide_path(Scratch *scratch, const struct seccomp_notif *request, int dir_index,
                         int path_index, Need need) {
    /* A read stops between two parts, so the first ends with its page. */
    char path[PATH_MAX + 1] = "";
    uint64_t address = request->data.args[path_index];
    size_t first = PATH_MAX - address % PATH_MAX;
    const struct iovec parts[] = {{(void *)address, first},
                                  {(void *)(address + first), PATH_MAX - first}};
    if (process_vm_readv((pid_t)request->pid, &(struct iovec){path, PATH_MAX}, 1, parts, 2, 0) <=
            0 ||
        !path[0] || path_is_system(path))
        return;
    int dir = dir_index < 0 ? AT_FDCWD : (int)request->data.args[dir_index];
    g_autofree char *folder = path[0] == '/' ? g_strdup("/") : folder_of((int)request->pid, dir);
    g_autofree char *absolute =
        folder && folder[0] == '/' ? g_build_filename(folder, path, NULL) : NULL;
    if (absolute)
        scratch_provide(scratch, absolute, need);
}

static Need need_of(const PathCall *call, int flags) {
    switch (call->touch) {
    case TOUCH_OPEN:
        if ((flags & O_TRUNC) || (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
            return NEED_NOTHING;
        return (flags & O_PATH) || (flags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND)
                   ? NEED_TARGET
                   : NEED_CONTENT;
    case TOUCH_EXECUTE:
        return NEED_CONTENT;
    case TOUCH_PROBE:
        return flags & AT_SYMLINK_NOFOLLOW ? NEED_ENTRY : NEED_TARGET;
    case TOUCH_MAKE:
        return NEED_NOTHING;
    default:
        return NEED_ENTRY;
    }
}

static long list(Scratch *scratch, const struct seccomp_notif *request) {
    const __u64 *argument = request->data.args;
    g_autofree char *folder = folder_of((int)request->pid, (int)argument[0]);
    const GPtrArray *order = folder ? scratch_provide_listing(scratch, folder) : NULL;
    return order ? listing_answer((int)request->pid, (int)argument[0], argument[1],
                                  (uint32_t)argument[2], order)
                 : -1;
}

void supervisor_answer(Scratch *scratch, int listener) {
    struct seccomp_notif request = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
        return;
    const PathCall *call = call_numbered(request.data.nr);
    long result = call && call->touch == TOUCH_LIST ? list(scratch, &request) : -1;
    if (call && call->touch != TOUCH_LIST) {
        int flags = call->flags < 0 ? 0 : (int)request.data.args[call->flags];
        provide_path(scratch, &request, call->dir, call->path, need_of(call, flags));
        /* What comes to stand at these paths from now on is the program's own. */
        int shift = call->touch != TOUCH_RENAME ? 0 : call->dir < 0 ? 1 : 2;
        if (call->touch == TOUCH_RENAME || call->touch == TOUCH_REMOVE)
            provide_path(scratch, &request, call->dir < 0 ? -1 : shift, call->path + shift,
                         NEED_NOTHING);
    }
    struct seccomp_notif_resp response = {.id = request.id,
                                          .val = MAX(result, 0),
                                          .flags =
                                              result < 0 ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

#include "path_calls.h"

#include "paths.h"

#include <fcntl.h>

static void provide_path(Scratch *scratch, const Request *request, const SystemCall *call,
                         Need need) {
    char path[PATH_MAX];
    if (request_path(request, call, path) && (!path_is_system(path) || strstr(path, "/../")))
        scratch_provide(scratch, path, need);
}

static Need need_of(const SystemCall *call, int flags) {
    switch (call->touch) {
    case TOUCH_OPEN:
    case TOUCH_OPEN_HOW:
    case TOUCH_CREATE:
        if ((flags & O_TRUNC) || (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
            return NEED_NOTHING;
        return (flags & O_PATH) || (flags & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND)
                   ? NEED_TARGET
                   : NEED_CONTENT;
    case TOUCH_EDIT:
        return g_str_has_prefix(call->name, "truncate") ? NEED_CONTENT : NEED_TARGET;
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

static long list(Scratch *scratch, const Request *request) {
    char folder[PATH_MAX];
    int fd = request_descriptor(request);
    const GPtrArray *order = request_descriptor_path(request, fd, folder)
                                 ? scratch_provide_listing(scratch, folder)
                                 : NULL;
    return order ? listing_answer(request->thread, fd, request_argument(request, 1),
                                  (uint32_t)request_argument(request, 2), order)
                 : -1;
}

void path_calls_answer(Scratch *scratch, const Request *request) {
    const SystemCall *call = request->call;
    long result = call->touch == TOUCH_LIST ? list(scratch, request) : -1;
    if (call->path >= 0)
        provide_path(scratch, request, call, need_of(call, request_flags(request)));
    /* What comes to stand at these paths from now on is the program's own. */
    SystemCall second = system_call_second(call);
    if (call->touch == TOUCH_RENAME || call->touch == TOUCH_LINK)
        provide_path(scratch, request, &second, NEED_NOTHING);
    else if (call->touch == TOUCH_REMOVE || call->touch == TOUCH_REMOVE_FOLDER)
        provide_path(scratch, request, call, NEED_NOTHING);
    if (result < 0)
        request_continue(request);
    else
        request_answer(request, result);
}

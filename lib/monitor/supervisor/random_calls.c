/* Handles the stopped calls that take random bytes. A listener cannot see what the kernel would
 * return, so it gets the bytes from the kernel itself, notes them and passes them on. */
#include "monitor/supervisor/internal.h"

#include "base/sys.h"
#include "monitor/calls/random_request.h"
#include "monitor/observer/values.h"

bool random_calls_handle(Tracee *tracee, const Request *request) {
    static char bytes[SOURCE_MAX_RANDOM];
    Observer *observer = tracee_observer(tracee);
    size_t size = observer_in_tool(observer) ? 0 : random_request_size(request);
    if (size == 0 && request->call->kind != SYSCALL_RANDOM)
        return false;
    if (size > 0 && !values_want_random(observer, size))
        eventlog_flag(observer->log, LOG_RANDOM_LOST);
    if (!values_want_random(observer, size) ||
        sys_call(SYS_getrandom, bytes, size, 0) != (long)size)
        request_continue(request);
    else if (random_request_answer(request, bytes, size))
        values_note(observer, 0,
                    request->call->kind == SYSCALL_RANDOM ? SOURCE_GETRANDOM : SOURCE_DEVICE,
                    &(struct iovec){bytes, size}, size);
    return true;
}

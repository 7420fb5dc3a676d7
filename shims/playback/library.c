/* The playback library, which a replay preloads into each of its programs. It gives them the
 * recorded clocks, random bytes, process ids and host look-ups, and delays their threads. Files and
 * streams are handled from outside, by the replay's seccomp listener. */
#include "library.h"

#include "base/paths.h"
#include "base/str.h"
#include "base/sys.h"
#include "clocks.h"
#include "delays.h"
#include "playback.h"
#include "stdio_tap.h"

#include <string.h>

static void ignore_write(int fd, const struct iovec *buffer, ssize_t count) {
    (void)fd, (void)buffer, (void)count;
}

/* The first process of a replay gets the process id that the case has recorded. */
static void register_first_process(LogPlayback *shared) {
    if (atomic_exchange(&shared->has_begun, true))
        return;
    shared->first_process = (pid_t)sys_call(SYS_getpid);
    shared->real_parent = (pid_t)sys_call(SYS_getppid);
    LogPid *own = recorded_add_pid(shared, shared->pid);
    if (own)
        own->real = shared->first_process;
}

void library_start(const char *executable, char *const *arguments) {
    delays_start();
    stdio_tap_start(playback_note_read, ignore_write);
    LogPlayback *shared = playback();
    if (!shared)
        return;
    playback_claim_program(executable, arguments);
    /* Build systems compare the clock with the times of files, so they get the real time. */
    const char *name = path_name(executable);
    bool sees_real_time =
        path_is_system(executable) && word_list_has("make gmake ninja ", name, strlen(name));
    clocks_start(sees_real_time);
    register_first_process(shared);
}

void library_forked(void) {
    clocks_forked();
}

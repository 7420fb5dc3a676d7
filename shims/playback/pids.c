#include "pids.h"

#include "base/str.h"
#include "base/sys.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"
#include "playback.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    SIZE_FOR_IDS = 32
};

static LogPlayback *playback_started(void) {
    monitor_ensure_started();
    return playback();
}

static uint32_t count_pids(void) {
    const LogPlayback *shared = playback_started();
    uint32_t count = shared ? shared->pid_count : 0;
    return count < LOG_MAX_PIDS ? count : LOG_MAX_PIDS;
}

pid_t library_seen_pid(pid_t real) {
    for (uint32_t i = real < -1 || real > 0 ? count_pids() : 0; i-- > 0;) {
        const LogPid *pid = &playback()->pids[i];
        if (pid->real == real || -pid->real == real)
            return real < 0 ? -pid->seen : pid->seen;
    }
    return real;
}

/* Whether this is the real id of a child that has no recorded id. Ids that were recorded in a
 * container are as low as those in a replay, so the two kinds can collide. */
static bool is_unmapped_child(pid_t pid) {
    siginfo_t child;
    return library_seen_pid(pid) == pid &&
           sys_call(SYS_waitid, P_PID, pid, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

pid_t library_real_pid(pid_t seen) {
    const LogPlayback *shared = playback_started();
    if (!shared || (seen >= -1 && seen <= 0))
        return seen;
    for (uint32_t i = count_pids(); i-- > 0;) {
        const LogPid *pid = &shared->pids[i];
        if ((pid->seen == seen || -pid->seen == seen) && pid->real && !is_unmapped_child(pid->seen))
            return seen < 0 ? -pid->real : pid->real;
    }
    return seen == shared->parent && !is_unmapped_child(seen) ? shared->real_parent : seen;
}

WRAP(pid_t, getppid, (void)) {
    pid_t real = REAL(getppid)();
    const LogPlayback *shared = playback_started();
    return shared && shared->parent && sys_call(SYS_getpid) == shared->first_process
               ? shared->parent
               : library_seen_pid(real);
}

/* Parent and child both fill in the real id, because either may be the first to need it. */
WRAP(pid_t, fork, (void)) {
    const RecordedStream *stream =
        playback_started()
            ? recorded_find_stream(
                  &monitor.log,
                  playback_key(thread_label_of_next_child(), SOURCE_PID, sizeof(pid_t)), false)
            : NULL;
    const pid_t *recorded = recorded_value(&monitor.log, stream, 0, sizeof(pid_t));
    LogPid *pid = recorded ? recorded_add_pid(&monitor.log.header->playback, *recorded) : NULL;
    pid_t child = REAL(fork)();
    if (!pid || child < 0)
        return child;
    pid->real = child ? child : (pid_t)sys_call(SYS_getpid);
    return child ? pid->seen : 0;
}

size_t pids_path_size(const char *path) {
    const LogPlayback *shared = playback_started();
    return shared && (shared->pid_count > 0 || shared->parent) && path && str_after(path, "/proc/")
               ? strlen(path) + SIZE_FOR_IDS
               : 0;
}

/* Copies one component of the path, translated if it is an id, and returns what follows it. */
static const char *add_part(StrBuffer *real, const char *part) {
    size_t length = 0;
    uint64_t number = 0;
    for (; part[length] >= '0' && part[length] <= '9' && number <= INT_MAX / 10 - 1; length++)
        number = 10 * number + (uint64_t)(part[length] - '0');
    if (number > 0 && (part[length] == '/' || !part[length])) {
        str_add_number(real, (uint64_t)library_real_pid((pid_t)number), 10);
        return part + length;
    }
    while (part[length] && part[length] != '/')
        length++;
    str_add_bytes(real, part, length);
    return part + length;
}

const char *pids_real_path(const char *path, char *memory, size_t size) {
    StrBuffer real = str_buffer(memory, size);
    str_add(&real, "/proc/");
    const char *rest = add_part(&real, path + strlen("/proc/"));
    if (str_after(rest, "/task/")) {
        str_add(&real, "/task/");
        rest = add_part(&real, rest + strlen("/task/"));
    }
    str_add(&real, rest);
    return memory;
}

#include "monitor/observer/path_event.h"

#include "base/hash.h"
#include "base/paths.h"
#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"

#include <string.h>

/* afid's library is ignored because code that prints a stack reads every module of the process. */
bool path_event_is_ignored(const Observer *observer, const char *path) {
    return path_is_system(path) || strcmp(path, observer->log->header->library) == 0 ||
           (observer->toolchain[0] && path_below(path, observer->toolchain)) ||
           (observer_in_tool(observer) && path_is_driver_cache(path));
}

/* Writes the absolute path and returns its length, or 0 on failure. */
static size_t make_absolute(Observer *observer, PathAt at, char path[PATH_MAX]) {
    StrBuffer buffer = str_buffer(path, PATH_MAX);
    if (at.path[0] != '/' && at.dir == AT_FDCWD)
        buffer.length = directory_get(&observer->directory, observer->log, path);
    else if (at.path[0] != '/' && at.dir >= 0)
        buffer.length =
            (size_t)sys_readlink(AT_FDCWD, proc_fd_path(0, at.dir).text, path, PATH_MAX);
    if (buffer.length > 1 && at.path[0])
        path[buffer.length++] = '/';
    if (buffer.length == PATH_MAX)
        return 0;
    str_add(&buffer, at.path);
    return !buffer.overflow && path[0] == '/' ? buffer.length : 0;
}

static LogEvent *write_event(Observer *observer, const PathEvent *facts, const char *path,
                             size_t size, const char *second) {
    size_t second_size = second ? strlen(second) + 1 : 0;
    LogEvent *event = eventlog_reserve(observer->log, size + second_size, NULL);
    if (!event)
        return NULL;
    event->flags = (uint16_t)facts->flags;
    event->value = facts->value;
    event->saved_file = facts->saved_file;
    event->stamp = facts->stamp;
    memcpy(event->data, path, size);
    if (second)
        memcpy(event->data + size, second, second_size);
    eventlog_publish(event, facts->type);
    if ((facts->type == EVENT_WRITE || facts->type == EVENT_RENAME) &&
        !observer_in_tool(observer) && str_ends_with(second ? second : path, ".xml"))
        eventlog_flag(observer->log, LOG_WROTE_XML);
    return event;
}

/* Not inlined, so that the common calls have only one path on their stack. */
__attribute__((noinline)) static LogEvent *write_rename(Observer *observer, const PathEvent *facts,
                                                        const char *path, size_t size) {
    char second[PATH_MAX];
    return make_absolute(observer, facts->second, second)
               ? write_event(observer, facts, path, size, second)
               : NULL;
}

LogEvent *path_event_add(Observer *observer, const PathEvent *facts) {
    char path[PATH_MAX];
    size_t size = make_absolute(observer, facts->at, path) + 1;
    if (size == 1 || path_event_is_ignored(observer, path))
        return NULL;
    if (facts->type == EVENT_RENAME)
        return write_rename(observer, facts, path, size);
    if ((facts->type != EVENT_PROBE && facts->type != EVENT_READ) || facts->saved_file)
        return write_event(observer, facts, path, size, facts->second.path);

    uint64_t hash = hash_bytes(facts->type << 8 | facts->flags, path, size);
    hash = hash_bytes(hash + (uint64_t)facts->value, &facts->stamp, sizeof facts->stamp);
    size_t slot = hash % OBSERVER_REMEMBERED;
    if (observer->recent[slot].hash != hash || !observer->recent[slot].event) {
        observer->recent[slot].event = write_event(observer, facts, path, size, NULL);
        observer->recent[slot].hash = hash;
    }
    return observer->recent[slot].event;
}

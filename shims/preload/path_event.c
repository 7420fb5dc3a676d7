#include "path_event.h"

#include "monitor.h"
#include "paths.h"
#include "sys.h"
#include "words.h"

#include <string.h>

enum {
    REMEMBERED = 1024
};

/* Keeps a program that polls a file from filling the log. */
static struct {
    uint64_t hash;
    LogEvent *event;
} recent[REMEMBERED];

bool path_event_is_ignored(const char *path) {
    return path_is_system(path) || (monitor.toolchain[0] && path_below(path, monitor.toolchain));
}

static bool make_absolute(Place place, char path[PATH_MAX]) {
    path[0] = '\0';
    if (place.path[0] != '/' && place.dir == AT_FDCWD) {
        sys_call(SYS_getcwd, path, PATH_MAX);
    } else if (place.path[0] != '/' && place.dir >= 0) {
        char link[32];
        WordBuffer buffer = words_buffer(link, sizeof link);
        words_add(&buffer, "/proc/self/fd/");
        words_add_number(&buffer, (uint64_t)place.dir, 10);
        sys_readlink(AT_FDCWD, link, path, PATH_MAX);
    }
    WordBuffer buffer = {.text = path, .size = PATH_MAX, .length = strlen(path)};
    if (buffer.length > 1 && place.path[0])
        words_add(&buffer, "/");
    words_add(&buffer, place.path);
    return !buffer.overflow && path[0] == '/';
}

static LogEvent *write_event(const PathEvent *facts, const char *path, const char *second) {
    size_t size = strlen(path) + 1;
    size_t second_size = second ? strlen(second) + 1 : 0;
    LogEvent *event = eventlog_reserve(&monitor.log, size + second_size, NULL);
    if (!event)
        return NULL;
    event->flags = (uint16_t)facts->flags;
    event->value = facts->value;
    event->stash = facts->stash;
    event->stamp = facts->stamp;
    memcpy(event->data, path, size);
    if (second)
        memcpy(event->data + size, second, second_size);
    eventlog_publish(event, facts->type);
    return event;
}

/* Out of line, so that the common calls need only one path's worth of stack. */
__attribute__((noinline)) static LogEvent *write_rename(const PathEvent *facts, const char *path) {
    char second[PATH_MAX];
    return make_absolute(facts->second, second) ? write_event(facts, path, second) : NULL;
}

LogEvent *path_event_add(const PathEvent *facts) {
    char path[PATH_MAX];
    if (!make_absolute(facts->place, path) || path_event_is_ignored(path))
        return NULL;
    if (facts->type == EVENT_RENAME)
        return write_rename(facts, path);
    if ((facts->type != EVENT_PROBE && facts->type != EVENT_READ) || facts->stash)
        return write_event(facts, path, facts->second.path);

    uint64_t hash = words_hash(facts->type << 8 | facts->flags, path, strlen(path));
    hash = words_hash(hash + (uint64_t)facts->value, &facts->stamp, sizeof facts->stamp);
    size_t slot = hash % REMEMBERED;
    if (recent[slot].hash != hash || !recent[slot].event) {
        recent[slot].event = write_event(facts, path, NULL);
        recent[slot].hash = hash;
    }
    return recent[slot].event;
}

#include "monitor/observer/access.h"

#include "base/paths.h"
#include "base/sys.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/observer/descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

/* Returns errno if it says something about the path, or else 0. After other failures, the path may
 * not even be readable memory. */
static int path_error(void) {
    return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? errno : 0;
}

static bool is_worth_noting(Observer *observer, PathAt at, long result) {
    return observer && (result >= 0 || path_error()) && at.path &&
           !path_event_is_ignored(observer, at.path);
}

void access_expect_read(EventLog *log, const Stamp *stamp) {
    LogFileSlot *slot = S_ISREG(stamp->mode) ? eventlog_file(log, stamp, true) : NULL;
    /* A process that reads back what it wrote will write it again in a replay. */
    if (slot && slot->owner != log->address.process)
        slot->needed = true;
}

/* Saves the bytes that a build tool is about to read. A file that a build tool made in this run
 * needs no copy, because the log tells where it came from. Nor does an installed package. */
static uint32_t save_source(Observer *observer, PathAt at, int fd, const Stamp *stamp) {
    const LogFileSlot *slot = eventlog_file(observer->log, stamp, false);
    if ((slot && slot->by_tool) || stamp->size > observer->log->header->max_size ||
        path_is_secret(at.path) || path_is_in_library(at.path))
        return 0;
    uint32_t link = path_is_binary(at.path) ? run_folder_link(observer->log, at.dir, at.path) : 0;
    return link ? link : run_folder_copy_source(observer->log, fd, stamp);
}

static void note_open_file(Observer *observer, PathEvent *facts, int fd) {
    facts->stamp = stamp_of_fd(fd);
    bool regular = S_ISREG(facts->stamp.mode);
    if (regular && observer_in_tool(observer))
        facts->saved_file = save_source(observer, facts->at, fd, &facts->stamp);
    LogEvent *event = path_event_add(observer, facts);
    if (!event || !regular)
        return;
    if (!observer_in_tool(observer))
        access_expect_read(observer->log, &facts->stamp);
    event->used = ++observer->log->header->uses;
    descriptor_set(fd, observer_in_tool(observer) ? DESCRIPTOR_SOURCE : DESCRIPTOR_INPUT, event);
}

void access_note_read(Observer *observer, PathAt at, int flags, int fd) {
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    if (flags & O_PATH) {
        access_note_probe(observer, at, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0, fd, NULL);
        return;
    }
    if (!is_worth_noting(observer, at, fd))
        return;
    PathEvent facts = {.type = EVENT_READ, .at = at, .value = fd < 0 ? errno : 0};
    if (fd >= 0)
        note_open_file(observer, &facts, fd);
    else if (!observer_in_tool(observer))
        path_event_add(observer, &facts);
}

/* A compiler cache that remembers a header's hash only stats it, which counts as reading it. */
static void note_cached_read(Observer *observer, PathAt at) {
    int fd = sys_open(at.dir, at.path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return;
    access_note_read(observer, at, O_RDONLY, fd);
    access_note_close(observer, fd);
    sys_close(fd);
}

void access_note_probe(Observer *observer, PathAt at, int at_flags, long result,
                       const struct stat *found) {
    if (!is_worth_noting(observer, at, result) || !at.path[0])
        return;
    if (observer_in_tool(observer)) {
        if (observer->role == TOOL_CACHE && result >= 0 && found && S_ISREG(found->st_mode) &&
            !(found->st_mode & S_IXUSR))
            note_cached_read(observer, at);
        return;
    }
    int nofollow = at_flags & AT_SYMLINK_NOFOLLOW;
    PathEvent facts = {.type = EVENT_PROBE,
                       .at = at,
                       .flags = nofollow ? EVENT_NOFOLLOW : 0,
                       .value = result < 0 && errno != EACCES ? errno : 0};
    if (facts.value == 0)
        facts.stamp = found && result >= 0 ? stamp_from_stat(found)
                                           : stamp_of_path(at.dir, at.path, nofollow);
    if (facts.value != 0 || facts.stamp.mode != 0)
        path_event_add(observer, &facts);
}

void access_note_listing(Observer *observer, PathAt at, int fd) {
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    if (fd < 0) {
        access_note_read(observer, at, O_RDONLY, fd);
        return;
    }
    if (!is_worth_noting(observer, at, fd) || observer_in_tool(observer))
        return;
    PathEvent facts = {.type = EVENT_LIST, .at = at, .stamp = stamp_of_fd(fd), .value = fd};
    if (path_event_add(observer, &facts))
        descriptor_set(fd, DESCRIPTOR_LISTED, NULL);
}

void access_note_entry(Observer *observer, int fd, const char *name, unsigned type) {
    if (descriptor_get(fd).kind != DESCRIPTOR_LISTED || !observer)
        return;
    size_t size = strlen(name) + 1;
    LogEvent *event = eventlog_reserve(observer->log, size, NULL);
    if (!event)
        return;
    event->value = fd;
    event->stamp.mode = DTTOIF(type);
    memcpy(event->data, name, size);
    eventlog_publish(event, EVENT_ENTRY);
}

void access_note_code(Observer *observer, const char *file, const char *name) {
    if (!observer || observer_in_tool(observer) ||
        (name ? path_event_is_ignored(observer, name) : !observer->may_run_project_code))
        return;
    PathEvent facts = {
        .type = EVENT_MAP, .at = {AT_FDCWD, name}, .stamp = stamp_of_path(AT_FDCWD, file, 0)};
    access_expect_read(observer->log, &facts.stamp);
    if (name && S_ISREG(facts.stamp.mode))
        path_event_add(observer, &facts);
}

void access_check_source(EventLog *log, const LogEvent *opening, const Stamp *now) {
    if (!stamp_same_file(now, &opening->stamp) || stamp_same_version(now, &opening->stamp))
        return;
    LogEvent *event = eventlog_reserve(log, 0, NULL);
    if (event) {
        event->stamp = opening->stamp;
        eventlog_publish(event, EVENT_SOURCE_CHANGED);
    }
}

void access_note_close(Observer *observer, int fd) {
    Descriptor descriptor = descriptor_get(fd);
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    if (descriptor.kind != DESCRIPTOR_SOURCE || !descriptor.event || !observer)
        return;
    Stamp now = stamp_of_fd(fd);
    access_check_source(observer->log, descriptor.event, &now);
}

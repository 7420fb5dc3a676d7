#include "printed.h"

#include "base/str.h"
#include "log_walk.h"
#include "monitor/home/home.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SETTINGS = 1 << 20
};

/* The command may have written over the log, so a tail has to lie within its segment. */
static const LogEvent *tail_event(EventLog *log, EventId id) {
    uint64_t offset = (uint64_t)id * LOG_ALIGNMENT;
    uint64_t size = sizeof(LogEvent) + sizeof(LogTail);
    struct stat file;
    if (!id || offset % LOG_SEGMENT_SIZE + size > LOG_SEGMENT_SIZE ||
        fstat(log->address.fd, &file) < 0 || offset + size > (uint64_t)file.st_size)
        return NULL;
    const LogEvent *event = eventlog_event(log, id);
    return event && (event->type == EVENT_STDOUT_TAIL || event->type == EVENT_STDERR_TAIL) ? event
                                                                                           : NULL;
}

typedef enum {
    FILE_IS_ABSENT,
    FILE_HAS_NO_PATTERN,
    FILE_HAS_PATTERN,
} SettingsFile;

static SettingsFile search_settings(const char *path) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return FILE_IS_ABSENT;
    static char text[MAX_SETTINGS + 1];
    ssize_t size = S_ISREG(stamp_of_fd(fd).mode) ? read(fd, text, MAX_SETTINGS) : 0;
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    return strcasestr(text, "fail-pattern") || strcasestr(text, "fail_pattern")
               ? FILE_HAS_PATTERN
               : FILE_HAS_NO_PATTERN;
}

static bool has_own_pattern(const char *directory) {
    char path[PATH_MAX + sizeof SETTINGS_PROJECT_FILE];
    SettingsFile found = FILE_IS_ABSENT;
    for (int length = (int)strlen(directory); length > 0 && found == FILE_IS_ABSENT; length--) {
        if (directory[length] && directory[length] != '/')
            continue;
        (void)snprintf(path, sizeof path, "%.*s/" SETTINGS_PROJECT_FILE, length, directory);
        found = search_settings(path);
    }
    return found == FILE_HAS_PATTERN ||
           (home_settings_file(path) && search_settings(path) == FILE_HAS_PATTERN);
}

static bool wrote_failure_report(EventLog *log) {
    EventId id = 0;
    for (const LogEvent *event; (event = log_next_event(log, &id));) {
        if ((event->type != EVENT_WRITE && event->type != EVENT_RENAME) || event->length == 0 ||
            event->data[event->length - 1] != '\0')
            continue;
        /* Of a rename's two paths, the new one is the last. */
        const char *before = memrchr(event->data, '\0', event->length - 1);
        const char *path = before ? before + 1 : event->data;
        if (str_ends_with(path, ".xml") && report_file_count_failures(path) > 0)
            return true;
    }
    return false;
}

Printed printed_look(EventLog *log, const char *directory) {
    if (eventlog_has(log, LOG_WROTE_XML) && wrote_failure_report(log))
        return PRINTED_FAILURE_WORDS;
    const LogEvent *event = tail_event(log, log->header->last_tail);
    if (!event)
        return PRINTED_NO_FAILURE;
    for (int count = 0; event && count < 2 * LOG_MAX_TAILS; count++) {
        if (log_tail_mentions_failure((const LogTail *)event->data))
            return PRINTED_FAILURE_WORDS;
        event = tail_event(log, (EventId)event->value);
    }
    return has_own_pattern(directory) ? PRINTED_UNKNOWN : PRINTED_NO_FAILURE;
}

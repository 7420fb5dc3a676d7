#include "script_copier.h"

#include "base/paths.h"
#include "base/sys.h"
#include "base/tools.h"
#include "monitor/eventlog/run_folder.h"

#include <string.h>

enum {
    FIRST_MS = 100,
    LATER_MS = 500,
    BLOCK = 4096,
    MAX_SCRIPT = 1 << 20,
    MAX_TOTAL = 16 << 20,
};

ScriptCopier script_copier_make(int64_t started) {
    return (ScriptCopier){.due = started + FIRST_MS * NS_PER_MS, .offset = sizeof(LogHeader)};
}

static bool may_be_own_script(EventLog *log, const LogEvent *event) {
    const LogStart *start = eventlog_start(log, event->process);
    const char *path = event->data;
    if ((event->type != EVENT_READ && event->type != EVENT_PROBE) || !S_ISREG(event->stamp.mode) ||
        event->stamp.size > MAX_SCRIPT || !start ||
        !memchr(path, '\0', event->size - sizeof *event))
        return false;
    const KnownNames *interpreter = tool_interpreter(log_start_strings(start));
    return interpreter && !path_is_binary(path) && !path_is_secret(path) &&
           (interpreter_loads(interpreter, path) ||
            (event->type == EVENT_READ && (event->stamp.mode & S_IXUSR))) &&
           !path_is_in_library(path);
}

static void copy_script(ScriptCopier *script_copier, EventLog *log, const LogEvent *event) {
    int fd = sys_open(AT_FDCWD, event->data, O_RDONLY | O_NONBLOCK);
    Stamp now = stamp_of_fd(fd);
    if (stamp_same_version(&now, &event->stamp))
        run_folder_note_saved(log, &now, run_folder_copy(log, fd, &now));
    script_copier->bytes += now.size + BLOCK;
    sys_close(fd);
}

void script_copier_run(ScriptCopier *script_copier, EventLog *log) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (now < script_copier->due)
        return;
    script_copier->due = now + LATER_MS * NS_PER_MS;
    /* Scripts are loaded early, so the first segment is all that is read. */
    while (script_copier->bytes < MAX_TOTAL &&
           script_copier->offset + sizeof(LogEvent) <= LOG_SEGMENT_SIZE) {
        const LogEvent *event =
            eventlog_event(log, (EventId)(script_copier->offset / LOG_ALIGNMENT));
        if (event->size < sizeof *event || event->size % LOG_ALIGNMENT != 0 ||
            script_copier->offset + event->size > LOG_SEGMENT_SIZE)
            return;
        script_copier->offset += event->size;
        if (may_be_own_script(log, event))
            copy_script(script_copier, log, event);
    }
}

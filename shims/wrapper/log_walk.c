#include "log_walk.h"

const LogEvent *log_sound_event(EventLog *log, EventId id) {
    size_t room = LOG_SEGMENT_SIZE - (uint64_t)id * LOG_ALIGNMENT % LOG_SEGMENT_SIZE;
    const LogEvent *event = room >= sizeof *event ? eventlog_event(log, id) : NULL;
    return event && event->size >= sizeof *event && event->size <= room &&
                   event->size % LOG_ALIGNMENT == 0 && event->length <= event->size - sizeof *event
               ? event
               : NULL;
}

const LogEvent *log_next_event(EventLog *log, EventId *id) {
    const LogEvent *last = *id ? log_sound_event(log, *id) : NULL;
    if (*id && !last)
        return NULL;
    uint64_t start = last ? (uint64_t)*id * LOG_ALIGNMENT + last->size : sizeof(LogHeader);
    /* An event that does not fit into its segment leaves a gap. A longer one is damage. */
    for (uint64_t offset = start; offset < log->header->end && offset - start <= LOG_SEGMENT_SIZE;
         offset += LOG_ALIGNMENT) {
        *id = (EventId)(offset / LOG_ALIGNMENT);
        const LogEvent *event = log_sound_event(log, *id);
        if (event)
            return event;
    }
    return NULL;
}

#include "own_filter.h"

#include "state.h"
#include "sys_guard.h"

enum {
    SEGMENTS_AHEAD = 5, /* of the log: enough for the default of capture.max-stdin */
};

static StartContext context_before_filter;

/* Maps the segments of the log that will be needed, while mmap is still allowed. In a replay that
 * includes the first ones, which hold the recorded values. If the program has limited its address
 * space, none is mapped ahead. */
static void map_log_ahead(EventLog *log) {
    bool is_limited = context_before_filter.inherited.limits[RLIMIT_AS].rlim_cur != RLIM_INFINITY;
    uint64_t current = log->header->end / LOG_SEGMENT_SIZE;
    uint64_t last = current + (is_limited ? 0 : SEGMENTS_AHEAD);
    for (uint64_t index = eventlog_has(log, LOG_REPLAY) ? 0 : current;
         index <= last && index < LOG_SEGMENTS; index++)
        eventlog_event(log, (EventId)(index * (LOG_SEGMENT_SIZE / LOG_ALIGNMENT)));
}

void own_filter_begin(bool binds_all_threads) {
    if (state_is_on() && !own_filter_is_installed()) {
        sys_guard_cache_answers();
        start_context_read(&context_before_filter, false);
        map_log_ahead(&monitor.log);
    }
    sys_guard_raise(binds_all_threads);
}

void own_filter_end(bool is_installed) {
    if (!is_installed)
        sys_guard_lower();
    else if (state_is_on())
        observer_note_own_filter(&monitor.observer);
}

const StartContext *own_filter_start_context(void) {
    return &context_before_filter;
}

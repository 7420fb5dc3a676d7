#include "durations.h"

#include "base/tools.h"
#include "log_walk.h"
#include "monitor/home/passes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
    MIN_DURATION_S = 3, /* three times a shorter one is below the least time bound */
    PID_SLOTS = 4096,
    MAX_WORDS = 32, /* a script's name is among an interpreter's first arguments */
    MAX_EXECS = 8,
};

/* The strings of a LogStart. */
enum {
    EXECUTABLE,
    GIVEN_PATH,
    DIRECTORY,
    INPUT_PATH,
    FIRST_ARGUMENT
};

static const LogStart *start_of(const LogEvent *event) {
    return event && event->type == EVENT_START && event->length >= sizeof(LogStart)
               ? (const LogStart *)event->data
               : NULL;
}

static void note_program(int home, const LogEvent *event, int64_t duration) {
    const LogStart *start = start_of(event);
    const char *end = event->data + event->length;
    char *words[FIRST_ARGUMENT + MAX_WORDS + 1] = {0};
    size_t count = 0;
    for (const char *at = log_start_strings(start), *nul;
         count < FIRST_ARGUMENT + MAX_WORDS && count < FIRST_ARGUMENT + start->argument_count &&
         (nul = memchr(at, '\0', (size_t)(end - at)));
         at = nul + 1)
        words[count++] = (char *)at;
    if (count <= FIRST_ARGUMENT)
        return;
    char given[2 * PATH_MAX];
    char program[PATH_MAX];
    (void)snprintf(given, sizeof given, "%s/%s", *words[EXECUTABLE] == '/' ? "" : words[DIRECTORY],
                   words[EXECUTABLE]);
    if (realpath(given, program))
        passes_add_duration(home, program, words + FIRST_ARGUMENT, words[DIRECTORY], duration);
}

/* Notes each program that the process has been, from its last exec back to its first. A suite that
 * exits 1 has run its passing tests too, so any exit counts. */
static void note_process(EventLog *log, int home, EventId last, const LogExit *end) {
    const LogEvent *event = last && WIFEXITED(end->status) ? log_sound_event(log, last) : NULL;
    for (int i = 0; i < MAX_EXECS && start_of(event) && start_of(event)->pid == end->pid; i++) {
        const LogStart *start = start_of(event);
        /* Unsigned, because a damaged log may hold any time. */
        int64_t duration = (int64_t)((uint64_t)end->time - (uint64_t)start->time);
        if (duration >= MIN_DURATION_S * NS_PER_S && start->role == TOOL_NONE &&
            !(event->flags & START_IN_TOOL))
            note_program(home, event, duration);
        event = start->parent ? log_sound_event(log, start->parent) : NULL;
    }
}

void durations_note(EventLog *log, int home, int64_t duration) {
    static EventId starts[PID_SLOTS]; /* the newest with each pid */
    if (duration < MIN_DURATION_S * NS_PER_S)
        return;
    EventId id = 0;
    for (const LogEvent *event; (event = log_next_event(log, &id));) {
        const LogExit *end = (const LogExit *)event->data;
        if (start_of(event))
            starts[(unsigned)start_of(event)->pid % PID_SLOTS] = id;
        else if (event->type == EVENT_EXIT && event->length >= sizeof *end)
            note_process(log, home, starts[(unsigned)end->pid % PID_SLOTS], end);
    }
}

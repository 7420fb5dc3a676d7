/* Decides which processes of a failed command are faults. */
#include "capture.h"

#include "paths.h"

#include <signal.h>
#include <sys/wait.h>

enum {
    MAX_CASES = 100,
    SHELL_SIGNAL_BASE = 128,
};

static uint64_t bit_of(int signal) {
    return signal >= 1 && signal <= 64 ? UINT64_C(1) << (signal - 1) : 0;
}

static uint64_t interruptions(void) {
    return bit_of(SIGINT) | bit_of(SIGQUIT) | bit_of(SIGTERM) | bit_of(SIGHUP) | bit_of(SIGKILL);
}

/* Whether the process was ended by somebody else, or by a reader that went away. */
static bool was_stopped(const LogHeader *header, const Failure *failure) {
    uint64_t outside = interruptions() | bit_of(SIGPIPE) | header->received;
    int status = (int)failure->status;
    if (WIFSIGNALED(status))
        return (bit_of(WTERMSIG(status)) & (outside | bit_of(SIGUSR1) | bit_of(SIGUSR2))) != 0;
    if (failure->kind != KIND_EXIT && failure->kind != KIND_EXCEPTION)
        return false;
    return (header->received & interruptions()) || (header->flags & LOG_BROKEN_PIPE) ||
           (bit_of(WEXITSTATUS(status) - SHELL_SIGNAL_BASE) & outside);
}

/* NULL if the process passed or was stopped. */
static Failure *fault_of(const Capture *capture, Process *process) {
    const LogHeader *header = capture->trace->header;
    int status = process == capture->trace->command ? header->status : process->status;
    /* All that went to the command's stderr is this process's, if it is the command. */
    bool is_whole = process_final(process) == process_final(capture->trace->command) &&
                    header->error_tail.written > 0;
    g_autofree char *errors =
        trace_tail_text(is_whole ? &header->error_tail : process_final(process)->errors);
    g_autoptr(Failure) failure =
        status < 0 ? NULL : failure_classify(capture->trace, process, status, errors);
    return failure && !was_stopped(header, failure) ? g_steal_pointer(&failure) : NULL;
}

/* The processes that run compiled code from outside the environment. */
static GHashTable *find_programs(const Capture *capture) {
    GHashTable *programs = g_hash_table_new(NULL, NULL);
    FOR_EACH (Process, process, capture->trace->processes)
        if (!process->call && (process->parent || !process->successor) &&
            !capture_is_environment(capture, process->executable))
            g_hash_table_add(programs, process);
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->type == EVENT_READ && event->value == 0 && !event->process->call &&
            event->process->language == LANGUAGE_JAVA &&
            language_loads(LANGUAGE_JAVA, event->data) &&
            !capture_is_environment(capture, event->data))
            g_hash_table_add(programs, event->process);
    return programs;
}

/* Compiled, run and deleted, as by configure. */
static bool is_probe(const Capture *capture, const Process *process) {
    bool made = false;
    bool removed = false;
    FOR_EACH (const Event, event, capture->trace->events) {
        made |= event->process->call && event->index < process->first_event;
        removed |= event->type == EVENT_REMOVE && stamp_same_file(&event->stamp, &process->stamp);
    }
    return made && removed;
}

static bool has_failed_call(const Capture *capture, const Process *process) {
    FOR_EACH (const Process, other, capture->trace->processes)
        if (other->call == other && other->status != 0 && process_within(other, process))
            return true;
    return false;
}

/* A failure counts if it made all above it fail, and no other program of the project is above it:
 * that one would be the case. A script that went on to run more had expected a plain exit. */
static bool has_spread(GHashTable *programs, const Process *process, const Failure *failure) {
    for (; process->parent; process = process->parent) {
        const Process *parent = process->parent;
        if (g_hash_table_contains(programs, parent) ||
            (parent->successor != process && parent->status == 0))
            return false;
        if (parent->language != LANGUAGE_SHELL || failure_is_crash(failure))
            continue;
        FOR_EACH (const Process, sibling, parent->children)
            if (sibling->first_event >= process->end_event && sibling != process &&
                sibling->start.time > process->start.time &&
                g_hash_table_contains(programs, sibling))
                return false;
    }
    return true;
}

static void add_inner_cases(const Capture *capture, Entry *entry, bool *covers_command) {
    Process *command = capture->trace->command;
    g_autoptr(GHashTable) programs = find_programs(capture);
    FOR_EACH (Process, process, capture->trace->processes) {
        if (!g_hash_table_contains(programs, process) || entry->cases->len == MAX_CASES)
            continue;
        bool is_command = process == command || process == command->successor;
        *covers_command |= is_command;
        g_autoptr(Failure) failure = fault_of(capture, is_command ? command : process);
        if (!failure || !has_spread(programs, process, failure) || is_probe(capture, process) ||
            (!failure_is_crash(failure) && has_failed_call(capture, process)))
            continue;
        Case *test =
            capture_case(capture, is_command ? command : process, g_steal_pointer(&failure));
        if (test)
            g_ptr_array_add(entry->cases, test);
    }
}

void capture_faults(const Capture *capture, Entry *entry) {
    Process *command = capture->trace->command;
    g_autoptr(Failure) failure = fault_of(capture, command);
    if (!failure)
        return;
    bool covers_command = false;
    add_inner_cases(capture, entry, &covers_command);
    /* A command that builds would take its sources from the case, and could never be fixed. */
    if (covers_command || (capture->trace->header->flags & LOG_SAW_TOOL))
        return;
    Case *whole = capture_case(capture, command, g_steal_pointer(&failure));
    if (entry->cases->len > 0)
        entry->fallback = whole;
    else if (whole)
        g_ptr_array_add(entry->cases, whole);
}

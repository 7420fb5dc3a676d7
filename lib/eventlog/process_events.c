/* The events that open and close a process's record. */
#include "eventlog.h"

#include "sys.h"

#include <string.h>
#include <unistd.h>

static size_t strings_size(char *const *strings, uint32_t *count) {
    size_t size = 0;
    for (*count = 0; strings && strings[*count]; ++*count)
        size += strlen(strings[*count]) + 1;
    return size;
}

static char *put_strings(char *to, char *const *strings) {
    for (; strings && *strings; strings++) {
        size_t size = strlen(*strings) + 1;
        memcpy(to, *strings, size);
        to += size;
    }
    return to;
}

static void describe_process(LogStart *start) {
    start->time = clock_now(CLOCK_MONOTONIC);
    start->umask = (uint32_t)sys_call(SYS_umask, 077);
    sys_call(SYS_umask, start->umask);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        sys_call(SYS_prlimit64, 0, resource, 0, &start->limits[resource]);
}

EventId eventlog_add_start(EventLog *log, const StartFacts *facts) {
    char directory[PATH_MAX] = "";
    sys_call(SYS_getcwd, directory, sizeof directory);
    char input_path[PATH_MAX] = "";
    Stamp input = stamp_of_fd(STDIN_FILENO);
    if (S_ISREG(input.mode))
        sys_readlink(AT_FDCWD, "/proc/self/fd/0", input_path, sizeof input_path);
    char *const paths[] = {(char *)facts->executable, (char *)facts->given_path, directory,
                           input_path, NULL};
    char *const *variables = facts->flags & START_IN_CALL ? NULL : facts->variables;

    uint32_t arguments = 0;
    uint32_t others = 0;
    size_t length = sizeof(LogStart) + strings_size(paths, &others) +
                    strings_size(facts->arguments, &arguments) + strings_size(variables, &others);
    EventId id = 0;
    LogEvent *event = eventlog_reserve(log, length, &id);
    if (!event)
        return 0;
    LogStart *start = (LogStart *)event->data;
    start->pid = facts->pid;
    start->parent = log->address.process;
    start->role = facts->role;
    start->argument_count = arguments;
    start->input = input;
    if (S_ISREG(input.mode))
        start->input_offset = sys_call(SYS_lseek, STDIN_FILENO, 0, SEEK_CUR);
    if (!(facts->flags & START_IN_CALL))
        describe_process(start);
    put_strings(put_strings(put_strings(start->strings, paths), facts->arguments), variables);
    event->process = id;
    event->flags = (uint16_t)facts->flags;
    event->stamp = stamp_of_path(AT_FDCWD, facts->executable, 0);
    eventlog_publish(event, EVENT_START);
    return id;
}

void eventlog_add_exit(EventLog *log, int pid, int status) {
    LogEvent *event = eventlog_reserve(log, sizeof(LogExit), NULL);
    if (!event)
        return;
    *(LogExit *)event->data = (LogExit){pid, status, clock_now(CLOCK_MONOTONIC)};
    eventlog_publish(event, EVENT_EXIT);
}

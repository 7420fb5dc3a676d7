/* Writes the events for the start and the exit of a process (eventlog.h). */
#include "monitor/eventlog/eventlog.h"

#include "base/proc.h"
#include "base/sys.h"
#include "base/tools.h"

#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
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

void start_context_add_stream(StartContext *context, int number, int fd) {
    LogInherited *inherited = &context->inherited;
    if (number == STDOUT_FILENO)
        inherited->output = stamp_of_fd(fd);
    if (number == STDIN_FILENO)
        inherited->input = stamp_of_fd(fd);
    if (number == STDIN_FILENO && S_ISREG(inherited->input.mode)) {
        ProcPath link = proc_fd_path(0, fd);
        sys_readlink(AT_FDCWD, link.text, context->input_path, sizeof context->input_path);
        inherited->input_offset = sys_call(SYS_lseek, fd, 0, SEEK_CUR);
    }
    struct termios mode;
    if (sys_call(SYS_ioctl, fd, TCGETS, &mode) < 0)
        return;
    if (inherited->terminals == 0)
        inherited->terminal = stamp_of_fd(fd);
    inherited->terminals |= 1U << number;
}

void start_context_read(StartContext *context, bool in_tool) {
    LogInherited *inherited = &context->inherited;
    *inherited = (LogInherited){0};
    context->directory[0] = context->input_path[0] = '\0';
    sys_call(SYS_getcwd, context->directory, sizeof context->directory);
    if (in_tool)
        return;
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        start_context_add_stream(context, fd, fd);
    inherited->umask = (uint32_t)sys_call(SYS_umask, 077);
    sys_call(SYS_umask, inherited->umask);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        sys_call(SYS_prlimit64, 0, resource, 0, &inherited->limits[resource]);
}

static EventId write_start(EventLog *log, const StartFacts *facts, const StartContext *context) {
    char *const paths[] = {(char *)facts->executable, (char *)facts->given_path,
                           (char *)context->directory, (char *)context->input_path, NULL};
    char *const *variables = facts->flags & START_IN_TOOL ? NULL : facts->variables;

    uint32_t arguments = 0;
    uint32_t others = 0;
    size_t length = sizeof(LogStart) + strings_size(paths, &others) +
                    strings_size(facts->arguments, &arguments) + strings_size(variables, &others);
    EventId id = 0;
    LogEvent *event = eventlog_reserve(log, length, &id);
    if (!event)
        return 0;
    LogStart *start = (LogStart *)event->data;
    *start = (LogStart){.pid = facts->pid,
                        .parent = log->address.process,
                        .role = facts->role,
                        .argument_count = arguments,
                        .time = clock_now(CLOCK_MONOTONIC),
                        .inherited = context->inherited};
    put_strings(put_strings(put_strings(log_start_strings(start), paths), facts->arguments),
                variables);
    event->process = id;
    event->flags = (uint16_t)facts->flags;
    event->stamp = stamp_of_path(AT_FDCWD, facts->executable, 0);
    eventlog_publish(event, EVENT_START);
    return id;
}

EventId eventlog_add_start(EventLog *log, const StartFacts *facts) {
    if ((facts->flags & START_UNWATCHED) && tool_is_valgrind(facts->given_path))
        eventlog_flag(log, LOG_SAW_VALGRIND);
    if (facts->context)
        return write_start(log, facts, facts->context);
    StartContext own;
    start_context_read(&own, facts->flags & START_IN_TOOL);
    return write_start(log, facts, &own);
}

void eventlog_add_exit(EventLog *log, int pid, int status) {
    eventlog_add(log, EVENT_EXIT, 0, &(LogExit){pid, status, clock_now(CLOCK_MONOTONIC)},
                 sizeof(LogExit));
    if (status != 0 && !log->address.tool)
        eventlog_flag(log, LOG_SAW_FAILURE);
}

LogStart *eventlog_start(EventLog *log, EventId id) {
    LogEvent *event = id ? eventlog_event(log, id) : NULL;
    return event && event->type == EVENT_START ? (LogStart *)event->data : NULL;
}

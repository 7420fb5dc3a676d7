#include "monitor/observer/observer.h"

#include "base/paths.h"
#include "base/str.h"
#include "monitor/eventlog/run_folder.h"

#include <string.h>

enum {
    MAX_REPORT = 64 << 10,
    MAX_PARENT_MESSAGES = 4,
};

/* Sets `toolchain` to the PREFIX of PREFIX/bin/tool and the like, unless the developer works below
 * that. */
static void find_toolchain(Observer *observer, const char *executable, const char *directory) {
    const char *end = strstr(executable, "/libexec/");
    end = end ? end : NAMES_FIND_IN(helper_paths, executable);
    end = end ? end : strstr(executable, "/bin/");
    if (!end || path_is_system(executable))
        return;
    StrBuffer prefix = str_buffer(observer->toolchain, sizeof observer->toolchain);
    str_add_bytes(&prefix, executable, (size_t)(end - executable));
    if (path_below(directory, observer->toolchain))
        observer->toolchain[0] = '\0';
}

/* Whether a child of a build tool is part of its work. A TOOL_DRIVER also starts what it has built,
 * and programs such as git, which are not. */
static bool stays_in_tool(const Observer *observer, const char *executable) {
    const LogStart *parent = eventlog_start(observer->log, observer->log->address.process);
    return !parent || parent->role != TOOL_DRIVER || observer->role != TOOL_NONE ||
           NAMES_FIND_IN(helper_paths, executable);
}

static bool may_run_project_code(const StartFacts *facts) {
    const KnownNames *interpreter = tool_interpreter(facts->executable);
    if (!interpreter_is_shell(interpreter))
        return interpreter || !path_is_system(facts->executable);
    const char *script = interpreter_script(interpreter, facts->arguments);
    return script && !path_is_system(script);
}

void observer_start(Observer *observer, StartFacts facts) {
    EventLog *log = observer->log;
    LogAddress *address = &log->address;
    observer->pid = facts.pid;
    facts.role = observer->role = tool_role_of_command(facts.executable, facts.arguments);
    if (address->tool && !stays_in_tool(observer, facts.executable))
        address->tool = 0;
    facts.flags |= address->tool ? START_IN_TOOL : 0;
    StartContext own;
    if (!facts.context) {
        start_context_read(&own, address->tool);
        facts.context = &own;
    }
    address->process = eventlog_add_start(log, &facts);
    if (!address->tool && observer->role != TOOL_NONE && observer->role != TOOL_COPIER) {
        address->tool = address->process;
        run_folder_mark_build(log);
    }
    if (address->tool) {
        find_toolchain(observer, facts.executable, facts.context->directory);
        return;
    }
    const LogInherited *inherited = &facts.context->inherited;
    observer->may_run_project_code = may_run_project_code(&facts);
    observer->input = inherited->input;
    observer->output = observer->may_run_project_code ? inherited->output : (Stamp){0};
    observer->terminal = inherited->terminals ? inherited->terminal : log->header->terminal;
}

void observer_note_end(Observer *observer, int pid, int status) {
    eventlog_add_exit(observer->log, pid, status);
    observer->failed_child = pid;
    observer->parent_messages_left = status != 0 ? MAX_PARENT_MESSAGES : 0;
}

void observer_note_own_filter(Observer *observer) {
    EventLog *log = observer->log;
    LogEvent *start = log->address.process ? eventlog_event(log, log->address.process) : NULL;
    if (start)
        start->flags |= START_OWN_FILTER;
    /* A replay can find the files of a program, but not those that a build tool has read. */
    eventlog_flag(log, observer_in_tool(observer) ? LOG_LOST_EVENTS : LOG_OUTPUT_UNSURE);
}

void observer_note_report(Observer *observer, ReportKind kind, const char *const *parts,
                          char separator) {
    size_t size = 1;
    for (const char *const *part = parts; *part; part++)
        size += strlen(*part) + 1;
    size = size < MAX_REPORT ? size : MAX_REPORT;
    LogEvent *event = eventlog_reserve(observer->log, size, NULL);
    if (!event)
        return;
    StrBuffer text = str_buffer(event->data, size);
    for (; *parts; parts++) {
        str_add(&text, *parts);
        str_add_bytes(&text, &separator, 1);
    }
    event->value = (int32_t)kind;
    eventlog_publish(event, EVENT_REPORT);
    eventlog_flag(observer->log, LOG_SAW_REPORT);
}

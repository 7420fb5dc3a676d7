/* Wraps the calls by which a parent learns how a child ended, and those that run a shell. */
#include "base/str.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"
#include "monitor/eventlog/inject.h"
#include "wrap_exec.h"

#include <alloca.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t note_end(pid_t pid, int status) {
    exec_withdraw_unsure_start();
    if (pid >= 0 && (WIFEXITED(status) || WIFSIGNALED(status)) && monitor_is_on())
        observer_note_end(&monitor.observer, pid, status);
    return pid;
}

#define WRAP_WAIT(name, parameters, arguments)                                                     \
    WRAP(pid_t, name, parameters) {                                                                \
        int unasked = 0;                                                                           \
        status = status ? status : &unasked;                                                       \
        pid_t child = CALL_REAL(name, arguments);                                                  \
        return child > 0 ? library_seen_pid(note_end(child, *status)) : child;                     \
    }

WRAP_WAIT(wait, (int *status), (status))
WRAP_WAIT(waitpid, (pid_t pid, int *status, int flags), (library_real_pid(pid), status, flags))
WRAP_WAIT(wait3, (int *status, int flags, void *usage), (status, flags, usage))
WRAP_WAIT(wait4, (pid_t pid, int *status, int flags, void *usage),
          (library_real_pid(pid), status, flags, usage))

WRAP(int, waitid, (idtype_t type, id_t id, siginfo_t *child, int flags)) {
    bool is_pid = type == P_PID || type == P_PGID;
    int result = REAL(waitid)(type, is_pid ? (id_t)library_real_pid((pid_t)id) : id, child, flags);
    if (result < 0 || !child || child->si_pid <= 0)
        return result;
    if (child->si_code == CLD_EXITED)
        note_end(child->si_pid, W_EXITCODE(child->si_status, 0));
    else if (child->si_code == CLD_KILLED || child->si_code == CLD_DUMPED)
        note_end(child->si_pid, W_EXITCODE(0, child->si_status));
    child->si_pid = library_seen_pid(child->si_pid);
    return result;
}

enum {
    MAX_ARGUMENT = 128 << 10, /* the kernel's limit on one string */
    QUOTED_QUOTE = sizeof "'\\''" - 1,
};

static void add_quoted(StrBuffer *line, const char *text) {
    str_add(line, " '");
    for (const char *quote; (quote = strchr(text, '\'')); text = quote + 1) {
        str_add_bytes(line, text, (size_t)(quote - text));
        str_add(line, "'\\''");
    }
    str_add(line, text);
    str_add(line, "'");
}

static size_t line_size(const char *command) {
    size_t capacity = inject_memory_size(environ) + 64;
    for (; *command; command++)
        capacity += *command == '\'' ? QUOTED_QUOTE : 1;
    return capacity;
}

/* system and popen pass `environ` from inside libc, and changing that would race with other
 * threads. So their command is rewritten: it exports the monitor's variables, and executes a
 * second, monitored shell. */
static const char *monitored_line(const char *command, char *text, size_t capacity) {
    StrBuffer line = str_buffer(text, capacity);
    str_add(&line, "export");
    for (char **entry = inject_add(&monitor.log, environ, alloca(inject_memory_size(environ)));
         *entry; entry++)
        if (inject_owns(*entry))
            add_quoted(&line, *entry);
    str_add(&line, "; exec /bin/sh -c --");
    add_quoted(&line, command);
    str_add(&line, " sh");
    return line.overflow || line.length >= MAX_ARGUMENT ? command : text;
}

#define MONITORED(command)                                                                         \
    ((command) && monitor_files() && line_size(command) < MAX_ARGUMENT                             \
         ? monitored_line(command, alloca(line_size(command)), line_size(command))                 \
         : (command))

WRAP(int, system, (const char *command)) {
    const char *line = MONITORED(command);
    int status = REAL(system)(line);
    if (command && status != -1)
        note_end(0, status);
    return status;
}

WRAP(FILE *, popen, (const char *command, const char *mode)) {
    const char *line = MONITORED(command);
    return REAL(popen)(line, mode);
}

WRAP(int, pclose, (FILE * stream)) {
    int status = REAL(pclose)(stream);
    if (status != -1)
        note_end(0, status);
    return status;
}

/* Wraps the calls that start programs. Each passes the monitor on, or notes that the program runs
 * unwatched. Buffers are on the stack, because a child of vfork that execs can free nothing. */
#include "wrap_exec.h"

#include "base/proc.h"
#include "base/program.h"
#include "base/str.h"
#include "base/sys.h"
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/launch.h"
#include "own_filter.h"
#include "thread_label.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

/* Chooses the route for a program. If `found` is not NULL, the name is searched for in PATH, and
 * the result is written there. */
static Launch examine(const char *name, char *found, char *const *arguments,
                      char *const *variables) {
    if (own_filter_is_installed())
        return (Launch){ROUTE_OWN_FILTER, name, arguments, variables};
    Launch launch = {ROUTE_UNCHANGED, found ? found : name, arguments, variables};
    if (!monitor_is_on() || !name)
        return launch;
    const char *search = environ_value(environ, "PATH");
    launch.route = found && !program_find(name, search, found, PATH_MAX)
                       ? ROUTE_PRELOAD
                       : launch_route(&monitor.log, launch.path, search);
    return launch;
}

/* Returns the event, or 0. */
static EventId note_if_unwatched(const Launch *launch, long pid) {
    if (launch->route == ROUTE_UNWATCHED)
        return launch_note_unwatched(&monitor.log, launch, (int)pid, 0, NULL);
    return launch->route == ROUTE_OWN_FILTER && launch->path && launch->path[0] && monitor_is_on()
               ? launch_note_unwatched(&monitor.log, launch, (int)pid, START_OWN_FILTER,
                                       own_filter_start_context())
               : 0;
}

/* The start that may have to be withdrawn (wrap_exec.h). Under the program's own filter, it cannot
 * be known beforehand whether exec will succeed, or whether this is a child of vfork, whose id is
 * unknown. In both cases this variable survives the exec. */
static PER_THREAD EventId unsure_start;

void exec_withdraw_unsure_start(void) {
    LogEvent *start = unsure_start ? eventlog_event(&monitor.log, unsure_start) : NULL;
    if (start)
        eventlog_publish(start, EVENT_UNFINISHED);
    unsure_start = 0;
}

static void note_before_exec(const Launch *launch) {
    exec_withdraw_unsure_start();
    EventId start = note_if_unwatched(launch, sys_call(SYS_getpid));
    unsure_start = launch->route == ROUTE_OWN_FILTER ? start : 0;
}

static int note_failed_exec(int result) {
    exec_withdraw_unsure_start();
    return result;
}

#define PREPARED(launch)                                                                           \
    ((launch).route == ROUTE_UNCHANGED                                                             \
         ? (launch)                                                                                \
         : launch_prepare(&monitor.log, &(launch), alloca(launch_memory_size(&(launch)))))

/* A search is left to libc, which knows what to do with a script that has no `#!` line. */
#define WRAP_EXEC(name, found)                                                                     \
    WRAP(int, name, (const char *path, char *const *arguments, char *const *variables)) {          \
        Launch launch = examine(path, found, arguments, variables);                                \
        Launch real = PREPARED(launch);                                                            \
        note_before_exec(&launch);                                                                 \
        return note_failed_exec(REAL(name)(launch.route == ROUTE_FILTER ? real.path : path,        \
                                           real.arguments, real.variables));                       \
    }

WRAP_EXEC(execve, NULL)
WRAP_EXEC(execvpe, alloca(PATH_MAX))

/* For an exec by descriptor. It never goes through the trampoline, because the descriptor may be
 * closed by then. */
static Launch examine_at(int dir, const char *path, char found[PATH_MAX], char *const *arguments,
                         char *const *variables) {
    StrBuffer buffer = str_buffer(found, PATH_MAX);
    if (dir != AT_FDCWD && path[0] != '/') {
        buffer.length = (size_t)sys_readlink(AT_FDCWD, proc_fd_path(0, dir).text, found, PATH_MAX);
        str_add(&buffer, path[0] ? "/" : "");
    }
    str_add(&buffer, path);
    /* Under the program's own filter the folder's path cannot be read, so the start is not
     * noted. */
    if (own_filter_is_installed() && dir != AT_FDCWD && path[0] != '/')
        found[0] = '\0';
    Launch launch = examine(found, NULL, arguments, variables);
    launch.route = launch.route == ROUTE_FILTER ? ROUTE_UNWATCHED : launch.route;
    note_before_exec(&launch);
    return launch;
}

WRAP(int, fexecve, (int fd, char *const *arguments, char *const *variables)) {
    Launch launch = examine_at(fd, "", alloca(PATH_MAX), arguments, variables);
    Launch real = PREPARED(launch);
    return note_failed_exec(REAL(fexecve)(fd, arguments, real.variables));
}

WRAP(int, execveat,
     (int dir, const char *path, char *const *arguments, char *const *variables, int flags)) {
    Launch launch = examine_at(dir, path ? path : "", alloca(PATH_MAX), arguments, variables);
    Launch real = PREPARED(launch);
    return note_failed_exec(REAL(execveat)(dir, path, arguments, real.variables, flags));
}

REPLACE(int, execv, (const char *path, char *const *arguments)) {
    return wrap_execve(path, arguments, environ);
}

REPLACE(int, execvp, (const char *name, char *const *arguments)) {
    return wrap_execvpe(name, arguments, environ);
}

typedef int Exec(const char *path, char *const *arguments, char *const *variables);

/* `variables` is NULL if they follow the arguments in the list. */
static int exec_list(Exec *exec, const char *path, char *first, va_list rest, char ***variables) {
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, char *))
        count++;
    va_end(counted);
    char *arguments[count];
    arguments[0] = first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, arguments, variables ? *variables : va_arg(rest, char **));
}

#define REPLACE_EXEC_LIST(name, exec, variables)                                                   \
    REPLACE(int, name, (const char *path, char *first, ...)) {                                     \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, rest, variables);                                \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

REPLACE_EXEC_LIST(execl, wrap_execve, &environ)
REPLACE_EXEC_LIST(execlp, wrap_execvpe, &environ)
REPLACE_EXEC_LIST(execle, wrap_execve, NULL)

#define WRAP_SPAWN(name, found)                                                                    \
    WRAP(int, name,                                                                                \
         (pid_t * pid, const char *path, const void *actions, const void *attributes,              \
          char *const *arguments, char *const *variables)) {                                       \
        Launch launch = examine(path, found, arguments, variables);                                \
        Launch real = PREPARED(launch);                                                            \
        pid_t child = 0;                                                                           \
        int error =                                                                                \
            REAL(name)(pid ? pid : &child, launch.route == ROUTE_FILTER ? real.path : path,        \
                       actions, attributes, real.arguments, real.variables);                       \
        if (!error)                                                                                \
            note_if_unwatched(&launch, pid ? *pid : child);                                        \
        return error;                                                                              \
    }

WRAP_SPAWN(posix_spawn, NULL)
WRAP_SPAWN(posix_spawnp, alloca(PATH_MAX))

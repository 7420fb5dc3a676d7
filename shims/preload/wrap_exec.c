/* The calls that start programs: each hands the monitor on, or notes a program that it cannot
 * enter. Buffers are on the stack, since a vfork child that execs can free nothing. */
#include "access.h"
#include "inject.h"
#include "interpose.h"
#include "monitor.h"
#include "program.h"
#include "sys.h"
#include "words.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

typedef struct {
    Place place;
    bool searches; /* the path is looked up in PATH */
    char *const *arguments;
    char *const *variables;
    ProgramKind kind;
} Launch;

/* Out of line, so that the path's buffer is gone before the real call. With `pid` 0, only finds
 * the kind. */
__attribute__((noinline)) static void examine(Launch *launch, int pid) {
    char found[PATH_MAX];
    Place place = launch->place;
    if (launch->searches) {
        if (!program_find(place.path, words_variable(environ, "PATH"), found, sizeof found))
            return;
        place.path = found;
    } else if (!place.path[0]) {
        WordBuffer buffer = words_buffer(found, sizeof found);
        words_add(&buffer, "/proc/self/fd/");
        words_add_number(&buffer, (uint64_t)place.dir, 10);
        place.path = found;
    }
    launch->kind = program_kind(place.dir, place.path);
    if (launch->kind != PROGRAM_SEALED || pid == 0)
        return;
    access_note_code(place.path, place.path);
    StartFacts facts = {.pid = pid,
                        .executable = place.path,
                        .given_path = place.path,
                        .arguments = launch->arguments,
                        .variables = launch->variables,
                        .role = monitor_in_call() ? tool_role(place.path) : TOOL_NONE,
                        .flags = START_UNWATCHED | (monitor_in_call() ? START_IN_CALL : 0)};
    eventlog_add_start(&monitor.log, &facts);
}

/* A program that looks missing may still be there after a spawn's change of directory. */
static bool hands_on(Launch *launch, int pid) {
    if (!monitor_is_on() || !launch->place.path)
        return false;
    examine(launch, pid);
    return launch->kind != PROGRAM_SEALED;
}

#define VARIABLES_FOR(launch, pid)                                                                 \
    (hands_on(&(launch), pid)                                                                      \
         ? inject_add(&monitor.log, (launch).variables, alloca(inject_room((launch).variables)))   \
         : (launch).variables)

#define RETURN_EXEC(dir, path, searches, call)                                                     \
    Launch launch = {{dir, path}, searches, arguments, variables, PROGRAM_MISSING};                \
    variables = VARIABLES_FOR(launch, (int)sys_call(SYS_getpid));                                  \
    return call

WRAP(int, execve, (const char *path, char *const *arguments, char *const *variables)) {
    RETURN_EXEC(AT_FDCWD, path, false, REAL(execve)(path, arguments, variables));
}

WRAP(int, execvpe, (const char *name, char *const *arguments, char *const *variables)) {
    RETURN_EXEC(AT_FDCWD, name, true, REAL(execvpe)(name, arguments, variables));
}

WRAP(int, fexecve, (int fd, char *const *arguments, char *const *variables)) {
    RETURN_EXEC(fd, "", false, REAL(fexecve)(fd, arguments, variables));
}

WRAP(int, execveat,
     (int dir, const char *path, char *const *arguments, char *const *variables, int flags)) {
    RETURN_EXEC(dir, path, false, REAL(execveat)(dir, path, arguments, variables, flags));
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

#define WRAP_SPAWN(name, searches)                                                                 \
    WRAP(int, name,                                                                                \
         (pid_t * pid, const char *path, const void *actions, const void *attributes,              \
          char *const *arguments, char *const *variables)) {                                       \
        Launch launch = {{AT_FDCWD, path}, searches, arguments, variables, PROGRAM_MISSING};       \
        pid_t child = 0;                                                                           \
        variables = VARIABLES_FOR(launch, 0);                                                      \
        int error =                                                                                \
            REAL(name)(pid ? pid : &child, path, actions, attributes, arguments, variables);       \
        if (!error && launch.kind == PROGRAM_SEALED)                                               \
            examine(&launch, pid ? *pid : child);                                                  \
        return error;                                                                              \
    }

WRAP_SPAWN(posix_spawn, false)
WRAP_SPAWN(posix_spawnp, true)

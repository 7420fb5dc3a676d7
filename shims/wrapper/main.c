/* `afid`: runs a command under a monitor, or hands over to afid's own commands.
 *
 * It is static: every wrapped command pays for its start, and the developer's LD_PRELOAD and
 * LD_LIBRARY_PATH are meant for the command alone. */
#include "base/exec.h"
#include "base/proc.h"
#include "base/program.h"
#include "monitor/home/opt_in.h"
#include "nested.h"
#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMAND_LINE_PROGRAM "afid-cli"

enum {
    EXIT_TROUBLE = 2,
};

static int run_own_command(char **arguments) {
    char path[PATH_MAX] = COMMAND_LINE_PROGRAM;
    if (home_helper(COMMAND_LINE_PROGRAM, path))
        execv(path, arguments);
    dprintf(STDERR_FILENO, "afid: cannot start %s: %s\n", path, strerror(errno));
    return EXIT_TROUBLE;
}

/* A shell puts a program's own path into `_`, so the command should find its path there, and not
 * afid's. */
static void correct_own_path(const char *program) {
    Stamp named = stamp_of_path(AT_FDCWD, getenv("_") ? getenv("_") : "", 0);
    Stamp wrapper = stamp_of_path(AT_FDCWD, "/proc/self/exe", 0);
    if (named.mode && stamp_same_file(&named, &wrapper))
        setenv("_", program, 1);
}

static _Noreturn void exec_launch(EventLog *log, const Launch *launch) {
    void *memory = malloc(launch_memory_size(launch));
    Launch real = memory ? launch_prepare(log, launch, memory) : *launch;
    exec_command(real.path, real.arguments, real.variables);
}

static _Noreturn void run_in_outer_log(EventLog *outer, const Watch *watch) {
    Launch launch = watch_launch(watch, outer);
    if (launch.route == ROUTE_UNWATCHED)
        launch_note_unwatched(outer, &launch, getpid(), 0, NULL);
    exec_launch(outer, &launch);
}

static void exec_watched(void *context) {
    Watch *watch = context;
    Launch launch = watch_launch(watch, &watch->log);
    watch_note_start(watch);
    exec_launch(&watch->log, &launch);
}

static _Noreturn void run_watched(Watch *watch) {
    Child child;
    watch_reserve_streams(watch);
    child_prepare(&child);
    bool is_watched = watch_begin(watch);
    int error = is_watched ? child_start(&child, exec_watched, watch) : 0;
    if (error)
        dprintf(STDERR_FILENO, "afid: this command is not recorded: %s\n", strerror(error));
    if (!is_watched || error) {
        child_restore_signals(&child);
        exec_command(watch->program, watch->options.command, environ);
    }
    watch_follow(watch, &child);
    watch_end(watch, &child);
    child_mirror_exit(&child);
}

static bool find_program(Watch *watch) {
    const Options *options = &watch->options;
    /* The compiler shims add nothing under a wrapper, and a build folder would remember their
     * paths. */
    if (getenv("PATH"))
        opt_in_drop_shims(getenv("PATH"));
    return program_find(options->program ? options->program : options->command[0],
                        options->program ? "" : getenv("PATH"), watch->program,
                        sizeof watch->program);
}

/* The daemon makes most decisions, and may have been started without the variable. */
static void pass_on_debug_request(void) {
    const char *level = getenv("AFID_LOG");
    char path[HOME_PATH_MAX];
    int home = level && strcmp(level, "debug") == 0 && home_find(path) == 0 ? home_open(path) : -1;
    if (home >= 0) {
        home_write_file(home, HOME_DEBUG, "", 0);
        close(home);
    }
}

int main(int count, char **arguments) {
    (void)count;
    static Watch watch;
    EventLog *outer = nested_find_outer();
    watch.options = options_parse(arguments);
    if (!watch.options.is_disabled)
        pass_on_debug_request();
    char **command = watch.options.command;
    if (!command)
        return run_own_command(arguments);

    bool found = find_program(&watch);
    const char *meant = !found && command == arguments + 1 && !strchr(command[0], '/')
                            ? options_meant_command(command[0])
                            : NULL;
    if (meant) {
        dprintf(STDERR_FILENO, "afid: %s: command not found; did you mean `afid %s`?\n", command[0],
                meant);
        return EXIT_NOT_FOUND;
    }
    if (!found || program_kind(AT_FDCWD, watch.program) == PROGRAM_MISSING)
        exec_command(found ? watch.program : NULL, command, environ);
    correct_own_path(watch.program);
    if (outer && nested_join(outer, &watch.options))
        run_in_outer_log(outer, &watch);
    if (watch.options.is_disabled || (!watch.options.expect && proc_is_supervised()))
        exec_command(watch.program, command, environ);
    if (watch.options.expect && !expected_load(&watch.expected, watch.options.expect))
        return EXIT_TROUBLE;
    run_watched(&watch);
}

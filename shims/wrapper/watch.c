#include "watch.h"

#include "base/program.h"
#include "base/sys.h"
#include "base/tools.h"
#include "durations.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/home/capture_limits.h"
#include "monitor/home/notices.h"
#include "monitor/home/passes.h"
#include "monitor/home/running.h"
#include "printed.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY "libafid-preload.so"
#define TRAMPOLINE "afid-enter"

enum {
    MAX_OWN_DESCRIPTORS = 20
};

static bool complain(const char *what, const char *thing, int error) {
    dprintf(STDERR_FILENO, "afid: this command is not recorded: %s%s: %s\n", what, thing,
            strerror(error));
    return false;
}

void watch_reserve_streams(Watch *watch) {
    start_context_read(&watch->context, false);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        watch->streams[fd] = stamp_of_fd(fd);
        if (watch->streams[fd].mode == 0)
            sys_open(AT_FDCWD, "/dev/null", O_RDWR);
    }
    watch->notices = !watch->options.quiet && (watch->context.inherited.terminals >> STDERR_FILENO);
}

/* Writes the path of a helper. A path that LD_PRELOAD cannot hold, or that is too long for the
 * header, is replaced by /proc/PID/fd/N of the wrapper. */
static bool name_helper(const char *name, char *text, size_t size) {
    char path[PATH_MAX];
    if (!home_helper(name, path) || access(path, R_OK) < 0)
        return complain("cannot find ", name, errno);
    if (!strpbrk(path, " :$") && strlen(path) < size)
        memcpy(text, path, strlen(path) + 1);
    else
        (void)snprintf(text, size, "/proc/%d/fd/%d", getpid(), open(path, O_RDONLY | O_CLOEXEC));
    return true;
}

static void describe_run(Watch *watch, int64_t now) {
    CaptureLimits limits;
    if (!capture_limits_load(watch->home, &limits)) {
        recorder_save_limits();
        capture_limits_load(watch->home, &limits);
    }
    const LogInherited *inherited = &watch->context.inherited;
    LogHeader *header = watch->log.header;
    header->max_size = limits.max_size;
    header->max_input = limits.max_input;
    header->input = watch->streams[STDIN_FILENO];
    header->output = watch->streams[STDOUT_FILENO];
    header->errors = watch->streams[STDERR_FILENO];
    header->any_terminal = stamp_of_path(AT_FDCWD, "/dev/tty", 0);
    header->terminal = inherited->terminals ? inherited->terminal : header->any_terminal;
    header->started = now;
    header->flags = (watch->notices ? LOG_NOTICES : 0) |
                    (watch->options.monitor == MONITOR_PRELOAD ? LOG_NO_FILTER : 0);
    memcpy(header->home, watch->home_path, strlen(watch->home_path) + 1);
    (void)snprintf(watch->run, sizeof watch->run, "%020" PRId64 "-%d", now, getpid());
    memcpy(header->run, watch->run, sizeof header->run);
}

bool watch_begin(Watch *watch) {
    int error = home_find(watch->home_path);
    if (error)
        return complain("no usable AFID_HOME or HOME", "", error);
    int64_t now = clock_now(CLOCK_REALTIME);
    watch->home = home_open(watch->home_path);
    int lock = watch->home < 0 ? watch->home : running_announce(watch->home, now);
    if (lock < 0)
        return complain("cannot write to ", watch->home_path, -lock);
    error = eventlog_create(&watch->log, (uint64_t)now);
    if (error)
        return complain("cannot make the event log", "", -error);
    LogHeader *header = watch->log.header;
    if (!name_helper(LIBRARY, header->library, sizeof header->library) ||
        !name_helper(TRAMPOLINE, header->trampoline, sizeof header->trampoline))
        return false;
    describe_run(watch, now);

    /* The first event stands for the command as a whole, and is the parent of its first program. */
    StartFacts facts = {.executable = watch->program,
                        .given_path = watch->program,
                        .arguments = watch->options.command,
                        .variables = environ,
                        .flags = START_UNWATCHED,
                        .context = &watch->context};
    watch->log.address.process = eventlog_add_start(&watch->log, &facts);
    if (watch->options.expect)
        expected_move_to_log(&watch->expected, &watch->log);
    watch->supervisor = supervisor_new(&watch->log);
    watch->started = watch->activity.sampled = clock_now(CLOCK_MONOTONIC);
    return true;
}

Launch watch_launch(const Watch *watch, EventLog *log) {
    Route route = launch_route(log, watch->program, getenv("PATH"));
    if (watch->options.monitor == MONITOR_SECCOMP && !eventlog_has(log, LOG_NO_FILTER) &&
        !tool_is_debugger(watch->program) &&
        program_kind(AT_FDCWD, watch->program) != PROGRAM_UNWATCHABLE)
        route = ROUTE_FILTER;
    return (Launch){route, watch->program, watch->options.command, environ};
}

void watch_note_start(Watch *watch) {
    LogStart *start = eventlog_start(&watch->log, watch->log.address.process);
    if (start)
        start->pid = getpid();
}

/* Closes the inherited descriptors, which only the command should hold open, such as the end of a
 * pipe. Those marked close-on-exec are the wrapper's own. */
static void release_descriptors(const Watch *watch) {
    /* The wrapper's own descriptors each took the lowest free number, so none lies beyond this
     * loop. */
    int fd = STDERR_FILENO + 1;
    for (int free_or_own = 0; free_or_own < MAX_OWN_DESCRIPTORS; fd++)
        if (fcntl(fd, F_GETFD) == 0)
            close(fd);
        else
            free_or_own++;
    closefrom(fd);
    /* A file on stdin is kept, for the recorder to copy. */
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (!S_ISREG(watch->streams[STDIN_FILENO].mode))
        dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    if (watch->streams[STDERR_FILENO].mode == 0)
        dup2(null, STDERR_FILENO);
    close(null);
}

void watch_follow(Watch *watch, Child *child) {
    release_descriptors(watch);
    ToolRole role = tool_role(watch->program);
    if (role != TOOL_NONE && role != TOOL_COPIER)
        recorder_prepare(&watch->recorder, watch->log.address.fd);
    watch->script_copier = script_copier_make(watch->started);
    for (ChildState state = CHILD_RUNS; state != CHILD_ENDED;) {
        int64_t due = activity_due(&watch->activity);
        supervisor_serve(watch->supervisor, child->signals,
                         due < watch->script_copier.due ? due : watch->script_copier.due);
        state = child_poll(child);
        if (state == CHILD_RUNS) {
            activity_sample(&watch->activity, &watch->log, child->pid);
            script_copier_run(&watch->script_copier, &watch->log);
        } else if (state == CHILD_STOPPED) {
            supervisor_settle(watch->supervisor);
            int64_t before = clock_now(CLOCK_MONOTONIC);
            child_mirror_stop(child);
            watch->activity.sampled += clock_now(CLOCK_MONOTONIC) - before;
        }
    }
    eventlog_add_exit(&watch->log, child->pid, child->status);
    supervisor_free(watch->supervisor);
}

static void remove_run_folder(const Watch *watch) {
    char path[96];
    (void)snprintf(path, sizeof path, RUNS_FOLDER "/%.48s", watch->run);
    DIR *folder = home_open_folder(watch->home, path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    unlinkat(watch->home, path, AT_REMOVEDIR);
}

static bool is_worth_recording(const Watch *watch, const Child *child) {
    const EventLog *log = &watch->log;
    const char *skipping = getenv("AFID_SKIP_STATUS");
    if (skipping && WIFEXITED(child->status) &&
        WEXITSTATUS(child->status) == strtol(skipping, NULL, 10) && child->status != 0)
        return eventlog_has(log, LOG_SAW_REPORT);
    return child->status != 0 ||
           eventlog_has(log, LOG_SAW_TOOL | LOG_SAW_REPORT | LOG_SAW_VALGRIND | LOG_EXPECTS) ||
           (eventlog_has(log, LOG_SAW_WRAPPER) && eventlog_has(log, LOG_SAW_FAILURE)) ||
           (watch->activity.saw_busy && (child->received & LOG_INTERRUPTIONS));
}

void watch_end(Watch *watch, const Child *child) {
    int64_t duration = clock_now(CLOCK_MONOTONIC) - watch->started;
    LogHeader *header = watch->log.header;
    /* The command may have overwritten these, as the log is mapped into its memory. */
    header->status = child->status;
    header->received = child->received;
    memcpy(header->run, watch->run, sizeof header->run);
    memcpy(header->home, watch->home_path, strlen(watch->home_path) + 1);
    eventlog_flag(&watch->log, LOG_CLOSED);

    Printed printed = child->status == 0 ? printed_look(&watch->log, watch->context.directory)
                                         : PRINTED_NO_FAILURE;
    char program[PATH_MAX];
    if (child->status == 0 && !(child->received & LOG_INTERRUPTIONS) &&
        realpath(watch->program, program))
        passes_add(watch->home, program, watch->options.command, duration,
                   eventlog_has(&watch->log, LOG_EXPECTS) || printed == PRINTED_FAILURE_WORDS
                       ? 0
                       : passes_command_key(watch->context.directory, watch->options.command, ""));
    if (!(child->received & LOG_INTERRUPTIONS))
        durations_note(&watch->log, watch->home, duration);
    if (watch->notices)
        notices_print(watch->home);
    if (printed != PRINTED_NO_FAILURE || is_worth_recording(watch, child))
        recorder_record(&watch->recorder, watch->log.address.fd);
    else if (faccessat(watch->home, HOME_ASLEEP, F_OK, 0) == 0)
        recorder_wake_daemon();
    recorder_cancel(&watch->recorder);
    if (eventlog_has(&watch->log, LOG_HAS_RUN_FOLDER))
        remove_run_folder(watch);
}

#include "watch.h"

#include "capture_limits.h"
#include "inject.h"
#include "notices.h"
#include "passes.h"
#include "running.h"
#include "stash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define RECORDER "afid-record"
#define LIBRARY "libafid-preload.so"

static bool complain(const char *what, const char *thing, int error) {
    dprintf(STDERR_FILENO, "afid: this command is not recorded: %s%s: %s\n", what, thing,
            strerror(error));
    return false;
}

/* The recorder gets none of the variables that would change how a program of ours runs. */
static char **recorder_variables(void) {
    static const char *const kept[] = {"AFID_", "XDG_", "HOME=", "PATH=", "LANG=", "LC_"};
    static char *variables[64];
    size_t count = 0;
    for (char **entry = environ; *entry && count + 1 < sizeof variables / sizeof *variables;
         entry++)
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (strncmp(*entry, kept[i], strlen(kept[i])) == 0)
                variables[count++] = *entry;
    return variables;
}

/* Signals stay blocked in the recorder, so a second Ctrl-C does not cut it short. */
static void run_recorder(const char *mode, int log_fd) {
    char path[PATH_MAX];
    char fd_text[16];
    (void)snprintf(fd_text, sizeof fd_text, "%d", log_fd);
    char *arguments[] = {RECORDER, (char *)mode, fd_text, NULL};
    if (log_fd >= 0)
        fcntl(log_fd, F_SETFD, 0);
    pid_t pid = 0;
    int error = home_helper(RECORDER, path)
                    ? posix_spawn(&pid, path, NULL, NULL, arguments, recorder_variables())
                    : ENOENT;
    int status = 0;
    if (error)
        complain("cannot start ", RECORDER, error);
    else if (waitpid(pid, &status, 0) == pid && WIFSIGNALED(status))
        dprintf(STDERR_FILENO, "afid: this command is not recorded: %s: %s\n", RECORDER,
                strsignal(WTERMSIG(status)));
}

/* A closed stdin, stdout or stderr must stay closed, for the command and for our messages. */
static int above_stdio(int fd) {
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return moved < 0 ? -EMFILE : moved;
}

static bool name_library(Watch *watch) {
    LogHeader *header = watch->log.header;
    char path[PATH_MAX];
    if (!home_helper(LIBRARY, path) || access(path, R_OK) < 0)
        return complain("cannot find ", LIBRARY, errno);
    watch->library_fd = -1;
    if (!strpbrk(path, " :$") && strlen(path) < sizeof header->library) {
        memcpy(header->library, path, strlen(path) + 1);
        return true;
    }
    watch->library_fd = above_stdio(open(path, O_RDONLY | O_CLOEXEC));
    (void)snprintf(header->library, sizeof header->library, "/proc/%d/fd/%d", getpid(),
                   watch->library_fd);
    return true;
}

static void describe_run(Watch *watch, int64_t now) {
    CaptureLimits limits;
    if (!capture_limits_load(watch->home, &limits)) {
        run_recorder("limits", -1);
        capture_limits_load(watch->home, &limits);
    }
    LogHeader *header = watch->log.header;
    header->max_size = limits.max_size;
    header->max_input = limits.max_input;
    header->input = stamp_of_fd(STDIN_FILENO);
    header->output = stamp_of_fd(STDOUT_FILENO);
    header->errors = stamp_of_fd(STDERR_FILENO);
    header->started = now;
    header->flags = watch->notices ? LOG_NOTICES : 0;
    memcpy(header->home, watch->home_path, strlen(watch->home_path) + 1);
    (void)snprintf(watch->run, sizeof watch->run, "%020" PRId64 "-%d", now, getpid());
    memcpy(header->run, watch->run, sizeof header->run);
}

bool watch_begin(Watch *watch) {
    int error = home_find(watch->home_path);
    if (error)
        return complain("no usable AFID_HOME or HOME", "", error);
    int64_t now = clock_now(CLOCK_REALTIME);
    watch->home = above_stdio(home_open(watch->home_path));
    watch->running =
        watch->home < 0 ? watch->home : above_stdio(running_announce(watch->home, now));
    if (watch->running < 0)
        return complain("cannot write to ", watch->home_path, -watch->running);
    error = eventlog_create(&watch->log, (uint64_t)now);
    if (error)
        return complain("cannot make the event log", "", -error);
    watch->log.address.fd = above_stdio(watch->log.address.fd);
    if (!name_library(watch))
        return false;
    describe_run(watch, now);

    /* The first event stands for the command as a whole, and is the parent of its first program. */
    StartFacts facts = {.executable = watch->program,
                        .given_path = watch->program,
                        .arguments = watch->command,
                        .variables = environ,
                        .flags = START_UNWATCHED};
    watch->log.address.process = eventlog_add_start(&watch->log, &facts);
    void *room = watch->kind == PROGRAM_DYNAMIC ? malloc(inject_room(environ)) : NULL;
    watch->variables = room ? inject_add(&watch->log, environ, room) : environ;
    watch->started = clock_now(CLOCK_MONOTONIC);
    return true;
}

void watch_note_start(void *context) {
    Watch *watch = context;
    LogEvent *start = eventlog_event(&watch->log, watch->log.address.process);
    if (start && start->type == EVENT_START)
        ((LogStart *)start->data)->pid = getpid();
}

void watch_release_descriptors(const Watch *watch) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        bool ours = fd == dirfd(folder) || fd == watch->home || fd == watch->running ||
                    fd == watch->log.address.fd || fd == watch->library_fd;
        if (entry->d_name[0] != '.' && fd > STDERR_FILENO && !ours)
            close(fd);
    }
    closedir(folder);
    /* A file on stdin is kept, for the recorder to copy. */
    int null = above_stdio(open("/dev/null", O_RDWR | O_CLOEXEC));
    if (!S_ISREG(watch->log.header->input.mode))
        dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    if (watch->log.header->errors.mode == 0)
        dup2(null, STDERR_FILENO);
    close(null);
}

static void remove_stash(const Watch *watch) {
    char path[96];
    (void)snprintf(path, sizeof path, STASH_RUNS_FOLDER "/%.48s", watch->run);
    int fd = openat(watch->home, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            unlinkat(fd, entry->d_name, 0);
    closedir(folder);
    unlinkat(watch->home, path, AT_REMOVEDIR);
}

void watch_end(Watch *watch, const Child *child) {
    int64_t duration = clock_now(CLOCK_MONOTONIC) - watch->started;
    eventlog_add_exit(&watch->log, child->pid, child->status);
    LogHeader *header = watch->log.header;
    /* The command may have scribbled over these. */
    header->status = child->status;
    header->received = child->received;
    memcpy(header->run, watch->run, sizeof header->run);
    memcpy(header->home, watch->home_path, strlen(watch->home_path) + 1);
    eventlog_flag(&watch->log, LOG_CLOSED);

    char program[PATH_MAX];
    if (child->status == 0 && realpath(watch->program, program))
        passes_add(watch->home, program, watch->command, duration);
    if (watch->notices)
        notices_print(watch->home);
    if (child->status != 0 || eventlog_has(&watch->log, LOG_SAW_TOOL | LOG_SAW_REPORT))
        run_recorder("record", watch->log.address.fd);
    if (eventlog_has(&watch->log, LOG_HAS_STASH))
        remove_stash(watch);
}

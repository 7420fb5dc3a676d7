/* Keeps track of the processes under a filter. The supervisor learns of a process only when it
 * makes a stopped call. */
#include "monitor/supervisor/internal.h"

#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Linux 6.15's PIDFD_GET_INFO, which is newer than many systems' headers. */
typedef struct {
    uint64_t mask;
    uint32_t others[13];
    int32_t status;
} PidInfo;
#define GET_PID_INFO _IOWR(0xFF, 11, PidInfo)
enum {
    PID_INFO_EXIT = 1 << 3
};

ProgramImage *image_new(Supervisor *supervisor, EventId process, EventId tool) {
    ProgramImage *image = calloc(1, sizeof *image);
    if (image) {
        image->observer.log = supervisor->log;
        image->process = process;
        image->tool = tool;
    }
    return image;
}

void image_assign(ProgramImage **slot, ProgramImage *image) {
    if (image)
        image->users++;
    if (*slot && --(*slot)->users == 0)
        free(*slot);
    *slot = image;
}

static Tracee *find(const Supervisor *supervisor, int pid) {
    Tracee *tracee = supervisor->tracees;
    while (tracee && tracee->pid != pid)
        tracee = tracee->next;
    return tracee;
}

static int process_of(Supervisor *supervisor, int thread) {
    typeof(&supervisor->threads[0]) known = &supervisor->threads[thread % KNOWN_THREADS];
    /* Check the cached entry: threads end unnoticed, and their ids are reused. */
    if (known->thread != thread || sys_call(SYS_tgkill, known->pid, thread, 0) < 0) {
        known->thread = thread;
        known->pid = (int)proc_status_field(thread, "Tgid", 10);
    }
    return known->pid;
}

/* Returns the nearest ancestor that is known. The parent is unknown if it has made no stopped
 * call. */
static Tracee *nearest_ancestor(const Supervisor *supervisor, int pid) {
    Tracee *ancestor = NULL;
    while (!ancestor && pid > 1 && pid != supervisor->log->address.holder)
        ancestor = find(supervisor, pid = proc_stat(pid).parent);
    return ancestor;
}

Tracee *tracee_of(Supervisor *supervisor, Filter *filter, int thread) {
    Tracee *tracee = find(supervisor, thread);
    int pid = tracee ? thread : process_of(supervisor, thread);
    tracee = tracee ? tracee : find(supervisor, pid);
    if (tracee)
        return tracee;
    int pidfd = (int)sys_call(SYS_pidfd_open, pid, 0);
    tracee = pidfd < 0 ? NULL : calloc(1, sizeof *tracee);
    if (!tracee) {
        close(pidfd);
        return NULL;
    }
    const Tracee *ancestor = nearest_ancestor(supervisor, pid);
    *tracee = (Tracee){.next = supervisor->tracees, .pid = pid, .pidfd = pidfd};
    image_assign(&tracee->image, ancestor ? ancestor->image : filter->newest);
    return supervisor->tracees = tracee;
}

Observer *tracee_observer(const Tracee *tracee) {
    ProgramImage *image = tracee->image;
    image->observer.log->address.process = image->process;
    image->observer.log->address.tool = image->tool;
    return &image->observer;
}

/* Opens the process's file, pipe or terminal through /proc, with the same flags and position. */
static int open_again(int pid, int number) {
    ProcPath link = proc_fd_path(pid, number);
    char target[PATH_MAX];
    char name[32];
    char facts[128] = "";
    sys_readlink(AT_FDCWD, link.text, target, sizeof target);
    (void)snprintf(name, sizeof name, "fdinfo/%d", number);
    proc_read(pid, name, facts, sizeof facts);
    const char *position = str_after(facts, "pos:\t");
    const char *flags = strstr(facts, "flags:\t");
    unsigned mode = stamp_of_path(AT_FDCWD, link.text, 0).mode;
    /* Opening a FIFO or another device has side effects. */
    if (!position || !flags ||
        !(S_ISREG(mode) || S_ISDIR(mode) || str_after(target, "pipe:") ||
          str_after(target, "/dev/pts/") ||
          word_list_has("/dev/tty /dev/null ", target, strlen(target))))
        return -EPERM;
    flags += strlen("flags:\t");
    int how = (int)str_take_number(&flags, 8);
    int fd = sys_open(AT_FDCWD, link.text, (how & O_ACCMODE) | O_NONBLOCK);
    sys_call(SYS_fcntl, fd, F_SETFL, how);
    sys_call(SYS_lseek, fd, str_take_number(&position, 10), SEEK_SET);
    return fd;
}

/* A container's default profile denies pidfd_getfd, but allows opening the file through /proc. */
int tracee_copy_fd(const Tracee *tracee, int number) {
    int fd = (int)sys_call(SYS_pidfd_getfd, tracee->pidfd, number, 0);
    return fd == -EPERM || fd == -ENOSYS ? open_again(tracee->pid, number) : fd;
}

void tracee_note_exit(Supervisor *supervisor, Tracee *tracee, int status) {
    const Tracee *parent = nearest_ancestor(supervisor, tracee->pid);
    tracee->has_exited = true;
    observer_note_end(tracee_observer(parent ? parent : tracee), tracee->pid, status);
}

/* Returns the wait status, or -1. It can be read while the process is a zombie, and since Linux
 * 6.15 also afterwards. */
static int status_of(const Tracee *tracee) {
    ProcStat zombie = proc_stat(tracee->pid);
    PidInfo info = {.mask = PID_INFO_EXIT};
    if (ioctl(tracee->pidfd, GET_PID_INFO, &info) == 0 && (info.mask & PID_INFO_EXIT))
        return info.status;
    return zombie.state == 'Z' ? zombie.status : -1;
}

void tracee_remove(Supervisor *supervisor, Tracee *tracee) {
    int status = tracee->has_exited ? -1 : status_of(tracee);
    if (status >= 0)
        tracee_note_exit(supervisor, tracee, status);
    Tracee **link = &supervisor->tracees;
    while (*link && *link != tracee)
        link = &(*link)->next;
    *link = tracee->next;
    image_assign(&tracee->image, NULL);
    close(tracee->pidfd);
    free(tracee);
}

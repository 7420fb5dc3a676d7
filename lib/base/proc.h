/* Reads what /proc tells about a process or a thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char text[64];
} ProcPath;

/* proc_path.c: these return /proc/PID/NAME and /proc/PID/fd/FD. A `pid` of 0 is this process. They
 * are safe in a signal handler. */
ProcPath proc_path(int pid, const char *name);
ProcPath proc_fd_path(int pid, int fd);

/* Reads up to size - 1 bytes of /proc/PID/NAME and terminates them. False if there are none. */
bool proc_read(int pid, const char *name, char *text, size_t size);

/* Returns the number after "NAME:" in /proc/PID/status, or 0. */
uint64_t proc_status_field(int pid, const char *name, unsigned base);

typedef struct {
    char state; /* 0 if it is gone */
    int parent;
    int group;
    int foreground;        /* the foreground group of its terminal, or -1 */
    uint64_t ticks;        /* its processor time */
    uint64_t waited_ticks; /* processor time of the children that it has waited for */
    uint64_t started;      /* tells it from a later process with the same id */
    int status;            /* of a zombie, as from wait */
} ProcStat;

ProcStat proc_stat(int pid);

/* Calls `visit` for each of its threads. */
void proc_each_thread(int pid, void (*visit)(int thread, void *context), void *context);

/* These call `visit` for each of its children, or for each of its descendants. */
void proc_each_child(int pid, void (*visit)(int child, void *context), void *context);
void proc_each_descendant(int pid, void (*visit)(int descendant, void *context), void *context);

/* Returns the nanoseconds that its threads have run or waited for a processor, plus those that its
 * ended children have run. */
int64_t proc_time_spent(int pid);

/* Returns the outermost build system (make, ninja and the like) above `pid`, with nothing but other
 * build systems, shells and launchers in between. Returns 0 if there is none. */
int proc_find_build_system(int pid);

/* Returns a duplicate of one of its descriptors, or a negative errno. */
int proc_borrow_descriptor(int pid, int fd);

/* A path that does not exist, but for which the seccomp monitor answers access() with success. */
#define PROC_SUPERVISOR_PROBE "/proc/self/afid-supervisor"

/* Whether this process runs below the filter of a seccomp monitor that is still at work. */
bool proc_is_supervised(void);

/* The parts of afid-init. */
#pragma once

#include "monitor/calls/registers.h"
#include "run/replay/sandbox_job.h"

/* launch.c: in a child of init. Becomes the command, or writes why not to `error_fd`. */
_Noreturn void launch_command(const SandboxJob *job, int error_fd);

/* fence.c: gives up all privileges and enters Landlock. `job` is NULL for a trial. Sets errno. */
bool landlock_enter(const SandboxJob *job);

/* rewrite.c: takes a SandboxRewrite from the socket; false at its end. */
bool rewrite_begin(void);
/* Whether what wait has told of a thread was part of a rewrite, and has been dealt with. */
bool rewrite_handle_status(int thread, int status, bool stays_traced, SandboxReport *report);

/* stack.c: adds the stack of a thread that is stopped under ptrace to the report. */
void stack_take(int thread, SandboxReport *report);

/* usage.c: of all processes below this one. */
typedef struct {
    int64_t memory;
    int64_t processes;
    int64_t spent;         /* as of proc_time_spent */
    int64_t ran;           /* the same without waiting for a processor */
    int64_t deleted_bytes; /* bytes in files that are open and deleted */
    bool is_ready;         /* a thread runs, or waits to */
    bool has_threads;      /* some process has more than one */
} Usage;
Usage usage_measure(void);

/* hang.c: adds to the report where a busy command is going round. */
void hang_locate(int command, SandboxReport *report);

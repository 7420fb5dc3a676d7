/* The parts of afid-init. */
#pragma once

#include "sandbox_job.h"

/* launch.c: in a child of init. Becomes the command, or writes why not to `complaint_fd`. */
_Noreturn void launch_command(const SandboxJob *job, int complaint_fd);

/* stack.c: adds the stack of a thread that is stopped under ptrace to the report. */
void stack_take(int thread, SandboxReport *report);

/* usage.c: of all other processes in the sandbox. */
typedef struct {
    int64_t memory;
    int64_t processes;
    int64_t spent;   /* as of proc_time_spent */
    int64_t starved; /* the longest that one has waited for a CPU, in nanoseconds */
} Usage;
Usage usage_measure(void);

/* hang.c: adds to the report where a busy command is going round. */
void hang_locate(int command, SandboxReport *report);

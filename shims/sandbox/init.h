/* The parts of afid-init (main.c), the first process of a replay. Each declaration names its
 * file. */
#pragma once

#include "monitor/calls/registers.h"
#include "run/replay/sandbox_job.h"

/* launch.c: runs in a child of afid-init. Executes the command, or writes the reason why it cannot
 * to `error_fd`. */
_Noreturn void launch_command(const SandboxJob *job, int error_fd);

/* landlock.c: gives up all privileges and enters Landlock. `job` is NULL to test whether that
 * works. Sets errno on failure. */
bool landlock_enter(const SandboxJob *job);

/* rewrite.c: reads a SandboxRewrite from the socket and starts on it. Returns false if the socket
 * is closed. */
bool rewrite_begin(void);
/* Handles a thread's wait status if it belongs to a rewrite, and returns whether it did. */
bool rewrite_handle_status(int thread, int status, bool stays_traced, SandboxReport *report);

/* stack.c: adds the stack of a thread that is stopped under ptrace to the report. */
void stack_take(int thread, SandboxReport *report);
/* For a thread that has stopped as it ends. Sets the report's exit_stack if this is the thread that
 * ends its process with the status 0. */
void stack_take_at_exit(int thread, SandboxReport *report);

/* Returns the address of a function in the code that the thread has loaded, or 0. */
uint64_t stack_find_function(int thread, const char *name);

/* For many stacks of one process: it keeps what it has read of the debugging information.
 * `skips_handler` leaves out a signal handler that the thread is in. */
typedef struct StackReader StackReader;
StackReader *stack_reader_new(void);
void stack_reader_take(StackReader *reader, int thread, bool skips_handler, GPtrArray *frames);
/* Returns the addresses of the bytes of code that the thread can only run once it has left the
 * frame that has `depth` others outside it. Those are `size` bytes at the return address, or for an
 * inlined call the rest of its function. */
GArray *stack_reader_find_exits(StackReader *reader, int thread, guint depth, guint size);
void stack_reader_free(StackReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StackReader, stack_reader_free)

/* caught.c, for a job with a results_file. Call the first before the command's process is made, and
 * the second in that process. */
void caught_prepare(const SandboxJob *job);
void caught_redirect_output(const SandboxJob *job);
/* These are for a thread that has stopped at a signal. The second returns false unless that signal
 * announces an exception. */
void caught_note_signal(int thread, int signal, bool has_overflowed, SandboxReport *report);
bool caught_note_throw(int thread, SandboxReport *report);
/* The same for a case whose exception wraps its cause. It sets the report's `cause`. */
bool caught_note_cause(int thread, SandboxReport *report);

/* breakpoint.c: call the first with the wait status of each stop. The second returns where the
 * thread has the name of the type that it throws, or NULL if it is not at the breakpoint. */
void breakpoint_note_event(int thread, int status);
void *breakpoint_thrown_type(int thread);

/* usage.c: the resources that all descendants of this process use. */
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

/* hang.c: puts the stack of a busy command's loop into the report. */
void hang_locate(const SandboxJob *job, int command, SandboxReport *report);

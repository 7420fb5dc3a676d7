/* The registers of a thread that is stopped under ptrace. A 32-bit program has a shorter set. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    REGISTERS_RED_ZONE = 128, /* bytes below the stack pointer that are in use all the same */
    REGISTERS_CALL_STOP = SIGTRAP | 0x80, /* the signal of a stop at a system call */
};

uintptr_t registers_stack_pointer(int thread);

/* Of a system call that is being entered; `index` is 0, 1 or 2. */
bool registers_set_argument(int thread, int index, uint64_t value);

/* Puts an argument back as the call is left, unless its register now holds the result. */
void registers_restore_argument(int thread, int index, uint64_t value);

/* At a signal: a call that was only waiting for the filter's listener is made again, and does not
 * fail with an EINTR that it never would have had outside. */
void registers_restart_filtered_call(int thread);

/* At a signal: a sleep that is to go on is made again from its start. Otherwise the kernel would
 * go on by the call restart_syscall, which a filter of the program's own may not allow. */
void registers_repeat_sleep(int thread);

/* Reads and changes the registers of a thread that is stopped under ptrace, in a 64-bit or a 32-bit
 * program. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    REGISTERS_RED_ZONE = 128, /* bytes below the stack pointer that a function may be using */
    REGISTERS_CALL_STOP = SIGTRAP | 0x80, /* the signal of a stop at a system call */
};

uintptr_t registers_stack_pointer(int thread);

/* Sets an argument of the system call that the thread is entering. `index` is 0, 1 or 2. */
bool registers_set_argument(int thread, int index, uint64_t value);

/* Puts an argument back as the call is left, unless its register now holds the result. */
void registers_restore_argument(int thread, int index, uint64_t value);

/* Call it at a signal. If the thread was only waiting for the filter's listener, its call is
 * restarted, because without the filter it would not have failed with EINTR. */
void registers_restart_filtered_call(int thread);

/* Call it at a signal. An interrupted sleep is restarted from its beginning. Otherwise the kernel
 * would continue it with restart_syscall, which the program's own filter may not allow. */
void registers_repeat_sleep(int thread);

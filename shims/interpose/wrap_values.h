/* The calls that read clocks and take random bytes. They pass their results through library.h. */
#pragma once

/* The same for such a call that was made by way of syscall(). */
void clocks_after_syscall(long number, const long *arguments, long result);
void random_after_syscall(long number, const long *arguments, long result);

/* To be called before a thread is made. */
void random_hook_v8(void);

/* What the other wrappers need from those of clocks (wrap_clock.c) and random bytes
 * (wrap_random.c). */
#pragma once

/* Call these after syscall(). They treat a clock_gettime or a getrandom as its wrapper would. */
void clocks_after_syscall(long number, const long *arguments, long result);
void random_after_syscall(long number, const long *arguments, long result);

/* To be called before a thread is made. */
void random_hook_v8(void);

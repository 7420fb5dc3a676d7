/* Stops a program at each C++ throw if it has its runtime linked in, where libafid-throw.so cannot
 * step in. The breakpoint is one of the processor's, which a child that is not traced does not
 * inherit. It is set on x86-64 only. */
#include "init.h"

#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#if defined(__x86_64__)
void breakpoint_note_event(int thread, int status) {
    static uint64_t address;
    if (status >> 16 == PTRACE_EVENT_EXEC)
        address = stack_find_function(thread, "__cxa_throw");
    else if (status >> 16 != PTRACE_EVENT_STOP) /* as a new thread makes */
        return;
    if (address &&
        ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, u_debugreg[0]), address) == 0)
        ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, u_debugreg[7]), 1L);
}

void *breakpoint_thrown_type(int thread) {
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal);
    if (signal.si_signo != SIGTRAP || signal.si_code != TRAP_HWBKPT)
        return NULL;
    /* The second argument is a std::type_info, whose name follows its virtual table. */
    long type = ptrace(PTRACE_PEEKUSER, thread, offsetof(struct user, regs.rsi), NULL);
    return (void *)ptrace(PTRACE_PEEKDATA, thread, type + (long)sizeof(void *), NULL);
}
#else
void breakpoint_note_event(int thread, int status) {
    (void)thread, (void)status;
}

void *breakpoint_thrown_type(int thread) {
    (void)thread;
    return NULL;
}
#endif

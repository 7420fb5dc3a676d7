#include "monitor/calls/registers.h"

#include "monitor/calls/calls.h"

#include <elf.h>
#include <linux/audit.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

/* The kernel's internal results for a call that a signal has interrupted. */
enum {
    RESTART_IF_ASKED = -512,
    RESTART_ALWAYS = -513,
    RESTART_IF_UNHANDLED = -514,
    RESTART_WITH_REST = -516,
};

typedef struct {
    union {
        struct user_regs_struct native;
        uint32_t compat[sizeof(struct user_regs_struct) / sizeof(uint32_t)];
    };
    struct iovec filled;
} Registers;

static bool fetch(int thread, Registers *registers) {
    *registers = (Registers){.filled = {&registers->native, sizeof registers->native}};
    return ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &registers->filled) == 0;
}

static bool is_32_bit(const Registers *registers) {
    return registers->filled.iov_len < sizeof registers->native;
}

uintptr_t registers_stack_pointer(int thread) {
    Registers registers;
    fetch(thread, &registers);
#if defined(__x86_64__)
    return is_32_bit(&registers) ? registers.compat[15] : registers.native.rsp;
#else
    return is_32_bit(&registers) ? registers.compat[13] : registers.native.sp;
#endif
}

bool registers_set_argument(int thread, int index, uint64_t value) {
    Registers registers;
    if (!fetch(thread, &registers))
        return false;
#if defined(__x86_64__)
    unsigned long long *native[] = {&registers.native.rdi, &registers.native.rsi,
                                    &registers.native.rdx};
#else
    unsigned long long *native[] = {&registers.native.regs[0], &registers.native.regs[1],
                                    &registers.native.regs[2]};
#endif
    if (is_32_bit(&registers))
        registers.compat[index] = (uint32_t)value;
    else
        *native[index] = value;
    return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &registers.filled) == 0;
}

void registers_restore_argument(int thread, int index, uint64_t value) {
#if !defined(__x86_64__)
    if (index == 0)
        return;
#endif
    registers_set_argument(thread, index, value);
}

void registers_restart_filtered_call(int thread) {
#if defined(__x86_64__)
    Registers registers;
    if (!fetch(thread, &registers) || is_32_bit(&registers) ||
        (long)registers.native.rax != RESTART_IF_ASKED)
        return;
    const SystemCall *call = system_call_find(AUDIT_ARCH_X86_64, (int)registers.native.orig_rax);
    /* These calls can block without the filter too, so their EINTR may be real. */
    bool may_block = !call || (call->kind > SYSCALL_LIST && call->kind <= SYSCALL_EXIT) ||
                     call->action == ACTION_SIGNAL_OWNER || call->action == ACTION_CONTROL ||
                     call->action == ACTION_CONNECT || call->action == ACTION_FAST_OPEN ||
                     call->action == ACTION_ACCEPT;
    registers.native.rax = (unsigned long long)RESTART_ALWAYS;
    if (!may_block)
        ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &registers.filled);
#else
    (void)thread;
#endif
}

void registers_repeat_sleep(int thread) {
#if defined(__x86_64__)
    Registers registers;
    if (!fetch(thread, &registers) || is_32_bit(&registers) ||
        (long)registers.native.rax != RESTART_WITH_REST || (long)registers.native.orig_rax < 0)
        return;
    registers.native.rax = (unsigned long long)RESTART_IF_UNHANDLED;
    ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &registers.filled);
#else
    (void)thread;
#endif
}

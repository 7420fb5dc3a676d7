/* Makes a thread repeat a system call with another path. This is for calls such as execve and
 * chdir, which the daemon cannot make in the thread's place.
 *
 * A seccomp listener cannot change an argument, and a permanent tracer would lock out gdb and
 * LeakSanitizer. So the thread is traced for that one call. This process interrupts it, and the
 * daemon restarts the call. The path is swapped as the thread enters the call, and the register is
 * restored as it leaves. */
#include "init.h"

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

typedef struct {
    SandboxRewrite wanted;
    bool was_traced; /* before the rewrite, and so stays traced after it */
    bool is_swapped;
} Rewrite;

static GHashTable *rewrites; /* by thread */

bool rewrite_begin(void) {
    rewrites = rewrites ? rewrites : g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree Rewrite *rewrite = g_new0(Rewrite, 1);
    if (recv(SANDBOX_SOCKET_FD, &rewrite->wanted, sizeof rewrite->wanted, 0) !=
        sizeof rewrite->wanted)
        return false;
    int thread = rewrite->wanted.thread;
    const Rewrite *overtaken = g_hash_table_lookup(rewrites, GINT_TO_POINTER(thread));
    rewrite->was_traced = overtaken
                              ? overtaken->was_traced
                              : ptrace(PTRACE_SEIZE, thread, NULL, (long)PTRACE_O_TRACESYSGOOD) < 0;
    bool is_taken =
        (!overtaken || !overtaken->is_swapped) && ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) == 0;
    if (is_taken)
        g_hash_table_replace(rewrites, GINT_TO_POINTER(thread), g_steal_pointer(&rewrite));
    send(SANDBOX_SOCKET_FD, &is_taken, sizeof is_taken, MSG_NOSIGNAL);
    return true;
}

static bool swap_path(const SandboxRewrite *wanted) {
    size_t size = strlen(wanted->path) + 1;
    uintptr_t address = registers_stack_pointer(wanted->thread) - REGISTERS_RED_ZONE - size;
    return process_vm_writev(wanted->thread, &(struct iovec){(char *)wanted->path, size}, 1,
                             &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size &&
           registers_set_argument(wanted->thread, wanted->index, address);
}

static bool is_entering(const SandboxRewrite *wanted, const struct __ptrace_syscall_info *call) {
    return call->op == PTRACE_SYSCALL_INFO_ENTRY && (int)call->entry.nr == wanted->number &&
           call->entry.args[wanted->index] == wanted->argument;
}

static void finish(Rewrite *rewrite, const struct __ptrace_syscall_info *call) {
    const SandboxRewrite *wanted = &rewrite->wanted;
    /* After an exec the registers are the new program's. */
    if (!(wanted->executes && !call->exit.is_error))
        registers_restore_argument(wanted->thread, wanted->index, wanted->argument);
    ptrace(rewrite->was_traced ? PTRACE_CONT : PTRACE_DETACH, wanted->thread, NULL, NULL);
    g_hash_table_remove(rewrites, GINT_TO_POINTER(wanted->thread));
}

bool rewrite_handle_status(int thread, int status, bool stays_traced, SandboxReport *report) {
    Rewrite *rewrite = rewrites ? g_hash_table_lookup(rewrites, GINT_TO_POINTER(thread)) : NULL;
    bool is_at_call = WIFSTOPPED(status) && WSTOPSIG(status) == REGISTERS_CALL_STOP;
    if (rewrite && !WIFSTOPPED(status))
        g_hash_table_remove(rewrites, GINT_TO_POINTER(thread));
    /* A thread that execs comes back under the number of its process. */
    if (!rewrite && is_at_call)
        ptrace(stays_traced ? PTRACE_CONT : PTRACE_DETACH, thread, NULL, NULL);
    if (!rewrite || !WIFSTOPPED(status))
        return is_at_call;

    struct __ptrace_syscall_info call = {0};
    if (is_at_call)
        ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call);
    if (rewrite->is_swapped && call.op == PTRACE_SYSCALL_INFO_EXIT) {
        finish(rewrite, &call);
        return true;
    }
    if (is_entering(&rewrite->wanted, &call) &&
        !(rewrite->is_swapped = swap_path(&rewrite->wanted))) {
        report->ending = ENDING_BOUND;
        string_replace(&report->detail, g_strdup("its stack has no room for a redirected path"));
    }
    ptrace(PTRACE_SYSCALL, thread, NULL, (long)(is_at_call || status >> 16 ? 0 : WSTOPSIG(status)));
    return true;
}

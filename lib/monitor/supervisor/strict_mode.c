/* The kernel refuses seccomp's strict mode to a thread that has a filter, as each does below this
 * monitor. So the thread is traced for that one call, which is changed to install a filter that
 * allows the same four calls. If that cannot be done, the program gets the kernel's refusal. */
#include "monitor/supervisor/internal.h"

#include "base/proc.h"
#include "monitor/calls/filter.h"
#include "monitor/calls/registers.h"

#include <errno.h>
#include <linux/audit.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROGRAM_ARGUMENT = 2, /* of both prctl and seccomp */
    STACK_ALIGNMENT = 16,
};

/* What is put on the thread's stack: a struct sock_fprog of either word size, and the code that it
 * points to. */
typedef struct {
    union {
        uint64_t native[2];
        uint32_t compat[2];
    };
    struct sock_filter code[FILTER_STRICT_LENGTH];
} Payload;

/* Returns false if the thread has ended. The exit status of the wrapper's own child is not
 * consumed, because the wrapper needs it. */
static bool await_stop(const Tracee *tracee, int thread, int *status) {
    siginfo_t news = {0};
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)thread, &news, WEXITED | WSTOPPED | WNOWAIT | __WALL));
    if (news.si_code != CLD_TRAPPED && thread == tracee->pid &&
        proc_stat(thread).parent == getpid())
        return false;
    return waitpid(thread, status, __WALL) == thread && WIFSTOPPED(*status);
}

/* Runs the thread until it enters or leaves a call. */
static bool run_to_call(const Tracee *tracee, int thread, int *status) {
    do {
        bool is_signal = *status >> 16 == 0 && WSTOPSIG(*status) != REGISTERS_CALL_STOP;
        ptrace(PTRACE_SYSCALL, thread, NULL, (long)(is_signal ? WSTOPSIG(*status) : 0));
        if (!await_stop(tracee, thread, status))
            return false;
    } while (WSTOPSIG(*status) != REGISTERS_CALL_STOP);
    return true;
}

/* Returns the address of the filter, or 0. */
static uint64_t put_filter_on_stack(const Request *request) {
    uint32_t architecture = request->notification.data.arch;
    Payload payload;
    uint64_t address =
        (registers_stack_pointer(request->thread) - REGISTERS_RED_ZONE - sizeof payload) &
        ~(uint64_t)(STACK_ALIGNMENT - 1);
    uint64_t code = address + offsetof(Payload, code);
    payload = architecture & __AUDIT_ARCH_64BIT
                  ? (Payload){.native = {FILTER_STRICT_LENGTH, code}}
                  : (Payload){.compat = {FILTER_STRICT_LENGTH, (uint32_t)code}};
    filter_write_strict(architecture, payload.code);
    return request_write(request, address, &payload, sizeof payload) ? address : 0;
}

/* The thread is entering the call. Returns once it is leaving it. */
static void change_call(const Tracee *tracee, const Request *request, int *status) {
    int thread = request->thread;
    bool is_prctl = strcmp(request->call->name, "prctl") == 0;
    int mode = is_prctl ? 1 : 0; /* the index of that argument */
    registers_set_argument(thread, mode, is_prctl ? SECCOMP_MODE_FILTER : SECCOMP_SET_MODE_FILTER);
    registers_set_argument(thread, PROGRAM_ARGUMENT, put_filter_on_stack(request));
    if (!run_to_call(tracee, thread, status))
        return;
    registers_restore_argument(thread, mode, request_argument(request, mode));
    registers_restore_argument(thread, PROGRAM_ARGUMENT,
                               request_argument(request, PROGRAM_ARGUMENT));
}

void strict_mode_enter(const Tracee *tracee, const Request *request) {
    int thread = request->thread;
    if (ptrace(PTRACE_SEIZE, thread, NULL, (long)PTRACE_O_TRACESYSGOOD) < 0) {
        request_continue(request);
        return;
    }
    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
    request_restart(request);
    int status = 0;
    if (!await_stop(tracee, thread, &status))
        return;
    /* Block all signals: a handler could make a filtered call, which would deadlock with this
     * process. */
    uint64_t mask = 0;
    uint64_t all = UINT64_MAX;
    ptrace(PTRACE_GETSIGMASK, thread, sizeof mask, &mask);
    ptrace(PTRACE_SETSIGMASK, thread, sizeof all, &all);
    if (run_to_call(tracee, thread, &status))
        change_call(tracee, request, &status);
    ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask);
    ptrace(PTRACE_DETACH, thread, NULL, NULL);
}

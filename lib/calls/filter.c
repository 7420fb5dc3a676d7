#include "filter.h"

#include "calls.h"
#include "sys.h"

#include <errno.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NARROW_ARCHITECTURE SCMP_ARCH_X86
#else
#define NARROW_ARCHITECTURE SCMP_ARCH_ARM
#endif

enum {
    WAIT_KILLABLE_RECV = 1 << 5, /* newer than some systems' headers */
    PROTECTION_ARGUMENT = 2,
};

static void stop_for_descriptor(scmp_filter_ctx filter, int number, int fd) {
    seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1,
                     SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, (unsigned)fd));
}

static void stop_for_spares(scmp_filter_ctx filter, int number) {
    seccomp_rule_add(
        filter, SCMP_ACT_NOTIFY, number, 1,
        SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX - (FILTER_SPARES - 1), FILTER_FIRST_SPARE));
}

static void add_monitor_rules(scmp_filter_ctx filter, const SystemCall *call, int number,
                              unsigned scope) {
    switch (call->touch) {
    case TOUCH_MAP_CODE:
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 2,
                         SCMP_CMP(PROTECTION_ARGUMENT, SCMP_CMP_MASKED_EQ, PROT_EXEC, PROT_EXEC),
                         SCMP_CMP((unsigned)call->flags, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, 0));
        break;
    case TOUCH_DUPLICATE:
        stop_for_descriptor(filter, number, STDIN_FILENO);
        break;
    case TOUCH_READ:
    case TOUCH_READ_VECTOR:
        stop_for_descriptor(filter, number, STDIN_FILENO);
        stop_for_spares(filter, number);
        break;
    case TOUCH_WRITE:
    case TOUCH_WRITE_VECTOR:
        stop_for_descriptor(filter, number, STDERR_FILENO);
        stop_for_spares(filter, number);
        if (scope & FILTER_STDOUT)
            stop_for_descriptor(filter, number, STDOUT_FILENO);
        break;
    case TOUCH_CUT:
    case TOUCH_EXIT:
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
        break;
    default:
        break;
    }
}

/* libseccomp 2.5 cannot pass the flags that are needed, so its program is taken through a pipe. */
static long compile(unsigned scope, struct sock_filter code[BPF_MAXINSNS]) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    seccomp_arch_add(filter, NARROW_ARCHITECTURE);
    for (const SystemCall *call = system_calls; call->name; call++) {
        int number = seccomp_syscall_resolve_name(call->name);
        bool is_for_terminal = call->touch >= TOUCH_READ && call->touch <= TOUCH_POLL;
        if (call->touch <= TOUCH_LIST || (is_for_terminal && (scope & FILTER_TERMINAL)))
            seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
        else if (scope & FILTER_MONITOR)
            add_monitor_rules(filter, call, number, scope);
    }
    int ends[2] = {-1, -1};
    long result = sys_call(SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK);
    if (result == 0) {
        result = seccomp_export_bpf(filter, ends[1]);
        if (result == 0)
            result = sys_call(SYS_read, ends[0], code, BPF_MAXINSNS * sizeof *code);
        sys_close(ends[0]);
        sys_close(ends[1]);
    }
    seccomp_release(filter);
    return result;
}

int filter_install(unsigned scope, bool *holds_calls) {
    /* libseccomp leaves out what the kernel seems to lack. It is the kernel's answer that counts.
     */
    enum {
        API_WITH_NOTIFICATIONS = 5
    };
    seccomp_api_set(API_WITH_NOTIFICATIONS);
    static struct sock_filter code[BPF_MAXINSNS];
    long size = compile(scope, code);
    if (size < 0)
        return (int)size;
    struct sock_fprog program = {(unsigned short)((size_t)size / sizeof *code), code};
    unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    /* A refusal must come before no_new_privs, which cannot be undone. */
    long result = sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, NULL);
    if (result != -EFAULT)
        return (int)result;
    sys_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    result = sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE_RECV, &program);
    *holds_calls = result >= 0;
    return (int)(result == -EINVAL ? sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)
                                   : result);
}

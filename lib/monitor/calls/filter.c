#include "monitor/calls/filter.h"

#include "base/sys.h"
#include "monitor/calls/calls.h"

#include <errno.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/sockios.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#if defined(__x86_64__)
#define COMPAT_ARCHITECTURE SCMP_ARCH_X86
#else
#define COMPAT_ARCHITECTURE SCMP_ARCH_ARM
#endif

enum {
    WAIT_KILLABLE_RECV = 1 << 5, /* newer than some systems' headers */
    PROTECTION_ARGUMENT = 2,
    LAST_KNOWN_CALL = 451, /* cachestat; the next is fchmodat2 */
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
    switch (call->kind) {
    case SYSCALL_MAP_CODE:
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 2,
                         SCMP_CMP(PROTECTION_ARGUMENT, SCMP_CMP_MASKED_EQ, PROT_EXEC, PROT_EXEC),
                         SCMP_CMP((unsigned)call->flags, SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, 0));
        break;
    case SYSCALL_DUPLICATE:
        stop_for_descriptor(filter, number, STDIN_FILENO);
        break;
    case SYSCALL_READ:
    case SYSCALL_READ_VECTOR:
        stop_for_descriptor(filter, number, STDIN_FILENO);
        stop_for_spares(filter, number);
        break;
    case SYSCALL_WRITE:
    case SYSCALL_WRITE_VECTOR:
        stop_for_descriptor(filter, number, STDERR_FILENO);
        stop_for_spares(filter, number);
        if (scope & FILTER_STDOUT)
            stop_for_descriptor(filter, number, STDOUT_FILENO);
        break;
    case SYSCALL_TRUNCATE_FD:
    case SYSCALL_RANDOM:
    case SYSCALL_EXIT:
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
        break;
    default:
        if (call->action == ACTION_CONNECT || call->action == ACTION_LISTEN)
            seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
        break;
    }
}

static void add_random_rules(scmp_filter_ctx filter, const SystemCall *call, int number) {
    if (call->kind == SYSCALL_RANDOM)
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
    else if (call->kind == SYSCALL_READ || call->kind == SYSCALL_READ_VECTOR)
        stop_for_spares(filter, number);
}

/* The kernel refuses strict mode below a filter. The monitor installs another filter in its place.
 * In a replay, which is in a sandbox anyway, the call does nothing and succeeds. */
static int add_strict_mode_rule(scmp_filter_ctx filter, const SystemCall *call, int number,
                                unsigned scope) {
    bool is_prctl = strcmp(call->name, "prctl") == 0;
    return seccomp_rule_add(
        filter, scope & FILTER_MONITOR ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(0), number, 2,
        SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX,
                is_prctl ? PR_SET_SECCOMP : SECCOMP_SET_MODE_STRICT),
        SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, is_prctl ? SECCOMP_MODE_STRICT : 0));
}

static int stop_for_commands(scmp_filter_ctx filter, int number, const unsigned *commands) {
    int result = 0;
    for (; *commands && result == 0; commands++)
        result = seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1,
                                  SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, *commands));
    return result;
}

/* For calls that are frequent and mostly harmless, the filter itself picks out the risky
 * arguments. */
static int add_confining_rules(scmp_filter_ctx filter, const SystemCall *call, int number) {
    static const unsigned owners[] = {F_SETOWN, F_SETOWN_EX, 0};
    static const unsigned controls[] = {FIOSETOWN,
                                        SIOCSPGRP,
                                        TIOCSTI,
                                        TIOCLINUX,
                                        FS_IOC_SETFLAGS,
                                        FS_IOC32_SETFLAGS,
                                        FS_IOC_FSSETXATTR,
                                        FS_IOC_SETVERSION,
                                        FS_IOC32_SETVERSION,
                                        FS_IOC_ENABLE_VERITY,
                                        FS_IOC_SET_ENCRYPTION_POLICY,
                                        0};
    if (call->action == ACTION_SIGNAL_OWNER || call->action == ACTION_CONTROL)
        return stop_for_commands(filter, number,
                                 call->action == ACTION_CONTROL ? controls : owners);
    if (call->action == ACTION_PROCESS)
        return seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1, SCMP_A0(SCMP_CMP_NE, 0));
    if (call->action == ACTION_FAST_OPEN)
        return seccomp_rule_add(
            filter, SCMP_ACT_NOTIFY, number, 1,
            SCMP_CMP((unsigned)call->flags, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN));
    return seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
}

/* Each new kernel brings ways to change a file, so a confined program must not make calls that the
 * table does not know. libseccomp cannot name them, but their numbers are the same on every
 * architecture. */
static long refuse_newer_calls(void) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_KNOWN_CALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    return sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

/* Returns the size of the filter's code, or a negative errno. libseccomp 2.5 cannot pass the flags
 * that are needed, so the code is exported through a pipe and installed by filter_install. */
static long compile(unsigned scope, struct sock_filter code[BPF_MAXINSNS]) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH,
                     scope & (FILTER_CONFINE | FILTER_NETWORK) ? SCMP_ACT_ERRNO(ENOSYS)
                                                               : SCMP_ACT_ALLOW);
    long result = seccomp_arch_add(filter, COMPAT_ARCHITECTURE);
    for (const SystemCall *call = system_calls; call->name && result == 0; call++) {
        int number = seccomp_syscall_resolve_name(call->name);
        bool is_for_terminal = call->kind >= SYSCALL_READ && call->kind <= SYSCALL_POLL;
        if (call->kind <= SYSCALL_LIST || (is_for_terminal && (scope & FILTER_TERMINAL)) ||
            (system_call_is_for_network(call) && (scope & FILTER_NETWORK)))
            result = seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
        else if (call->kind == SYSCALL_STRICT_MODE)
            result = add_strict_mode_rule(filter, call, number, scope);
        else if (call->kind > SYSCALL_EXIT && call->kind <= SYSCALL_CONFINED &&
                 (scope & FILTER_CONFINE))
            result = add_confining_rules(filter, call, number);
        else if (scope & FILTER_MONITOR)
            add_monitor_rules(filter, call, number, scope);
        else if (scope & FILTER_RANDOM)
            add_random_rules(filter, call, number);
    }
    int ends[2] = {-1, -1};
    result = result < 0 ? result : sys_call(SYS_pipe2, ends, O_CLOEXEC | O_NONBLOCK);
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
    /* Without this, libseccomp would leave out features that it thinks the kernel lacks. The
     * kernel's own answer is more reliable. */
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
    /* Try without a program first: if seccomp is denied, no_new_privs must not be set, as that
     * cannot be undone. */
    long result = sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, NULL);
    if (result != -EFAULT)
        return (int)result;
    sys_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
    if ((scope & FILTER_CONFINE) && (result = refuse_newer_calls()) < 0)
        return (int)result;
    result = sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE_RECV, &program);
    *holds_calls = result >= 0;
    return (int)(result == -EINVAL ? sys_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)
                                   : result);
}

void filter_write_strict(uint32_t architecture, struct sock_filter code[FILTER_STRICT_LENGTH]) {
#define ALLOW(name, distance)                                                                      \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,                                                            \
             (uint32_t)seccomp_syscall_resolve_name_arch(architecture, name), distance, 0)
    const struct sock_filter strict[FILTER_STRICT_LENGTH] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 0, 5),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW("read", 4),
        ALLOW("write", 3),
        ALLOW("exit", 2),
        ALLOW(architecture == COMPAT_ARCHITECTURE ? "sigreturn" : "rt_sigreturn", 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_THREAD),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    memcpy(code, strict, sizeof strict);
}

/* Wraps the calls by which a program makes itself the leader of a process group.
 *
 * A shell makes each command a group leader, so without afid the call changes nothing for a program
 * such as `timeout`. Under afid the wrapper is the leader, and the call would put the command in
 * the background. So the command also makes its new group the terminal's foreground group. */
#include "base/sys.h"
#include "interpose.h"
#include "monitor.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void take_terminal_from(pid_t old_group) {
    int terminal = sys_open(AT_FDCWD, "/dev/tty", O_RDWR);
    pid_t foreground = 0;
    pid_t own = (pid_t)sys_call(SYS_getpgid, 0);
    if (sys_call(SYS_ioctl, terminal, TIOCGPGRP, &foreground) == 0 && foreground == old_group) {
        uint64_t stop = UINT64_C(1) << (SIGTTOU - 1);
        uint64_t mask = 0;
        sys_call(SYS_rt_sigprocmask, SIG_BLOCK, &stop, &mask, sizeof mask);
        sys_call(SYS_ioctl, terminal, TIOCSPGRP, &own);
        sys_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    }
    sys_close(terminal);
}

WRAP(int, setpgid, (pid_t pid, pid_t group)) {
    pid_t before = (pid_t)sys_call(SYS_getpgid, 0);
    int result = REAL(setpgid)(pid, group);
    pid_t wrapper = monitor_files() ? monitor.log.address.holder : 0;
    /* In a pipeline the terminal stays with the old group, because a later command such as a pager
     * needs it. */
    if (result == 0 && before == wrapper && sys_call(SYS_getppid) == wrapper &&
        !S_ISFIFO(monitor.log.header->output.mode))
        take_terminal_from(before);
    return result;
}

REPLACE(int, setpgrp, (void)) {
    return wrap_setpgid(0, 0);
}

/* Wraps the calls that take or return a process id (pids.h), and those that return the host
 * name. */
#include "base/sys.h"
#include "interpose.h"
#include "library.h"
#include "monitor.h"
#include "playback.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/utsname.h>

#define IN(pid) library_real_pid(pid)

#define WRAP_GIVING(name, parameters, arguments)                                                   \
    WRAP(pid_t, name, parameters) {                                                                \
        return library_seen_pid(CALL_REAL(name, arguments));                                       \
    }

WRAP_GIVING(getpid, (void), ())
WRAP_GIVING(gettid, (void), ())
WRAP_GIVING(getpgrp, (void), ())
WRAP_GIVING(setsid, (void), ())
WRAP_GIVING(getpgid, (pid_t pid), (IN(pid)))
WRAP_GIVING(getsid, (pid_t pid), (IN(pid)))
WRAP_GIVING(tcgetpgrp, (int fd), (fd))
WRAP_GIVING(tcgetsid, (int fd), (fd))

#define WRAP_TAKING(name, parameters, arguments)                                                   \
    WRAP(int, name, parameters) {                                                                  \
        return CALL_REAL(name, arguments);                                                         \
    }

/* With PRIO_USER, the id is a user's and is not translated. */
static int priority_target(int kind, int id) {
    return kind == PRIO_USER ? id : IN(id);
}

WRAP_TAKING(kill, (pid_t pid, int signal), (IN(pid), signal))
WRAP_TAKING(killpg, (pid_t group, int signal), (IN(group), signal))
WRAP_TAKING(tgkill, (pid_t pid, pid_t thread, int signal), (IN(pid), IN(thread), signal))
WRAP_TAKING(sigqueue, (pid_t pid, int signal, union sigval value), (IN(pid), signal, value))
WRAP_TAKING(setpgid, (pid_t pid, pid_t group), (IN(pid), IN(group)))
WRAP_TAKING(tcsetpgrp, (int fd, pid_t group), (fd, IN(group)))
WRAP_TAKING(getpriority, (int kind, int id), (kind, priority_target(kind, id)))
WRAP_TAKING(setpriority, (int kind, int id, int level), (kind, priority_target(kind, id), level))
WRAP_TAKING(prlimit, (pid_t pid, int resource, void *limit, void *old),
            (IN(pid), resource, limit, old))
WRAP_TAKING(prlimit64, (pid_t pid, int resource, void *limit, void *old),
            (IN(pid), resource, limit, old))
WRAP_TAKING(sched_getaffinity, (pid_t pid, size_t size, void *set), (IN(pid), size, set))
WRAP_TAKING(sched_setaffinity, (pid_t pid, size_t size, void *set), (IN(pid), size, set))
WRAP_TAKING(sched_getscheduler, (pid_t pid), (IN(pid)))
WRAP_TAKING(sched_setscheduler, (pid_t pid, int policy, void *values), (IN(pid), policy, values))
WRAP_TAKING(sched_getparam, (pid_t pid, void *values), (IN(pid), values))
WRAP_TAKING(sched_setparam, (pid_t pid, void *values), (IN(pid), values))
WRAP_TAKING(clock_getcpuclockid, (pid_t pid, void *clock), (IN(pid), clock))

WRAP(long, ptrace, (int request, pid_t pid, void *address, void *data)) {
    return REAL(ptrace)(request, IN(pid), address, data);
}

REPLACE(int, pidfd_open, (pid_t pid, unsigned flags)) {
    return (int)real_syscall(SYS_pidfd_open, (long[6]){IN(pid), flags});
}

#define WRAP_FCNTL(name)                                                                           \
    WRAP(int, name, (int fd, int command, ...)) {                                                  \
        va_list rest;                                                                              \
        va_start(rest, command);                                                                   \
        long argument = va_arg(rest, long);                                                        \
        va_end(rest);                                                                              \
        int result = REAL(name)(fd, command, command == F_SETOWN ? IN((int)argument) : argument);  \
        return command == F_GETOWN ? library_seen_pid(result) : result;                            \
    }

WRAP_FCNTL(fcntl)
WRAP_FCNTL(fcntl64)

/* Returns the recorded host name, or NULL. */
static const char *recorded_host(void) {
    monitor_ensure_started();
    const LogPlayback *shared = playback();
    return shared && shared->host[0] ? shared->host : NULL;
}

WRAP(int, uname, (struct utsname * names)) {
    int result = REAL(uname)(names);
    if (result == 0 && recorded_host())
        memcpy(names->nodename, recorded_host(), sizeof names->nodename);
    return result;
}

WRAP(int, gethostname, (char *name, size_t size)) {
    if (!recorded_host())
        return REAL(gethostname)(name, size);
    size_t needed = strlen(recorded_host()) + 1;
    memcpy(name, recorded_host(), needed < size ? needed : size);
    errno = needed > size ? ENAMETOOLONG : errno;
    return needed > size ? -1 : 0;
}

WRAP(int, __gethostname_chk, (char *name, size_t size, size_t capacity)) {
    return size > capacity ? REAL(__gethostname_chk)(name, size, capacity)
                           : wrap_gethostname(name, size);
}

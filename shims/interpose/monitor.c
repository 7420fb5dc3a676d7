#include "monitor.h"

#include "base/paths.h"
#include "base/str.h"
#include "base/sys.h"
#include "interpose.h"
#include "library.h"
#include "monitor/eventlog/inject.h"
#include "own_filter.h"
#include "reports.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Points at argc, which argv follows. The arguments are taken from here because a wrapper may start
 * the monitor before the constructor is given them. */
extern long *initial_stack __asm__("__libc_stack_end");

enum {
    STATIC_MEMORY_SIZE = 64 << 10 /* for some 8,000 variables */
};

/* Points `environ` at a copy without the monitor's variables. The original array is left whole,
 * because some runtimes look for the auxiliary vector behind it. The copy is static unless it is
 * too large: putenv may put the only pointer to a block there, and LeakSanitizer scans static
 * memory for pointers. */
static void hide_our_variables(void) {
    static char *static_memory[STATIC_MEMORY_SIZE / sizeof(char *)];
    size_t size = inject_memory_size(environ);
    long memory = size <= sizeof static_memory ? (long)static_memory
                                               : sys_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory > 0)
        environ = inject_remove(environ, (void *)memory);
}

static void announce_process(const char *executable, char **arguments) {
    const char *given_path = (const char *)getauxval(AT_EXECFN);
    monitor.observer.log = &monitor.log;
    observer_start(&monitor.observer,
                   (StartFacts){.pid = (int)sys_call(SYS_getpid),
                                .executable = executable,
                                .given_path = given_path ? given_path : executable,
                                .arguments = arguments,
                                .variables = environ});
}

static void begin_fork(void) {
    sys_guard_forked();
    thread_label_forked();
    library_forked();
}

/* UndefinedBehaviorSanitizer calls this after each finding, which may precede the constructor. */
REPLACE(void, __ubsan_on_report, (void)) {
    monitor_ensure_started();
    reports_note_ubsan();
}

/* AddressSanitizer calls this before it prints a report. */
REPLACE(void, __asan_on_error, (void)) {
    reports_note_finding();
}

/* Any sanitizer calls this for each piece of text that it has printed. */
REPLACE(void, __sanitizer_on_print, (const char *text)) {
    reports_note_printed(text);
}

static void join(const LogAddress *address) {
    hide_our_variables();
    if (!eventlog_attach(&monitor.log, address))
        return;
    char executable[PATH_MAX];
    sys_readlink(AT_FDCWD, "/proc/self/exe", executable, sizeof executable);
    char **arguments = (char **)(initial_stack + 1);
    announce_process(executable, arguments);
    thread_label_start(monitor.observer.pid);
    /* libc has room for its first few dozen handlers without allocating. */
    pthread_atfork(thread_label_count_fork, NULL, begin_fork);
    monitor.state = MONITOR_ON;
    reports_listen(
        &(SanitizerHooks){wrap___ubsan_on_report, wrap___asan_on_error, wrap___sanitizer_on_print});
    library_start(executable, arguments);
    if (!path_is_system(executable) && inline_filter_is_in_program()) {
        own_filter_begin(false);
        own_filter_end(true);
    }
}

__attribute__((constructor)) void monitor_start(void) {
    if (monitor.state != MONITOR_UNSTARTED || !environ)
        return;
    monitor.state = MONITOR_STARTING;
    int saved_errno = errno;
    LogAddress address;
    if (inject_read_address(environ_value(environ, INJECT_ADDRESS_VARIABLE), &address))
        join(&address);
    monitor.state = monitor.state == MONITOR_ON ? MONITOR_ON : MONITOR_OFF;
    errno = saved_errno;
}

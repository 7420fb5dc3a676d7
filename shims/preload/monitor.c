#include "monitor.h"

#include "access.h"
#include "inject.h"
#include "interpose.h"
#include "paths.h"
#include "reports.h"
#include "stash.h"
#include "streams.h"
#include "sys.h"
#include "words.h"

#include <elf.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

/* Points at argc, which argv follows. Another library's constructor can call a wrapper before
 * ours has been handed the arguments. */
extern long *initial_stack __asm__("__libc_stack_end");

Monitor monitor;

/* The array on the stack stays whole, because some runtimes find the auxiliary vector behind it. */
static void hide_our_variables(void) {
    long room = sys_call(SYS_mmap, 0, inject_room(environ), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room > 0)
        environ = inject_remove(environ, (void *)room);
}

/* PREFIX of PREFIX/bin/tool or PREFIX/libexec/..., unless the developer works in there. */
static void find_toolchain(const char *executable) {
    const char *end = strstr(executable, "/libexec/");
    end = end ? end : strstr(executable, "/bin/");
    if (!end || path_is_system(executable))
        return;
    WordBuffer prefix = words_buffer(monitor.toolchain, sizeof monitor.toolchain);
    words_add_bytes(&prefix, executable, (size_t)(end - executable));
    char directory[PATH_MAX] = "";
    sys_call(SYS_getcwd, directory, sizeof directory);
    if (path_below(directory, monitor.toolchain))
        monitor.toolchain[0] = '\0';
}

static void announce_process(void) {
    char executable[PATH_MAX];
    sys_readlink(AT_FDCWD, "/proc/self/exe", executable, sizeof executable);
    const char *given_path = (const char *)getauxval(AT_EXECFN);
    LogAddress *address = &monitor.log.address;
    monitor.role = tool_role(executable);
    StartFacts facts = {.pid = (int)sys_call(SYS_getpid),
                        .executable = executable,
                        .given_path = given_path ? given_path : executable,
                        .arguments = (char **)(initial_stack + 1),
                        .variables = environ,
                        .role = monitor.role,
                        .flags = address->call ? START_IN_CALL : 0};
    address->process = eventlog_add_start(&monitor.log, &facts);
    if (!address->call && monitor.role != TOOL_NONE && monitor.role != TOOL_COPIER) {
        address->call = address->process;
        stash_mark_build(&monitor.log);
    }
    if (address->call) {
        find_toolchain(executable);
        return;
    }
    Language language = tool_language(executable);
    monitor.may_run_project_code =
        !path_is_system(executable) || (language != LANGUAGE_NONE && language != LANGUAGE_SHELL);
    monitor.input = stamp_of_fd(STDIN_FILENO);
}

/* The loader opened these before any wrapper was in place. */
static void note_loaded_code(void) {
    access_note_code("/proc/self/exe", NULL);
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (map->l_name && strchr(map->l_name, '/') &&
            strcmp(map->l_name, monitor.log.header->library) != 0)
            access_note_code(map->l_name, map->l_name);
    access_expect_read(&monitor.input);
}

__attribute__((constructor)) void monitor_start(void) {
    if (monitor.state != MONITOR_UNSTARTED || !environ)
        return;
    monitor.state = MONITOR_OFF;
    interpose_resolve();
    LogAddress address;
    if (!inject_read_address(environ, &address))
        return;
    int saved_errno = errno;
    hide_our_variables();
    if (eventlog_attach(&monitor.log, &address)) {
        announce_process();
        monitor.state = MONITOR_ON;
        reports_listen();
        if (monitor_watches_files() && !monitor_in_call()) {
            note_loaded_code();
            streams_tap_stdio();
        }
    }
    errno = saved_errno;
}

REPLACE(bool, afid_is_monitored, (void)) {
    return monitor_is_on();
}

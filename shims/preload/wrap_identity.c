/* Wraps the calls by which a process learns its id, its parent's id and the host name. */
#include "base/sys.h"
#include "interpose.h"
#include "monitor.h"
#include "monitor/observer/values.h"
#include "thread_label.h"

#include <string.h>
#include <sys/utsname.h>

/* Returns the observer the first time that this process asks for the fact, and NULL later. A child
 * of vfork gets NULL too, because it shares its parent's memory and label. */
static Observer *first_to_ask(ValueSource source) {
    static pid_t askers[SOURCES - SOURCE_FIRST_FACT];
    Observer *observer = monitor_program();
    pid_t *asker = &askers[source - SOURCE_FIRST_FACT];
    if (!observer || *asker == thread_label_pid() || sys_call(SYS_getpid) != thread_label_pid())
        return NULL;
    *asker = thread_label_pid();
    return observer;
}

static pid_t note_pid(ValueSource source, pid_t pid) {
    Observer *observer = first_to_ask(source);
    if (observer)
        values_note(observer, thread_label_of_process(), source, &(struct iovec){&pid, sizeof pid},
                    sizeof pid);
    return pid;
}

WRAP(pid_t, getpid, (void)) {
    return note_pid(SOURCE_PID, REAL(getpid)());
}

WRAP(pid_t, getppid, (void)) {
    return note_pid(SOURCE_PARENT_PID, REAL(getppid)());
}

static int note_host(const char *name, int result) {
    Observer *observer = result == 0 ? first_to_ask(SOURCE_HOST) : NULL;
    if (observer)
        values_note(observer, thread_label_of_process(), SOURCE_HOST,
                    &(struct iovec){(void *)name, strlen(name)}, strlen(name));
    return result;
}

WRAP(int, uname, (struct utsname * names)) {
    int result = REAL(uname)(names);
    return result == 0 ? note_host(names->nodename, result) : result;
}

WRAP(int, gethostname, (char *name, size_t size)) {
    return note_host(name, REAL(gethostname)(name, size));
}

WRAP(int, __gethostname_chk, (char *name, size_t size, size_t capacity)) {
    return note_host(name, REAL(__gethostname_chk)(name, size, capacity));
}

#include "run/replay/thread_states.h"

#include "base/proc.h"
#include "monitor/calls/calls.h"
#include "util/util.h"
#include <sys/syscall.h>

static void look_at_thread(int thread, void *context) {
    ThreadStates *states = context;
    char state = proc_stat(thread).state;
    char text[32] = "";
    states->is_running |= state == 'R' || state == 'D';
    states->is_stopped |= state == 't' || state == 'T';
    if (state != 'S' || !proc_read(thread, "syscall", text, sizeof text))
        return;
    int number = g_ascii_isdigit(text[0]) ? (int)g_ascii_strtoll(text, NULL, 10) : -1;
    const SystemCall *call = system_call_find_native(number);
    if (number == SYS_nanosleep || number == SYS_clock_nanosleep)
        states->sleeps = true;
    else if (call && (call->kind == SYSCALL_POLL || call->action == ACTION_ACCEPT))
        states->polls = true;
    /* It has just woken, or waits only for our answer to a stopped call. */
    else if (number < 0 || (call && (call->kind <= SYSCALL_LIST || call->kind > SYSCALL_EXIT)))
        states->is_running = true;
}

static void look_at_process(int pid, void *states) {
    proc_each_thread(pid, look_at_thread, states);
}

ThreadStates thread_states_read(int init) {
    ThreadStates states = {0};
    proc_each_descendant(init, look_at_process, &states);
    return states;
}

int process_of_thread(int thread) {
    return (int)proc_status_field(thread, "Tgid", 10);
}

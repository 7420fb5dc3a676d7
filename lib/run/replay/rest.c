#include "run/replay/rest.h"

#include "base/proc.h"
#include "monitor/calls/calls.h"
#include "util/files.h"

#include <fcntl.h>
#include <sys/syscall.h>

static void look_at_thread(int thread, void *context) {
    Rest *rest = context;
    char state = proc_stat(thread).state;
    char text[32] = "";
    rest->works |= state == 'R' || state == 'D';
    rest->is_stopped |= state == 't' || state == 'T';
    if (state != 'S' || !proc_read(thread, "syscall", text, sizeof text))
        return;
    int number = g_ascii_isdigit(text[0]) ? (int)g_ascii_strtoll(text, NULL, 10) : -1;
    const SystemCall *call = system_call_find_native(number);
    if (number == SYS_nanosleep || number == SYS_clock_nanosleep)
        rest->sleeps = true;
    else if (call && (call->kind == SYSCALL_POLL || call->action == ACTION_ACCEPT))
        rest->polls = true;
    /* It has just woken, or waits only for our answer. */
    else if (number < 0 || (call && (call->kind <= SYSCALL_LIST || call->kind > SYSCALL_EXIT)))
        rest->works = true;
}

static void look_at_process(int pid, void *rest) {
    proc_each_thread(pid, look_at_thread, rest);
}

Rest rest_look(int init) {
    Rest rest = {0};
    proc_each_descendant(init, look_at_process, &rest);
    return rest;
}

typedef struct {
    uint64_t inode;
    bool is_held;
} Search;

static void search_process(int pid, void *context) {
    Search *search = context;
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, proc_path(pid, "fd").text);
    for (guint i = 0; i < names->len && !search->is_held; i++) {
        int fd = (int)g_ascii_strtoll(names->pdata[i], NULL, 10);
        Stamp stamp = stamp_of_path(AT_FDCWD, proc_fd_path(pid, fd).text, 0);
        search->is_held = S_ISSOCK(stamp.mode) && stamp.inode == search->inode;
    }
}

bool rest_holds_socket(int init, uint64_t inode) {
    Search search = {inode, false};
    proc_each_descendant(init, search_process, &search);
    return search.is_held;
}

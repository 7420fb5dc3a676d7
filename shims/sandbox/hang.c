/* A loop calls many functions, so one stack says little. What all of several stacks share ends in
 * the function that has the loop. */
#include "init.h"

#include "files.h"
#include "proc.h"
#include "words.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLES = 24,
    PAUSE_MS = 5,
    MIN_BUSY_SAMPLES = 2,
};

static int running_thread(int pid) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, words_proc_path(pid, "task").text);
    FOR_EACH (const char, name, names) {
        int thread = (int)g_ascii_strtoll(name, NULL, 10);
        char state = proc_stat(thread).state;
        if (state == 'R' || state == 'D')
            return thread;
    }
    return 0;
}

static bool is_anything_running(void) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, "/proc");
    FOR_EACH (const char, name, names) {
        int pid = (int)g_ascii_strtoll(name, NULL, 10);
        if (pid > 0 && pid != getpid() && running_thread(pid))
            return true;
    }
    return false;
}

static GPtrArray *sample(int thread) {
    g_autoptr(SandboxReport) taken = sandbox_report_new();
    int status = 0;
    if (ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) == 0 &&
        waitpid(thread, &status, __WALL) == thread && WIFSTOPPED(status)) {
        stack_take(thread, taken);
        ptrace(PTRACE_CONT, thread, NULL, NULL);
    }
    return g_ptr_array_ref(taken->frames);
}

static void keep_shared(GPtrArray *frames, const GPtrArray *others) {
    guint shared = 0;
    while (shared < MIN(frames->len, others->len) &&
           g_strcmp0(((Frame *)frames->pdata[frames->len - 1 - shared])->function,
                     ((Frame *)others->pdata[others->len - 1 - shared])->function) == 0)
        shared++;
    g_ptr_array_remove_range(frames, 0, frames->len - shared);
}

void hang_examine(int command, SandboxReport *report) {
    int busy = 0;
    int thread = 0;
    g_ptr_array_set_size(report->frames, 0);
    for (int i = 0; i < SAMPLES; i++) {
        /* Nobody else lets the threads go on that have stopped for a signal. */
        int status = 0;
        for (int stopped; (stopped = waitpid(-1, &status, WNOHANG | __WALL)) > 0;)
            ptrace(PTRACE_CONT, stopped, NULL, NULL);
        poll(NULL, 0, PAUSE_MS);
        busy += is_anything_running();
        bool is_first = thread == 0;
        thread = thread ? thread : running_thread(command);
        g_autoptr(GPtrArray) frames = thread ? sample(thread) : g_ptr_array_new();
        if (is_first)
            g_ptr_array_extend_and_steal(report->frames, g_steal_pointer(&frames));
        else if (frames->len > 0)
            keep_shared(report->frames, frames);
    }
    report->was_busy = busy >= MIN_BUSY_SAMPLES;
}

/* Finds the loop in which a command hangs. A loop calls many functions, so one stack says little.
 * This samples several, and keeps the outer frames that all share. The innermost of those has the
 * loop. */
#include "init.h"

#include "base/proc.h"

#include <poll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum {
    SAMPLES = 24,
    PAUSE_MS = 5,
    MAX_WAIT_MS = 200, /* for a thread to stop, which it does not in state D */
};

typedef struct {
    int thread;
    uint64_t spent;
} Busiest;

static void compare_thread(int thread, void *context) {
    Busiest *busiest = context;
    char text[96] = "";
    proc_read(thread, "schedstat", text, sizeof text);
    uint64_t spent = g_ascii_strtoull(text, NULL, 10);
    if (spent >= busiest->spent)
        *busiest = (Busiest){thread, spent};
}

static GPtrArray *sample(int thread) {
    g_autoptr(SandboxReport) taken = sandbox_report_new();
    int status = 0;
    int stopped = (int)ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
    for (int waited = 0; stopped == 0 && waited < MAX_WAIT_MS; waited++)
        if ((stopped = waitpid(thread, &status, WNOHANG | __WALL)) == 0)
            poll(NULL, 0, 1);
    if (stopped == thread && WIFSTOPPED(status)) {
        stack_take(thread, taken);
        ptrace(PTRACE_CONT, thread, NULL, (long)(status >> 16 ? 0 : WSTOPSIG(status)));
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

void hang_locate(int command, SandboxReport *report) {
    Busiest busiest = {command, 0};
    proc_each_thread(command, compare_thread, &busiest);
    g_ptr_array_set_size(report->frames, 0);
    g_ptr_array_extend_and_steal(report->frames, sample(busiest.thread));
    for (int i = 1; i < SAMPLES; i++) {
        poll(NULL, 0, PAUSE_MS);
        g_autoptr(GPtrArray) frames = sample(busiest.thread);
        if (frames->len > 0)
            keep_shared(report->frames, frames);
    }
}

#include "thread_label.h"

#include "base/hash.h"
#include "base/sys.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
    MAX_PENDING_THREADS = 1024
};

/* What a thread that has not started yet needs from its parent. */
typedef struct {
    _Atomic bool is_taken;
    uint64_t label;
    ThreadStart start;
    void (*on_start)(void);
} PendingThread;

static PER_THREAD uint64_t label;
static PER_THREAD uint64_t children;
static int process_id;
static uint64_t process_label;

void thread_label_start(int pid) {
    process_id = pid;
}

void thread_label_count_fork(void) {
    children++;
}

void thread_label_forked(void) {
    process_id = (int)sys_call(SYS_getpid);
    process_label = label = hash_mix(label, children);
    children = 0;
}

uint64_t thread_label(void) {
    return label;
}

uint64_t thread_label_of_next_child(void) {
    return hash_mix(label, children + 1);
}

int thread_label_pid(void) {
    return process_id;
}

uint64_t thread_label_of_process(void) {
    return process_label;
}

/* This ends in a tail call, so that no stack trace shows it. */
static void *begin_thread(void *given) {
    PendingThread *pending = given;
    ThreadStart start = pending->start;
    void (*on_start)(void) = pending->on_start;
    label = pending->label;
    pending->start.argument = NULL; /* or LeakSanitizer would find it here */
    pending->is_taken = false;
    if (on_start)
        on_start();
    return start.routine(start.argument);
}

ThreadStart thread_label_prepare(ThreadStart start, void (*on_start)(void)) {
    static PendingThread pending_threads[MAX_PENDING_THREADS];
    children++;
    for (PendingThread *pending = pending_threads; pending < pending_threads + MAX_PENDING_THREADS;
         pending++)
        if (!pending->is_taken && !atomic_exchange(&pending->is_taken, true)) {
            pending->label = hash_mix(label, children);
            pending->start = start;
            pending->on_start = on_start;
            return (ThreadStart){begin_thread, pending};
        }
    return start;
}

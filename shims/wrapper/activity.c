#include "activity.h"

#include "proc.h"
#include "words.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

enum {
    INTERVAL_MS = 500,
    /* A loop that prints spends most of its time waiting for the terminal. */
    BUSY_SHARE = 5,
    MAX_DEPTH = 32,
};

typedef struct {
    const Activity *before;
    Activity *after;
    EventLog *log;
} Sampling;

int64_t activity_due(const Activity *activity) {
    return activity->sampled + INTERVAL_MS * NS_PER_MS;
}

static void judge(const Sampling *sampling, int pid, int64_t spent) {
    Worker worker = {.pid = pid};
    for (size_t i = 0; i < sampling->before->count; i++)
        if (sampling->before->workers[i].pid == pid)
            worker = sampling->before->workers[i];
    Activity *after = sampling->after;
    int64_t interval = after->sampled - sampling->before->sampled;
    /* The sum drops when a thread ends, which says nothing either way. */
    int64_t gained = spent - worker.spent;
    if (gained >= 0 && gained * BUSY_SHARE < interval)
        worker.busy_since = 0;
    else if (gained >= 0 && worker.busy_since == 0)
        worker.busy_since = after->sampled - (gained < interval ? gained : interval);
    bool is_worth_noting = worker.busy_since && after->sampled - worker.busy_since > NS_PER_S;
    if (is_worth_noting != worker.is_noted)
        eventlog_add(sampling->log, EVENT_BUSY, 0, &(LogBusy){pid, worker.busy_since},
                     sizeof(LogBusy));
    after->saw_busy |= worker.is_noted = is_worth_noting;
    worker.spent = spent;
    if (after->count < ACTIVITY_MAX_PROCESSES)
        after->workers[after->count++] = worker;
}

static int64_t visit(const Sampling *sampling, int pid, int depth);

static int64_t visit_thread(const Sampling *sampling, int pid, const char *thread, int depth) {
    char name[48];
    char text[1024];
    (void)snprintf(name, sizeof name, "task/%.16s/schedstat", thread);
    proc_read(pid, name, text, sizeof text);
    const char *at = text;
    int64_t spent = (int64_t)words_take_number(&at, 10);
    spent += (int64_t)words_take_number(&at, 10);
    (void)snprintf(name, sizeof name, "task/%.16s/children", thread);
    proc_read(pid, name, text, sizeof text);
    at = text;
    for (int child; depth < MAX_DEPTH && (child = (int)words_take_number(&at, 10)) > 0;)
        spent += visit(sampling, child, depth + 1);
    return spent;
}

static int64_t visit(const Sampling *sampling, int pid, int depth) {
    DIR *threads = opendir(words_proc_path(pid, "task").text);
    if (!threads)
        return 0;
    int64_t spent = (int64_t)proc_stat(pid).waited_ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            spent += visit_thread(sampling, pid, entry->d_name, depth);
    closedir(threads);
    judge(sampling, pid, spent);
    return spent;
}

void activity_sample(Activity *activity, EventLog *log, int root) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (now < activity_due(activity))
        return;
    Activity after = {.sampled = now, .saw_busy = activity->saw_busy};
    visit(&(Sampling){activity, &after, log}, root, 0);
    *activity = after;
}

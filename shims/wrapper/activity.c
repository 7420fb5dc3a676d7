#include "activity.h"

#include "base/proc.h"
#include "base/str.h"

#include <string.h>

enum {
    INTERVAL_MS = 500,
    /* A process is busy if it used 1/5 of the interval, or 1/50 if it is ready to run right now. */
    BUSY_SHARE = 5,
    CROWDED_SHARE = 50,
    NS_PER_BYTE = 4000, /* so 50 KB a second is busy */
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

/* The load of a process and its descendants. */
typedef struct {
    int64_t spent;
    /* Ready to run. On a crowded machine, short-lived children wait longer than `spent` shows. */
    bool is_ready;
} Load;

static void update_process(const Sampling *sampling, int pid, Load load) {
    ProcessActivity process = {.pid = pid};
    for (size_t i = 0; i < sampling->before->count; i++)
        if (sampling->before->processes[i].pid == pid)
            process = sampling->before->processes[i];
    Activity *after = sampling->after;
    int64_t interval = after->sampled - sampling->before->sampled;
    /* The sum drops when a thread ends, which says nothing either way. */
    int64_t gained = load.spent - process.spent;
    if (gained >= 0 && gained * (load.is_ready ? CROWDED_SHARE : BUSY_SHARE) < interval)
        process.busy_since = 0;
    else if (gained >= 0 && process.busy_since == 0)
        process.busy_since =
            after->sampled - (gained < interval && !load.is_ready ? gained : interval);
    bool is_worth_noting = process.busy_since && after->sampled - process.busy_since > NS_PER_S;
    if (is_worth_noting != process.is_noted)
        eventlog_add(sampling->log, EVENT_BUSY, 0, &(LogBusy){pid, process.busy_since},
                     sizeof(LogBusy));
    after->saw_busy |= process.is_noted = is_worth_noting;
    process.spent = load.spent;
    if (after->count < ACTIVITY_MAX_PROCESSES)
        after->processes[after->count++] = process;
}

typedef struct {
    const Sampling *sampling;
    int depth;
    Load load;
} Visit;

static Load visit(const Sampling *sampling, int pid, int depth);

static void visit_child(int child, void *context) {
    Visit *parent = context;
    Load load = visit(parent->sampling, child, parent->depth + 1);
    parent->load.spent += load.spent;
    parent->load.is_ready |= load.is_ready;
}

/* Counts written bytes as time, because a loop that prints mostly waits for the terminal. */
static int64_t time_for_output(int pid) {
    char text[256] = "";
    const char *written = proc_read(pid, "io", text, sizeof text) ? strstr(text, "wchar: ") : NULL;
    written = written ? written + strlen("wchar: ") : "";
    return (int64_t)str_take_number(&written, 10) * NS_PER_BYTE;
}

static Load visit(const Sampling *sampling, int pid, int depth) {
    Visit tree = {sampling,
                  depth,
                  {proc_time_spent(pid) + time_for_output(pid), proc_stat(pid).state == 'R'}};
    if (depth < MAX_DEPTH)
        proc_each_child(pid, visit_child, &tree);
    update_process(sampling, pid, tree.load);
    return tree.load;
}

void activity_sample(Activity *activity, EventLog *log, int root) {
    int64_t now = clock_now(CLOCK_MONOTONIC);
    if (now < activity_due(activity))
        return;
    Activity after = {.sampled = now, .saw_busy = activity->saw_busy};
    visit(&(Sampling){activity, &after, log}, root, 0);
    *activity = after;
}

#include "init.h"

#include "proc.h"

#include <unistd.h>

static void add_process(int pid, void *context) {
    Usage *usage = context;
    usage->processes++;
    usage->spent += proc_time_spent(pid);
    usage->memory += 1024 * (int64_t)(proc_status_field(pid, "RssAnon", 10) +
                                      proc_status_field(pid, "RssShmem", 10) +
                                      proc_status_field(pid, "VmSwap", 10));
    char times[96] = "";
    proc_read(pid, "schedstat", times, sizeof times);
    usage->starved = MAX(usage->starved, g_ascii_strtoll(times + strcspn(times, " "), NULL, 10));
}

Usage usage_measure(void) {
    Usage usage = {0};
    proc_each_descendant(getpid(), add_process, &usage);
    return usage;
}

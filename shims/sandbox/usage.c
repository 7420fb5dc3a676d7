#include "init.h"

#include "files.h"
#include "proc.h"

#include <fcntl.h>
#include <unistd.h>

static char *read_proc(int pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static uint64_t field(const char *status, const char *name, unsigned base) {
    const char *at = strstr(status, name);
    return at ? g_ascii_strtoull(at + strlen(name), NULL, base) : 0;
}

Usage usage_measure(void) {
    Usage usage = {0};
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, "/proc");
    FOR_EACH (const char, name, names) {
        int pid = (int)g_ascii_strtoll(name, NULL, 10);
        if (pid <= 0 || pid == getpid())
            continue;
        g_autofree char *status = read_proc(pid, "status");
        usage.processes++;
        usage.spent += proc_time_spent(pid);
        usage.memory +=
            1024 * (int64_t)(field(status, "\nRssAnon:", 10) + field(status, "\nRssShmem:", 10) +
                             field(status, "\nVmSwap:", 10));
        g_autofree char *times = read_proc(pid, "schedstat");
        usage.starved = MAX(usage.starved, (int64_t)field(times, " ", 10));
    }
    return usage;
}

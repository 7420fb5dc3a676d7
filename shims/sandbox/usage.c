/* Measures the memory, processor time and number of a replay's processes, through /proc. */
#include "init.h"

#include "base/proc.h"

typedef struct {
    Usage usage;
    GHashTable *counted; /* files, by stamp_version */
} UsageSum;

static void add_thread(int thread, void *usage) {
    ((Usage *)usage)->is_ready |= proc_stat(thread).state == 'R';
}

/* Counts open files that are deleted, and memfds. Neither a walk of the scratch root nor a
 * process's size shows them. */
static void add_deleted_files(UsageSum *sum, int pid) {
    FOR_EACH_IN_FOLDER (name, AT_FDCWD, proc_path(pid, "fd").text) {
        int fd = (int)g_ascii_strtoll(name, NULL, 10);
        ProcPath link = proc_fd_path(pid, fd);
        struct stat st;
        if (stat(link.text, &st) < 0 || !S_ISREG(st.st_mode) || st.st_nlink > 0)
            continue;
        g_autofree char *target = g_file_read_link(link.text, NULL);
        bool is_memory = target && g_str_has_prefix(target, "/memfd:");
        if (g_hash_table_add(sum->counted,
                             stamp_version(&(Stamp){.device = st.st_dev, .inode = st.st_ino})) &&
            !(is_memory && g_str_has_prefix(target, "/memfd:afid-")))
            *(is_memory ? &sum->usage.memory : &sum->usage.deleted_bytes) += st.st_blocks * 512;
    }
}

static void add_process(int pid, void *context) {
    UsageSum *sum = context;
    Usage *usage = &sum->usage;
    ProcStat facts = proc_stat(pid);
    usage->processes++;
    usage->spent += proc_time_spent(pid);
    usage->ran += (int64_t)(facts.ticks + facts.waited_ticks) * (NS_PER_S / sysconf(_SC_CLK_TCK));
    usage->memory += 1024 * (int64_t)(proc_status_field(pid, "RssAnon", 10) +
                                      proc_status_field(pid, "RssShmem", 10) +
                                      proc_status_field(pid, "VmSwap", 10));
    usage->has_threads |= proc_status_field(pid, "Threads", 10) > 1;
    if (!usage->is_ready)
        proc_each_thread(pid, add_thread, usage);
    add_deleted_files(sum, pid);
}

Usage usage_measure(void) {
    g_autoptr(GHashTable) counted = table_new(NULL);
    UsageSum sum = {.counted = counted};
    proc_each_descendant(getpid(), add_process, &sum);
    return sum.usage;
}

#include "base/proc.h"

#include "base/stamp.h"
#include "base/str.h"
#include "base/sys.h"
#include "base/tools.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, numbered as in its manual. */
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_GROUP = 5,
    FIELD_FOREGROUND = 8,
    FIELD_USER = 14,
    FIELD_SYSTEM = 15,
    FIELD_WAITED_USER = 16,
    FIELD_WAITED_SYSTEM = 17,
    FIELD_STARTED = 22,
    FIELD_STATUS = 52,
};

bool proc_read(int pid, const char *name, char *text, size_t size) {
    int fd = sys_open(AT_FDCWD, proc_path(pid, name).text, O_RDONLY);
    long count = fd < 0 ? 0 : sys_call(SYS_read, fd, text, size - 1);
    if (fd >= 0)
        sys_close(fd);
    text[count > 0 ? count : 0] = '\0';
    return count > 0;
}

uint64_t proc_status_field(int pid, const char *name, unsigned base) {
    char status[4096] = "";
    proc_read(pid, "status", status, sizeof status);
    for (const char *line = status; (line = strchr(line, '\n'));) {
        const char *value = str_after(++line, name);
        if (!value || *value != ':')
            continue;
        for (value++; *value == '\t' || *value == ' ';)
            value++;
        return str_take_number(&value, base);
    }
    return 0;
}

ProcStat proc_stat(int pid) {
    char text[1024] = "";
    const char *at = proc_read(pid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    int64_t fields[FIELD_STATUS + 1] = {0};
    for (int field = FIELD_STATE; field <= FIELD_STATUS && at && (at = strchr(at, ' ')); field++) {
        const char *number = ++at;
        fields[field] = field == FIELD_STATE ? *at
                        : *at == '-'         ? -1
                                             : (int64_t)str_take_number(&number, 10);
    }
    return (ProcStat){.state = (char)fields[FIELD_STATE],
                      .parent = (int)fields[FIELD_PARENT],
                      .group = (int)fields[FIELD_GROUP],
                      .foreground = (int)fields[FIELD_FOREGROUND],
                      .ticks = (uint64_t)(fields[FIELD_USER] + fields[FIELD_SYSTEM]),
                      .waited_ticks =
                          (uint64_t)(fields[FIELD_WAITED_USER] + fields[FIELD_WAITED_SYSTEM]),
                      .started = (uint64_t)fields[FIELD_STARTED],
                      .status = (int)fields[FIELD_STATUS]};
}

void proc_each_thread(int pid, void (*visit)(int thread, void *context), void *context) {
    DIR *threads = opendir(proc_path(pid, "task").text);
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        const char *name = entry->d_name;
        if (*name != '.')
            visit((int)str_take_number(&name, 10), context);
    }
    if (threads)
        closedir(threads);
}

typedef struct {
    void (*visit)(int pid, void *context);
    void *context;
} Visitor;

static void visit_children_of_thread(int thread, void *context) {
    const Visitor *visitor = context;
    char name[48];
    (void)snprintf(name, sizeof name, "task/%d/children", thread);
    FILE *file = fopen(proc_path(thread, name).text, "re");
    char *text = NULL;
    size_t size = 0;
    const char *at = file && getline(&text, &size, file) > 0 ? text : "";
    if (file)
        (void)fclose(file);
    for (int child; (child = (int)str_take_number(&at, 10)) > 0;)
        visitor->visit(child, visitor->context);
    free(text);
}

void proc_each_child(int pid, void (*visit)(int child, void *context), void *context) {
    proc_each_thread(pid, visit_children_of_thread, &(Visitor){visit, context});
}

typedef struct {
    int *pids;
    size_t count;
} Queue;

static void enqueue(int pid, void *context) {
    Queue *queue = context;
    int *grown = reallocarray(queue->pids, queue->count + 1, sizeof pid);
    if (grown)
        (queue->pids = grown)[queue->count++] = pid;
}

void proc_each_descendant(int pid, void (*visit)(int descendant, void *context), void *context) {
    Queue queue = {0};
    proc_each_child(pid, enqueue, &queue);
    for (size_t i = 0; i < queue.count; i++) {
        proc_each_child(queue.pids[i], enqueue, &queue);
        visit(queue.pids[i], context);
    }
    free(queue.pids);
}

static void add_time_spent(int thread, void *sum) {
    char text[96] = "";
    proc_read(thread, "schedstat", text, sizeof text);
    const char *at = text;
    *(int64_t *)sum += (int64_t)str_take_number(&at, 10);
    *(int64_t *)sum += (int64_t)str_take_number(&at, 10);
}

int64_t proc_time_spent(int pid) {
    int64_t spent = (int64_t)proc_stat(pid).waited_ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
    proc_each_thread(pid, add_time_spent, &spent);
    return spent;
}

int proc_borrow_descriptor(int pid, int fd) {
    int process = (int)sys_call(SYS_pidfd_open, pid, 0);
    if (process < 0)
        return process;
    int copy = (int)sys_call(SYS_pidfd_getfd, process, fd, 0);
    sys_close(process);
    return copy;
}

bool proc_is_supervised(void) {
    return sys_call(SYS_faccessat, AT_FDCWD, PROC_SUPERVISOR_PROBE, F_OK) == 0;
}

int proc_find_build_system(int pid) {
    int found = 0;
    for (char name[32];
         (pid = proc_stat(pid).parent) > 0 && proc_read(pid, "comm", name, sizeof name);) {
        name[strlen(name) - 1] = '\0';
        if (tool_is_build_system(name))
            found = pid;
        else if (!word_list_has("afid sh dash bash ccache libtool ", name, strlen(name)))
            break;
    }
    return found;
}

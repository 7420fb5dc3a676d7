#include "base/priority.h"

#include "base/sys.h"

#include <sched.h>

enum {
    IO_OF_PROCESS = 1,
    IDLE_IO_PRIORITY = 3 << 13,
};

void priority_yield_to_others(void) {
    sys_call(SYS_sched_setscheduler, 0, SCHED_IDLE, &(struct sched_param){0});
    sys_call(SYS_ioprio_set, IO_OF_PROCESS, 0, IDLE_IO_PRIORITY);
    int group = sys_open(AT_FDCWD, "/proc/self/autogroup", O_WRONLY);
    sys_call(SYS_write, group, "19", 2);
    sys_close(group);
}

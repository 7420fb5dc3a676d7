#include "detach.h"

#include "proc.h"
#include "sys.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void close_all_but(const int *kept, size_t count) {
    unsigned highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = (unsigned)kept[i] > highest ? (unsigned)kept[i] : highest;
    for (int fd = 0; fd < (int)highest; fd++) {
        bool is_kept = false;
        for (size_t i = 0; i < count; i++)
            is_kept |= kept[i] == fd;
        if (!is_kept)
            close(fd);
    }
    closefrom((int)highest + 1);
}

void detach_helper(const char *name, const int *kept, size_t count) {
    close_all_but(kept, count);
    sys_call(SYS_chdir, "/");
    prctl(PR_SET_NAME, name);

    ProcStat self = proc_stat(0);
    if (self.arguments_end > self.arguments_start)
        strncpy((char *)self.arguments_start, name, self.arguments_end - self.arguments_start - 1);
}

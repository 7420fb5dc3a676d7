#include "monitor/supervisor/detach.h"

#include "base/sys.h"

#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static char *arguments_start;
static size_t arguments_size; /* without the last NUL */

__attribute__((constructor)) static void find_arguments(int count, char **arguments) {
    arguments_start = arguments[0];
    arguments_size = count > 0 ? (size_t)(strchr(arguments[count - 1], '\0') - arguments[0]) : 0;
}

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
    strncpy(arguments_start, name, arguments_size);
}

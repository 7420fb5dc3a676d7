#include "monitor/home/running.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LOCK_FILE "running.lock"

int running_announce(int home, int64_t started) {
    int fd = openat(home, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return -errno;
    struct flock lock = {.l_type = F_RDLCK, .l_start = started, .l_len = 1};
    fcntl(fd, F_OFD_SETLK, &lock);
    return fd;
}

bool running_any(int home, int64_t first, int64_t span) {
    int fd = openat(home, LOCK_FILE, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK, .l_start = first, .l_len = span};
    bool locked = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return locked;
}

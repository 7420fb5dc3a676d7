/* Preloaded into the daemon or the recorder: fails its nth write, sync or rename in AFID_HOME.
 *
 * The file $AFID_FAIL_WRITE holds an int, which each such call counts down. SQLite writes a
 * transaction in many pieces, which count as one unless $AFID_SOAK is set. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int *countdown;
static _Thread_local int unsynced = -1;

__attribute__((constructor)) static void map_countdown(void) {
    const char *path = getenv("AFID_FAIL_WRITE");
    int fd = open(path ? path : "", O_RDWR);
    countdown = mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    unsetenv("LD_PRELOAD");
}

static bool is_due(void) {
    bool fails = atomic_fetch_sub(countdown, 1) == 1;
    errno = fails ? EIO : errno;
    return fails;
}

static bool fails_on(int fd) {
    char link[32];
    char path[4096] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return fd > STDERR_FILENO && readlink(link, path, sizeof path - 1) > 0 &&
           strstr(path, "/state/") && is_due();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int fd, const void *bytes, size_t size) {
    return fails_on(fd) ? -1 : syscall(SYS_write, fd, bytes, size);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset) {
    bool counts = fd != unsynced || getenv("AFID_SOAK");
    unsynced = fd;
    return counts && fails_on(fd) ? -1 : syscall(SYS_pwrite64, fd, bytes, size, offset);
}

/* A real one would only take time. */
int fsync(int fd) {
    unsynced = -1;
    return fails_on(fd) ? -1 : 0;
}

int fdatasync(int fd) {
    return fsync(fd);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
    return is_due() ? -1 : (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
}

int rename(const char *from, const char *to) {
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

/* That is how libgit2 puts an object in its place. */
int link(const char *from, const char *to) {
    return is_due() ? -1 : (int)syscall(SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

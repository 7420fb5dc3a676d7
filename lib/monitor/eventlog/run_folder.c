#include "monitor/eventlog/run_folder.h"

#include "base/copy.h"
#include "base/str.h"
#include "base/sys.h"

#include <errno.h>

typedef struct {
    char text[sizeof(((LogHeader *)NULL)->home) + 96];
} HomePath;

static StrBuffer path_in_home(const char *home, HomePath *path, const char *folder) {
    StrBuffer buffer = str_buffer(path->text, sizeof path->text);
    str_add(&buffer, home);
    str_add(&buffer, folder);
    return buffer;
}

/* Makes the run's folder if need be, and returns its path with a final slash. */
static StrBuffer path_of_run_folder(EventLog *log, HomePath *path) {
    StrBuffer buffer = path_in_home(log->header->home, path, "/" RUNS_FOLDER "/");
    str_add(&buffer, log->header->run);
    str_add(&buffer, "/");
    if (!eventlog_has(log, LOG_HAS_RUN_FOLDER)) {
        sys_call(SYS_mkdirat, AT_FDCWD, path->text, 0700);
        sys_call(SYS_fchmodat, AT_FDCWD, path->text, 0700); /* whatever the umask */
        eventlog_flag(log, LOG_HAS_RUN_FOLDER);
    }
    return buffer;
}

static uint32_t next_file(EventLog *log, HomePath *path) {
    StrBuffer buffer = path_of_run_folder(log, path);
    uint32_t number = atomic_fetch_add(&log->header->saved_file_count, 1) + 1;
    str_add_number(&buffer, number, 10);
    return number;
}

static int64_t write_copy(int fd, const Stamp *stamp, const char *path) {
    /* Going past this limit would kill the developer's program with SIGXFSZ. */
    struct rlimit file_size = {0};
    sys_call(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &file_size);
    if ((uint64_t)stamp->size > file_size.rlim_cur)
        return -EFBIG;
    int copy = sys_open(AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL);
    if (copy < 0)
        return copy;
    int64_t copied =
        stamp->hole_mb ? copy_sparse(fd, stamp->size, copy) : copy_range(fd, 0, stamp->size, copy);
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, timespec_from_ns(stamp->mtime)};
    sys_call(SYS_utimensat, copy, NULL, times);
    sys_close(copy);
    if (copied < 0)
        sys_call(SYS_unlinkat, AT_FDCWD, path);
    return copied;
}

static bool copy_to(EventLog *log, int fd, const Stamp *stamp, const char *path) {
    int64_t result = write_copy(fd, stamp, path);
    int32_t none = 0;
    if (result < 0)
        atomic_compare_exchange_strong(&log->header->save_error, &none, (int32_t)-result);
    return result >= 0;
}

uint32_t run_folder_copy(EventLog *log, int fd, const Stamp *stamp) {
    HomePath path;
    uint32_t number = next_file(log, &path);
    return copy_to(log, fd, stamp, path.text) ? number : 0;
}

uint32_t run_folder_link(EventLog *log, int dir, const char *path) {
    HomePath link;
    uint32_t number = next_file(log, &link);
    return sys_call(SYS_linkat, dir, path, AT_FDCWD, link.text, AT_SYMLINK_FOLLOW) == 0 ? number
                                                                                        : 0;
}

static HomePath path_of_source(const char *home, const Stamp *stamp) {
    HomePath path;
    StrBuffer buffer = path_in_home(home, &path, "/" SOURCES_FOLDER "/");
    const uint64_t fields[] = {stamp->device, stamp->inode, (uint64_t)stamp->size,
                               (uint64_t)stamp->ctime};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        str_add(&buffer, i > 0 ? "-" : "");
        str_add_number(&buffer, fields[i], 16);
    }
    return path;
}

void source_copy_remove(const char *home, const Stamp *stamp) {
    HomePath path = path_of_source(home, stamp);
    sys_call(SYS_unlinkat, AT_FDCWD, path.text);
}

uint32_t run_folder_copy_source(EventLog *log, int fd, const Stamp *stamp) {
    if (stamp_is_racy(stamp))
        return run_folder_copy(log, fd, stamp);
    HomePath known = path_of_source(log->header->home, stamp);
    HomePath path;
    uint32_t number = next_file(log, &path);
    if (sys_call(SYS_linkat, AT_FDCWD, known.text, AT_FDCWD, path.text) == 0)
        return number;
    if (!copy_to(log, fd, stamp, path.text))
        return 0;
    if (stamp_of_fd(fd).ctime == stamp->ctime)
        sys_call(SYS_linkat, AT_FDCWD, path.text, AT_FDCWD, known.text);
    return number;
}

void run_folder_note_saved(EventLog *log, const Stamp *stamp, uint32_t number) {
    LogEvent *event = number ? eventlog_reserve(log, 0, NULL) : NULL;
    if (event) {
        event->stamp = *stamp;
        event->saved_file = number;
        eventlog_publish(event, EVENT_SAVED);
    }
}

void run_folder_mark_build(EventLog *log) {
    if (atomic_fetch_or(&log->header->flags, LOG_SAW_TOOL) & (LOG_SAW_TOOL | LOG_REPLAY))
        return;
    HomePath path;
    StrBuffer buffer = path_of_run_folder(log, &path);
    str_add(&buffer, RUN_BUILD_MARK);
    sys_call(SYS_mknodat, AT_FDCWD, path.text, S_IFREG | 0600);
}

/* Builds paths in /proc. Unlike proc.c, this calls nothing that the preload library wraps. */
#include "base/proc.h"

#include "base/str.h"

static StrBuffer start_path(ProcPath *path, int pid, const char *name) {
    StrBuffer buffer = str_buffer(path->text, sizeof path->text);
    str_add(&buffer, pid ? "/proc/" : "/proc/self");
    if (pid)
        str_add_number(&buffer, (uint64_t)pid, 10);
    str_add(&buffer, "/");
    str_add(&buffer, name);
    return buffer;
}

ProcPath proc_path(int pid, const char *name) {
    ProcPath path;
    start_path(&path, pid, name);
    return path;
}

ProcPath proc_fd_path(int pid, int fd) {
    ProcPath path;
    StrBuffer buffer = start_path(&path, pid, "fd/");
    str_add_number(&buffer, (uint64_t)fd, 10);
    return path;
}

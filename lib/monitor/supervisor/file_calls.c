/* Handles the stopped calls on files. A listener never learns a call's result, so that is predicted
 * from the state of the file system just before the call. The confirming replay shows up a wrong
 * prediction. */
#include "monitor/supervisor/internal.h"

#include "base/paths.h"
#include "base/sys.h"
#include "monitor/calls/random_request.h"
#include "monitor/observer/access.h"
#include "monitor/observer/change.h"
#include "monitor/observer/descriptors.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Sets errno, and returns what a libc function would. */
static long as_libc_result(int error) {
    errno = error;
    return error ? -1 : 0;
}

static int errno_of(long result) {
    return result < 0 ? errno : 0;
}

/* Returns the errno with which adding or removing this path in its folder would fail, or 0. */
static int folder_write_error(const char *path) {
    char folder[PATH_MAX];
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length > 1 && path[length - 1] != '/')
        length--;
    (void)snprintf(folder, sizeof folder, "%.*s", (int)length, path);
    return errno_of(access(folder, W_OK | X_OK));
}

static Stamp entry_at(const char *path) {
    return stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
}

/* Only a regular file is really opened, because opening a FIFO or a device has side effects. */
static void note_read(Tracee *tracee, Observer *observer, PathAt at, int flags) {
    int kept = flags & (O_NOFOLLOW | O_DIRECTORY);
    bool is_plain = S_ISREG(stamp_of_path(AT_FDCWD, at.path, 0).mode) && !(flags & O_PATH);
    int fd = open(at.path, kept | O_CLOEXEC | (is_plain ? O_RDONLY | O_NONBLOCK : O_PATH));
    access_note_read(observer, at, flags, fd);
    if (fd < 0)
        return;
    if (descriptor_get(fd).kind == DESCRIPTOR_SOURCE)
        tracee->image->source = descriptor_get(fd).event;
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    close(fd);
}

static int open_write_error(const char *path, const Stamp *found, int flags) {
    if (found->mode == 0)
        return flags & O_CREAT ? folder_write_error(path) : ENOENT;
    if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
        return EEXIST;
    return S_ISDIR(found->mode) ? EISDIR : errno_of(access(path, W_OK));
}

static void note_write(Supervisor *supervisor, Tracee *tracee, const Request *request, PathAt at,
                       int flags) {
    Observer *observer = tracee_observer(tracee);
    Change change = change_begin_open(observer, at, flags);
    const Stamp *found = &change.facts.stamp;
    if (!change_note_opened(&change, flags,
                            as_libc_result(open_write_error(at.path, found, flags))))
        return;
    change_take_ownership(observer, found);
    size_t size = strlen(at.path) + 1;
    PendingFile *pending = found->mode ? NULL : malloc(sizeof *pending + size);
    if (pending) {
        *pending = (PendingFile){supervisor->pending_files, request->thread, tracee};
        memcpy(pending->path, at.path, size);
        supervisor->pending_files = pending;
    }
}

void file_calls_finish_pending(Supervisor *supervisor, Tracee *tracee, int thread) {
    for (PendingFile **link = &supervisor->pending_files; *link;) {
        PendingFile *pending = *link;
        Stamp stamp = stamp_of_path(AT_FDCWD, pending->path, 0);
        change_take_ownership(tracee_observer(pending->tracee), &stamp);
        if (stamp.mode == 0 && (thread ? pending->thread != thread : pending->tracee != tracee)) {
            link = &pending->next;
            continue;
        }
        *link = pending->next;
        free(pending);
    }
    const LogEvent *source = tracee->image->source;
    tracee->image->source = NULL;
    if (source) {
        Stamp now = stamp_of_path(AT_FDCWD, source->data, 0);
        access_check_source(tracee_observer(tracee)->log, source, &now);
    }
}

static bool has_entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && count <= 2 && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count > 2;
}

static void note_removal(Observer *observer, PathAt at, bool as_folder) {
    Stamp found = entry_at(at.path);
    bool fails =
        found.mode == 0 || as_folder != S_ISDIR(found.mode) || (as_folder && has_entries(at.path));
    Change change = change_begin_remove(observer, at);
    change_end(&change, as_libc_result(fails ? EPERM : folder_write_error(at.path)));
}

static void note_move(Observer *observer, PathAt from, const Request *request) {
    SystemCall second = system_call_second(request->call);
    char to[PATH_MAX];
    if (!request_path(request, &second, to))
        return;
    bool links = request->call->kind == SYSCALL_LINK;
    bool is_taken = (links || (request_flags(request) & RENAME_NOREPLACE)) && entry_at(to).mode;
    Move move =
        change_begin_move(observer, from, (PathAt){AT_FDCWD, to}, links ? EVENT_HARD_LINK : 0);
    change_end_move(
        &move,
        as_libc_result(is_taken || !entry_at(from.path).mode ? EPERM : folder_write_error(to)));
}

/* Lists the folder here, which gives the entries in the same order as the program gets them. */
static void note_listing(Tracee *tracee, Observer *observer, const Request *request) {
    int theirs = tracee_copy_fd(tracee, request_descriptor(request));
    char path[PATH_MAX];
    bool is_first = lseek(theirs, 0, SEEK_CUR) == 0 && !observer_in_tool(observer) &&
                    request_descriptor_path(request, request_descriptor(request), path) &&
                    !path_is_system(path);
    close(theirs);
    DIR *folder = is_first ? opendir(path) : NULL;
    if (!folder)
        return;
    access_note_listing(observer, (PathAt){AT_FDCWD, path}, dirfd(folder));
    for (const struct dirent *entry; (entry = readdir(folder));)
        access_note_entry(observer, dirfd(folder), entry->d_name, entry->d_type);
    descriptor_set(dirfd(folder), DESCRIPTOR_UNKNOWN, NULL);
    closedir(folder);
}

static void note_descriptor_call(Tracee *tracee, Observer *observer, const Request *request) {
    char path[PATH_MAX];
    if (request->call->kind == SYSCALL_LIST) {
        note_listing(tracee, observer, request);
    } else if (request->call->kind == SYSCALL_TRUNCATE_FD) {
        int fd = tracee_copy_fd(tracee, request_descriptor(request));
        change_save_open_file(observer, fd);
        close(fd);
    } else if (request_descriptor_path(request, request_descriptor(request), path)) {
        access_note_code(observer, path, path);
    }
}

static void note_probe(Observer *observer, PathAt at, int at_flags) {
    struct stat found;
    at_flags &= AT_SYMLINK_NOFOLLOW;
    access_note_probe(observer, at, at_flags, fstatat(AT_FDCWD, at.path, &found, at_flags), &found);
}

static bool is_open(SyscallKind kind) {
    return kind == SYSCALL_OPEN || kind == SYSCALL_OPEN_HOW || kind == SYSCALL_CREATE;
}

static void note_path_call(Supervisor *supervisor, Tracee *tracee, const Request *request,
                           const char *path) {
    Observer *observer = tracee_observer(tracee);
    SyscallKind kind = request->call->kind;
    PathAt at = {AT_FDCWD, path};
    int flags = request_flags(request);
    if (path_event_is_ignored(observer, path) && kind != SYSCALL_RENAME)
        return;
    if (is_open(kind) && change_only_reads(flags)) {
        note_read(tracee, observer, at, flags);
    } else if (is_open(kind)) {
        note_write(supervisor, tracee, request, at, flags);
    } else if (kind == SYSCALL_EDIT) {
        Change change = change_begin_edit(observer, at);
        change_end(&change, access(path, W_OK));
    } else if (kind == SYSCALL_MAKE) {
        change_note_made(observer, at,
                         as_libc_result(entry_at(path).mode ? EEXIST : folder_write_error(path)));
    } else if (kind == SYSCALL_REMOVE || kind == SYSCALL_REMOVE_FOLDER) {
        note_removal(observer, at, kind == SYSCALL_REMOVE_FOLDER || (flags & AT_REMOVEDIR));
    } else if (kind == SYSCALL_RENAME || kind == SYSCALL_LINK) {
        note_move(observer, at, request);
    } else {
        note_probe(observer, at, kind == SYSCALL_PROBE_LINK ? AT_SYMLINK_NOFOLLOW : flags);
    }
}

void file_calls_handle(Supervisor *supervisor, Tracee *tracee, const Request *request) {
    char path[PATH_MAX];
    if (request->call->path < 0) {
        note_descriptor_call(tracee, tracee_observer(tracee), request);
    } else if (request_path(request, request->call, path)) {
        if (is_open(request->call->kind) && stream_calls_reopen(tracee, request, path))
            return;
        if (!observer_in_tool(tracee_observer(tracee)) && random_request_open(request, path))
            return;
        note_path_call(supervisor, tracee, request, path);
    }
    request_continue(request);
}

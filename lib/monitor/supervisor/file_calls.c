/* Calls on files. A listener never learns how a call ends, so that is foreseen from what is there
 * just before it. What is foreseen wrongly shows up in the confirming replay. */
#include "monitor/supervisor/parts.h"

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

/* As libc would return it. */
static long outcome(int error) {
    errno = error;
    return error ? -1 : 0;
}

static int cause_of(long result) {
    return result < 0 ? errno : 0;
}

/* Why no entry can be added to or taken from the path's folder, or 0. */
static int folder_refusal(const char *path) {
    char folder[PATH_MAX];
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length > 1 && path[length - 1] != '/')
        length--;
    (void)snprintf(folder, sizeof folder, "%.*s", (int)length, path);
    return cause_of(access(folder, W_OK | X_OK));
}

static Stamp entry_at(const char *path) {
    return stamp_of_path(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
}

/* Opening a FIFO or a device would be felt by others. */
static void note_read(Tracee *tracee, Observer *observer, Place place, int flags) {
    int kept = flags & (O_NOFOLLOW | O_DIRECTORY);
    bool is_plain = S_ISREG(stamp_of_path(AT_FDCWD, place.path, 0).mode) && !(flags & O_PATH);
    int fd = open(place.path, kept | O_CLOEXEC | (is_plain ? O_RDONLY | O_NONBLOCK : O_PATH));
    access_note_read(observer, place, flags, fd);
    if (fd < 0)
        return;
    if (descriptor_get(fd).kind == DESCRIPTOR_SOURCE)
        tracee->program->source = descriptor_get(fd).event;
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    close(fd);
}

static int write_refusal(const char *path, const Stamp *found, int flags) {
    if (found->mode == 0)
        return flags & O_CREAT ? folder_refusal(path) : ENOENT;
    if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
        return EEXIST;
    return S_ISDIR(found->mode) ? EISDIR : cause_of(access(path, W_OK));
}

static void note_write(Supervisor *supervisor, Tracee *tracee, const Request *request, Place place,
                       int flags) {
    Observer *observer = tracee_observer(tracee);
    Change change = change_begin_open(observer, place, flags);
    const Stamp *found = &change.facts.stamp;
    if (!change_note_opened(&change, flags, outcome(write_refusal(place.path, found, flags))))
        return;
    change_take_ownership(observer, found);
    size_t size = strlen(place.path) + 1;
    Newcomer *newcomer = found->mode ? NULL : malloc(sizeof *newcomer + size);
    if (newcomer) {
        *newcomer = (Newcomer){supervisor->newcomers, request->thread, tracee};
        memcpy(newcomer->path, place.path, size);
        supervisor->newcomers = newcomer;
    }
}

void file_calls_catch_up(Supervisor *supervisor, Tracee *tracee, int thread) {
    for (Newcomer **link = &supervisor->newcomers; *link;) {
        Newcomer *newcomer = *link;
        Stamp stamp = stamp_of_path(AT_FDCWD, newcomer->path, 0);
        change_take_ownership(tracee_observer(newcomer->tracee), &stamp);
        if (stamp.mode == 0 && (thread ? newcomer->thread != thread : newcomer->tracee != tracee)) {
            link = &newcomer->next;
            continue;
        }
        *link = newcomer->next;
        free(newcomer);
    }
    const LogEvent *source = tracee->program->source;
    tracee->program->source = NULL;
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

static void note_removal(Observer *observer, Place place, bool as_folder) {
    Stamp found = entry_at(place.path);
    bool fails = found.mode == 0 || as_folder != S_ISDIR(found.mode) ||
                 (as_folder && has_entries(place.path));
    Change change = change_begin_remove(observer, place);
    change_end(&change, outcome(fails ? EPERM : folder_refusal(place.path)));
}

static void note_move(Observer *observer, Place from, const Request *request) {
    SystemCall second = system_call_second(request->call);
    char to[PATH_MAX];
    if (!request_path(request, &second, to))
        return;
    bool links = request->call->kind == SYSCALL_LINK;
    bool is_taken = (links || (request_flags(request) & RENAME_NOREPLACE)) && entry_at(to).mode;
    Move move =
        change_begin_move(observer, from, (Place){AT_FDCWD, to}, links ? EVENT_HARD_LINK : 0);
    change_end_move(&move,
                    outcome(is_taken || !entry_at(from.path).mode ? EPERM : folder_refusal(to)));
}

/* The folder gives us its entries in the order in which the program gets them. */
static void note_listing(Tracee *tracee, Observer *observer, const Request *request) {
    int theirs = tracee_borrow(tracee, request_descriptor(request));
    char path[PATH_MAX];
    bool is_first = lseek(theirs, 0, SEEK_CUR) == 0 && !observer_in_tool(observer) &&
                    request_descriptor_path(request, request_descriptor(request), path) &&
                    !path_is_system(path);
    close(theirs);
    DIR *folder = is_first ? opendir(path) : NULL;
    if (!folder)
        return;
    access_note_listing(observer, (Place){AT_FDCWD, path}, dirfd(folder));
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
        int fd = tracee_borrow(tracee, request_descriptor(request));
        change_save_open_file(observer, fd);
        close(fd);
    } else if (request_descriptor_path(request, request_descriptor(request), path)) {
        access_note_code(observer, path, path);
    }
}

static void note_probe(Observer *observer, Place place, int at_flags) {
    struct stat found;
    at_flags &= AT_SYMLINK_NOFOLLOW;
    access_note_probe(observer, place, at_flags, fstatat(AT_FDCWD, place.path, &found, at_flags),
                      &found);
}

static bool is_open(SyscallKind kind) {
    return kind == SYSCALL_OPEN || kind == SYSCALL_OPEN_HOW || kind == SYSCALL_CREATE;
}

static void note_path_call(Supervisor *supervisor, Tracee *tracee, const Request *request,
                           const char *path) {
    Observer *observer = tracee_observer(tracee);
    SyscallKind kind = request->call->kind;
    Place place = {AT_FDCWD, path};
    int flags = request_flags(request);
    if (path_event_is_ignored(observer, path) && kind != SYSCALL_RENAME)
        return;
    if (is_open(kind) && change_only_reads(flags)) {
        note_read(tracee, observer, place, flags);
    } else if (is_open(kind)) {
        note_write(supervisor, tracee, request, place, flags);
    } else if (kind == SYSCALL_EDIT) {
        Change change = change_begin_edit(observer, place);
        change_end(&change, access(path, W_OK));
    } else if (kind == SYSCALL_MAKE) {
        change_note_made(observer, place,
                         outcome(entry_at(path).mode ? EEXIST : folder_refusal(path)));
    } else if (kind == SYSCALL_REMOVE || kind == SYSCALL_REMOVE_FOLDER) {
        note_removal(observer, place, kind == SYSCALL_REMOVE_FOLDER || (flags & AT_REMOVEDIR));
    } else if (kind == SYSCALL_RENAME || kind == SYSCALL_LINK) {
        note_move(observer, place, request);
    } else {
        note_probe(observer, place, kind == SYSCALL_PROBE_LINK ? AT_SYMLINK_NOFOLLOW : flags);
    }
}

void file_calls_take(Supervisor *supervisor, Tracee *tracee, const Request *request) {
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

#include "monitor/observer/change.h"

#include "base/paths.h"
#include "base/proc.h"
#include "base/sys.h"
#include "monitor/eventlog/run_folder.h"
#include "monitor/observer/access.h"
#include "monitor/observer/descriptors.h"

#include <errno.h>

typedef enum {
    CHANGE_TRUNCATE, /* matters only if the content was read */
    CHANGE_EDIT,     /* what remains of the old content can be read later */
    CHANGE_UNLINK,
} ChangeKind;

enum {
    /* A file that was not read is copied before its removal only up to this size. */
    MAX_UNREAD_COPY = 1 << 20
};

static uint32_t copy_file(Observer *observer, PathAt at, const Stamp *stamp, bool made_by_run) {
    LogHeader *header = observer->log->header;
    int64_t size = stamp_held_size(stamp);
    if (size > header->max_size)
        return 0;
    /* Temporary files have their own budget, so they cannot crowd out the originals. */
    if (atomic_fetch_add(&header->saved_bytes[made_by_run], size) > header->max_size)
        return 0;
    int fd = sys_open(at.dir, at.path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return 0;
    uint32_t copy = run_folder_copy(observer->log, fd, stamp);
    sys_close(fd);
    return copy;
}

static void save_before(Observer *observer, PathAt at, const Stamp *stamp, ChangeKind kind) {
    if (!S_ISREG(stamp->mode) || stamp->size == 0 || path_is_secret(at.path))
        return;
    LogFileSlot *slot = eventlog_file(observer->log, stamp, true);
    bool needed = !slot || slot->needed;
    bool original = !slot || slot->owner == 0;
    bool foreign = original || slot->owner != observer->log->address.process;
    if (kind == CHANGE_EDIT && !observer_in_tool(observer))
        needed |= original || (foreign && observer->may_run_project_code);
    /* Once a test has failed, keep what earlier steps made for it: a fixed test may get further and
     * read that. */
    bool was_prepared = !original && !slot->by_tool && eventlog_has(observer->log, LOG_SAW_FAILURE);
    if (!needed && !was_prepared &&
        !(kind == CHANGE_UNLINK && original && observer->may_run_project_code))
        return;

    uint32_t saved = kind == CHANGE_UNLINK ? run_folder_link(observer->log, at.dir, at.path) : 0;
    if (!saved && (needed || stamp->size <= MAX_UNREAD_COPY))
        saved = copy_file(observer, at, stamp, !original);
    run_folder_note_saved(observer->log, stamp, saved);
}

void change_take_ownership(Observer *observer, const Stamp *stamp) {
    LogFileSlot *slot = S_ISREG(stamp->mode) ? eventlog_file(observer->log, stamp, true) : NULL;
    if (!slot)
        return;
    slot->owner = observer->log->address.process;
    slot->by_tool = observer_in_tool(observer);
    slot->needed = false;
}

static Change begin(Observer *observer, EventType type, PathAt at, unsigned flags) {
    Change change = {.facts = {.type = type, .at = at, .flags = flags}};
    if (!observer || !at.path)
        return change;
    struct stat st;
    int result = sys_stat(at.dir, at.path, &st, flags & EVENT_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0);
    change.observer =
        result != -EFAULT && !path_event_is_ignored(observer, at.path) ? observer : NULL;
    change.facts.stamp = stamp_from_stat(&st);
    return change;
}

bool change_only_reads(int flags) {
    return (flags & O_PATH) || (flags & O_TMPFILE) == O_TMPFILE ||
           !(flags & (O_ACCMODE | O_CREAT | O_TRUNC));
}

Change change_begin_open(Observer *observer, PathAt at, int flags) {
    if (change_only_reads(flags))
        return (Change){.facts.at = at};
    bool reads = (flags & O_ACCMODE) != O_WRONLY;
    unsigned how = (flags & O_TRUNC ? EVENT_TRUNCATES : 0) |
                   (flags & O_APPEND ? EVENT_APPENDS : 0) | (reads ? EVENT_READS_TOO : 0);
    Change change = begin(observer, EVENT_WRITE, at, how);
    if (!change.observer || (flags & O_EXCL))
        return change;
    if (flags & O_TRUNC)
        save_before(observer, at, &change.facts.stamp, CHANGE_TRUNCATE);
    else if (flags & O_APPEND)
        access_expect_read(observer->log, &change.facts.stamp);
    else
        save_before(observer, at, &change.facts.stamp, CHANGE_EDIT);
    return change;
}

/* A call that failed has still shown whether the path exists. */
static LogEvent *note_outcome(const Change *change, long result) {
    Observer *observer = change->observer;
    if (!observer || (result < 0 && observer_in_tool(observer)))
        return NULL;
    PathEvent facts = change->facts;
    if (result < 0) {
        facts.type = EVENT_PROBE;
        facts.flags &= EVENT_NOFOLLOW;
        facts.value = facts.stamp.mode ? 0 : ENOENT;
    }
    return path_event_add(observer, &facts);
}

static bool keeps_content(const Change *change, int flags) {
    return change->facts.stamp.mode != 0 && !(flags & O_TRUNC);
}

/* Returns NULL if the open failed, or was not noted. */
static LogEvent *note_opening(const Change *change, int flags, long result) {
    LogEvent *event = note_outcome(change, result);
    if (!event || result < 0)
        return NULL;
    if (keeps_content(change, flags) && (event->flags & EVENT_READS_TOO) &&
        S_ISREG(event->stamp.mode))
        event->used = ++change->observer->log->header->uses;
    return event;
}

static bool replaces_content(const Change *change, int flags) {
    return !keeps_content(change, flags) || !(flags & O_APPEND);
}

bool change_note_opened(const Change *change, int flags, long result) {
    return note_opening(change, flags, result) && replaces_content(change, flags);
}

void change_end_open(Observer *observer, const Change *change, int flags, int fd) {
    if (change_only_reads(flags)) {
        access_note_read(observer, change->facts.at, flags, fd);
        return;
    }
    LogEvent *event = note_opening(change, flags, fd);
    descriptor_set(fd, event && event->used ? DESCRIPTOR_INPUT : DESCRIPTOR_UNKNOWN, event);
    if (event && replaces_content(change, flags)) {
        Stamp now = stamp_of_fd(fd);
        change_take_ownership(observer, &now);
    }
}

Change change_begin_edit(Observer *observer, PathAt at) {
    Change change = begin(observer, EVENT_WRITE, at, 0);
    if (change.observer)
        save_before(observer, at, &change.facts.stamp, CHANGE_EDIT);
    return change;
}

/* Notes a symlink's target now, because it cannot be read once the link is gone. */
__attribute__((noinline)) static void note_symlink(const Change *change) {
    char target[PATH_MAX];
    PathEvent facts = change->facts;
    sys_readlink(facts.at.dir, facts.at.path, target, sizeof target);
    facts.type = EVENT_TARGET;
    facts.second = (PathAt){-1, target};
    path_event_add(change->observer, &facts);
}

Change change_begin_remove(Observer *observer, PathAt at) {
    Change change = begin(observer, EVENT_REMOVE, at, EVENT_NOFOLLOW);
    if (change.observer && S_ISLNK(change.facts.stamp.mode))
        note_symlink(&change);
    else if (change.observer)
        save_before(observer, at, &change.facts.stamp, CHANGE_UNLINK);
    return change;
}

void change_end(const Change *change, long result) {
    note_outcome(change, result);
}

Move change_begin_move(Observer *observer, PathAt from, PathAt to, unsigned flags) {
    Move move = {.from = begin(observer, EVENT_RENAME, from, EVENT_NOFOLLOW | flags),
                 .to = flags & EVENT_HARD_LINK ? begin(observer, EVENT_REMOVE, to, EVENT_NOFOLLOW)
                                               : change_begin_remove(observer, to)};
    move.from.facts.second = to;
    if (move.from.observer && S_ISLNK(move.from.facts.stamp.mode))
        note_symlink(&move.from);
    return move;
}

void change_end_move(const Move *move, long result) {
    bool moved = result >= 0;
    note_outcome(&move->to, moved && move->to.facts.stamp.mode ? 0 : -1);
    Change from = move->from;
    from.facts.second = moved ? from.facts.second : (PathAt){0};
    note_outcome(&from, result);
    if (moved && from.observer && S_ISDIR(from.facts.stamp.mode))
        directory_note_change(from.observer->log);
}

void change_note_new_file(Observer *observer, const char *path, int fd) {
    if (fd < 0)
        return;
    Change change = {.observer = observer, .facts = {.type = EVENT_WRITE, .at = {AT_FDCWD, path}}};
    change_end_open(observer, &change, O_RDWR | O_CREAT, fd);
}

void change_note_made(Observer *observer, PathAt at, long result) {
    if (result < 0 && errno == EEXIST)
        access_note_probe(observer, at, AT_SYMLINK_NOFOLLOW, 0, NULL);
    else if (result < 0)
        access_note_probe(observer, at, AT_SYMLINK_NOFOLLOW, result, NULL);
    else if (observer)
        path_event_add(observer,
                       &(PathEvent){.type = EVENT_MAKE, .at = at, .flags = EVENT_NOFOLLOW});
}

void change_save_open_file(Observer *observer, int fd) {
    if (!observer)
        return;
    Stamp stamp = stamp_of_fd(fd);
    const LogFileSlot *slot = eventlog_file(observer->log, &stamp, false);
    if (!slot || !slot->needed)
        return;

    save_before(observer, (PathAt){AT_FDCWD, proc_fd_path(0, fd).text}, &stamp, CHANGE_TRUNCATE);
    change_take_ownership(observer, &stamp);
}

#include "change.h"

#include "access.h"
#include "descriptors.h"
#include "monitor.h"
#include "paths.h"
#include "stash.h"
#include "sys.h"
#include "words.h"

#include <errno.h>

typedef enum {
    LOSS_TRUNCATE, /* matters only if the content was read */
    LOSS_EDIT,     /* what remains of the old content can be read later */
    LOSS_UNLINK,
} Loss;

enum {
    /* An unread file is kept through its removal only if that is cheap. */
    MAX_UNREAD_COPY = 1 << 20
};

static uint32_t copy_file(Place place, const Stamp *stamp, bool made_by_run) {
    LogHeader *header = monitor.log.header;
    if (stamp->size > header->max_size)
        return 0;
    /* Temporary files have their own budget, so they cannot crowd out the originals. */
    if (atomic_fetch_add(&header->saved_bytes[made_by_run], stamp->size) > header->max_size)
        return 0;
    int fd = sys_open(place.dir, place.path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return 0;
    uint32_t copy = stash_copy(&monitor.log, fd, stamp);
    sys_close(fd);
    return copy;
}

static void save_before(Place place, const Stamp *stamp, Loss loss) {
    if (!S_ISREG(stamp->mode) || stamp->size == 0 || path_is_secret(place.path))
        return;
    LogFileSlot *slot = eventlog_file(&monitor.log, stamp, true);
    bool needed = !slot || slot->needed;
    bool original = !slot || slot->owner == 0;
    bool foreign = original || slot->owner != monitor.log.address.process;
    if (loss == LOSS_EDIT && !monitor_in_call())
        needed |= original || (foreign && monitor.may_run_project_code);
    if (!needed && !(loss == LOSS_UNLINK && original && monitor.may_run_project_code))
        return;

    uint32_t saved = loss == LOSS_UNLINK ? stash_link(&monitor.log, place.dir, place.path) : 0;
    if (!saved && (needed || stamp->size <= MAX_UNREAD_COPY))
        saved = copy_file(place, stamp, !original);
    LogEvent *event = saved ? eventlog_reserve(&monitor.log, 0, NULL) : NULL;
    if (event) {
        event->stamp = *stamp;
        event->stash = saved;
        eventlog_publish(event, EVENT_SAVED);
    }
}

static void take_ownership(const Stamp *stamp) {
    LogFileSlot *slot = S_ISREG(stamp->mode) ? eventlog_file(&monitor.log, stamp, true) : NULL;
    if (!slot)
        return;
    slot->owner = monitor.log.address.process;
    slot->by_tool = monitor_in_call();
    slot->needed = false;
}

static Change begin(EventType type, Place place, unsigned flags) {
    Change change = {.facts = {.type = type, .place = place, .flags = flags}};
    if (!monitor_watches_files() || !place.path)
        return change;
    struct stat st;
    int result =
        sys_stat(place.dir, place.path, &st, flags & EVENT_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0);
    change.watched = result != -EFAULT && !path_event_is_ignored(place.path);
    change.facts.stamp = stamp_from_stat(&st);
    return change;
}

static bool only_reads(int flags) {
    return (flags & O_PATH) || !(flags & (O_ACCMODE | O_CREAT | O_TRUNC));
}

Change change_begin_open(Place place, int flags) {
    if (only_reads(flags) || (flags & O_TMPFILE) == O_TMPFILE)
        return (Change){.facts.place = place};
    bool reads = (flags & O_ACCMODE) != O_WRONLY;
    unsigned how = (flags & O_TRUNC ? EVENT_TRUNCATES : 0) |
                   (flags & O_APPEND ? EVENT_APPENDS : 0) | (reads ? EVENT_READS_TOO : 0);
    Change change = begin(EVENT_WRITE, place, how);
    if (!change.watched || (flags & O_EXCL))
        return change;
    if (flags & O_TRUNC)
        save_before(place, &change.facts.stamp, LOSS_TRUNCATE);
    else if (flags & O_APPEND)
        access_expect_read(&change.facts.stamp); /* the old content stays, as a prefix */
    else
        save_before(place, &change.facts.stamp, LOSS_EDIT);
    return change;
}

/* A call that failed has still shown whether the path exists. */
static LogEvent *note_outcome(const Change *change, long result) {
    if (!change->watched || (result < 0 && monitor_in_call()))
        return NULL;
    PathEvent facts = change->facts;
    if (result < 0) {
        facts.type = EVENT_PROBE;
        facts.flags &= EVENT_NOFOLLOW;
        facts.value = facts.stamp.mode ? 0 : ENOENT;
    }
    return path_event_add(&facts);
}

void change_end_open(const Change *change, int flags, int fd) {
    if (only_reads(flags) || (flags & O_TMPFILE) == O_TMPFILE) {
        access_note_read(change->facts.place, flags, fd);
        return;
    }
    descriptor_set(fd, DESCRIPTOR_UNKNOWN, NULL);
    LogEvent *event = note_outcome(change, fd);
    if (!event || fd < 0)
        return;
    bool keeps_content = event->stamp.mode != 0 && !(flags & O_TRUNC);
    if (!keeps_content || !(flags & O_APPEND)) {
        Stamp now = stamp_of_fd(fd);
        take_ownership(&now);
    }
    if (keeps_content && (event->flags & EVENT_READS_TOO) && S_ISREG(event->stamp.mode)) {
        event->used = ++monitor.log.header->uses;
        descriptor_set(fd, DESCRIPTOR_INPUT, event);
    }
}

Change change_begin_edit(Place place) {
    Change change = begin(EVENT_WRITE, place, 0);
    if (change.watched)
        save_before(place, &change.facts.stamp, LOSS_EDIT);
    return change;
}

/* Nobody can ask a symlink for its target once it is gone. */
__attribute__((noinline)) static void note_symlink(const Change *change) {
    char target[PATH_MAX];
    PathEvent facts = change->facts;
    sys_readlink(facts.place.dir, facts.place.path, target, sizeof target);
    facts.type = EVENT_TARGET;
    facts.second = (Place){-1, target};
    path_event_add(&facts);
}

Change change_begin_remove(Place place) {
    Change change = begin(EVENT_REMOVE, place, EVENT_NOFOLLOW);
    if (change.watched && S_ISLNK(change.facts.stamp.mode))
        note_symlink(&change);
    else if (change.watched)
        save_before(place, &change.facts.stamp, LOSS_UNLINK);
    return change;
}

void change_end(const Change *change, long result) {
    note_outcome(change, result);
}

Move change_begin_move(Place from, Place to, unsigned flags) {
    Move move = {.from = begin(EVENT_RENAME, from, EVENT_NOFOLLOW | flags),
                 .to = flags & EVENT_SECOND_NAME ? begin(EVENT_REMOVE, to, EVENT_NOFOLLOW)
                                                 : change_begin_remove(to)};
    move.from.facts.second = to;
    if (move.from.watched && S_ISLNK(move.from.facts.stamp.mode))
        note_symlink(&move.from);
    return move;
}

void change_end_move(const Move *move, long result) {
    bool moved = result >= 0;
    note_outcome(&move->to, moved && move->to.facts.stamp.mode ? 0 : -1);
    Change from = move->from;
    from.facts.second = moved ? from.facts.second : (Place){0};
    note_outcome(&from, result);
}

void change_note_new_file(const char *path, int fd) {
    if (fd < 0)
        return;
    Change change = {.watched = monitor_watches_files(),
                     .facts = {.type = EVENT_WRITE, .place = {AT_FDCWD, path}}};
    change_end_open(&change, O_RDWR | O_CREAT, fd);
}

void change_note_made(Place place, long result) {
    if (result < 0 && errno == EEXIST)
        access_note_probe(place, AT_SYMLINK_NOFOLLOW, 0, NULL);
    else if (result < 0)
        access_note_probe(place, AT_SYMLINK_NOFOLLOW, result, NULL);
    else if (monitor_watches_files())
        path_event_add(&(PathEvent){.type = EVENT_MAKE, .place = place, .flags = EVENT_NOFOLLOW});
}

void change_save_open_file(int fd) {
    if (!monitor_watches_files())
        return;
    Stamp stamp = stamp_of_fd(fd);
    const LogFileSlot *slot = eventlog_file(&monitor.log, &stamp, false);
    if (!slot || !slot->needed)
        return;
    char path[32];
    WordBuffer buffer = words_buffer(path, sizeof path);
    words_add(&buffer, "/proc/self/fd/");
    words_add_number(&buffer, (uint64_t)fd, 10);
    save_before((Place){AT_FDCWD, path}, &stamp, LOSS_TRUNCATE);
    take_ownership(&stamp);
}

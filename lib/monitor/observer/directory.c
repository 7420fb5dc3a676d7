#include "monitor/observer/directory.h"

#include "base/sys.h"

#include <string.h>

enum {
    ASKS_BEFORE_KEEPING = 64
};

static void keep(Directory *directory, uint32_t moment, const char *path, size_t length) {
    if (length >= sizeof directory->path || atomic_exchange(&directory->is_written, true))
        return;
    directory->known_at = 0;
    memcpy(directory->path, path, length + 1);
    directory->length = length;
    directory->known_at = moment;
    directory->is_written = false;
}

size_t directory_get(Directory *directory, const EventLog *log, char path[PATH_MAX]) {
    uint32_t moment = log->header->moves + 1;
    if (directory->known_at == moment && !directory->roams) {
        size_t length = directory->length;
        memcpy(path, directory->path, length + 1);
        /* Another thread overwrites it only after a move. */
        if (log->header->moves + 1 == moment)
            return length;
    }
    path[0] = '\0';
    long size = sys_call(SYS_getcwd, path, PATH_MAX);
    if (size <= 0)
        return 0;
    if (atomic_exchange(&directory->asked_at, moment) != moment)
        directory->asks = 0;
    else if (++directory->asks == ASKS_BEFORE_KEEPING && !log->address.call)
        keep(directory, moment, path, (size_t)size - 1);
    return (size_t)size - 1;
}

void directory_note_move(EventLog *log) {
    log->header->moves++;
}

#include "monitor/observer/directory.h"

#include "base/sys.h"

#include <string.h>

enum {
    ASKS_BEFORE_CACHING = 64
};

static void cache(Directory *directory, uint32_t generation, const char *path, size_t length) {
    if (length >= sizeof directory->path || atomic_exchange(&directory->is_written, true))
        return;
    directory->known_at = 0;
    memcpy(directory->path, path, length + 1);
    directory->length = length;
    directory->known_at = generation;
    directory->is_written = false;
}

size_t directory_get(Directory *directory, const EventLog *log, char path[PATH_MAX]) {
    uint32_t generation = log->header->directory_changes + 1;
    if (directory->known_at == generation && !directory->is_uncacheable) {
        size_t length = directory->length;
        memcpy(path, directory->path, length + 1);
        /* Another thread overwrites the cache only after a change, so the copy is good if there was
         * none. */
        if (log->header->directory_changes + 1 == generation)
            return length;
    }
    path[0] = '\0';
    long size = sys_call(SYS_getcwd, path, PATH_MAX);
    if (size <= 0)
        return 0;
    if (atomic_exchange(&directory->asked_at, generation) != generation)
        directory->asks = 0;
    else if (++directory->asks == ASKS_BEFORE_CACHING && !log->address.tool)
        cache(directory, generation, path, (size_t)size - 1);
    return (size_t)size - 1;
}

void directory_note_change(EventLog *log) {
    log->header->directory_changes++;
}

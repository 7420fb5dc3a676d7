/* Wakes the worker when a file that matters has changed. It has inotify watch the spool, the
 * folders of the code that cases run, the record of passing runs, and the daemon's own program.
 * Events are only hints: stat decides what has changed. Without inotify, it looks once a second. */
#pragma once

#include "worker.h"

typedef struct {
    Worker *worker;
    int inotify;
    int passes_watch;
    bool lacks_watches;     /* the kernel had none left for some folder */
    bool has_places;        /* some case has code to watch */
    GHashTable *code_names; /* the set of the file names of that code */
    guint timer;            /* waits for changed files to settle */
} Watcher;

void watcher_init(Watcher *watcher, Worker *worker);

/* Brings the watches up to date, and has code that was changed without the wrapper taken in. */
void watcher_check(Watcher *watcher, GError **error);

/* Sets whether a passing run wakes the worker. */
void watcher_watch_passes(Watcher *watcher, bool is_wanted);

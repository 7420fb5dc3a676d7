/* The monitoring of one command, from the wrapper's side. The calls come in this order. */
#pragma once

#include "activity.h"
#include "child.h"
#include "expected.h"
#include "monitor/home/home.h"
#include "monitor/observer/launch.h"
#include "monitor/supervisor/supervisor.h"
#include "options.h"
#include "recorder.h"
#include "script_copier.h"

typedef struct {
    Options options;
    Expected expected;
    char program[PATH_MAX];
    StartContext context;
    Stamp streams[3]; /* stdin, stdout and stderr */
    bool notices;
    char home_path[HOME_PATH_MAX];
    char run[LOG_RUN_SIZE];
    int home;
    int64_t started; /* CLOCK_MONOTONIC */
    EventLog log;
    Supervisor *supervisor;
    Activity activity;
    ScriptCopier script_copier;
    Recorder recorder;
} Watch;

/* Notes what the command inherits. Where stdin, stdout or stderr is closed, keeps the wrapper's own
 * descriptors from taking its number. */
void watch_reserve_streams(Watch *watch);

/* False, after a line on stderr, if the command has to run unrecorded. */
bool watch_begin(Watch *watch);

/* How the command is started so that `log` gets its events. */
Launch watch_launch(const Watch *watch, EventLog *log);

/* To be called in the child, just before exec. */
void watch_note_start(Watch *watch);

/* Returns when the command has ended. */
void watch_follow(Watch *watch, Child *child);

/* Hands a build or a failure to the recorder, and waits until that has secured it. */
void watch_end(Watch *watch, const Child *child);

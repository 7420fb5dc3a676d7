/* The steps of monitoring one command, in the order in which the wrapper calls them. */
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

/* Notes what the command inherits. If stdin, stdout or stderr is closed, opens /dev/null there
 * (close-on-exec), so that none of the wrapper's own descriptors takes that number. */
void watch_reserve_streams(Watch *watch);

/* Creates the event log. Returns false, after a message on stderr, if the command has to run
 * unrecorded. */
bool watch_begin(Watch *watch);

/* Returns how to start the command so that `log` gets its events. */
Launch watch_launch(const Watch *watch, EventLog *log);

/* To be called in the child, just before exec. */
void watch_note_start(Watch *watch);

/* Passes on signals and answers filtered calls until the command has ended. */
void watch_follow(Watch *watch, Child *child);

/* Notes a passing run, prints notices, and has afid-record store a build or a failure. */
void watch_end(Watch *watch, const Child *child);

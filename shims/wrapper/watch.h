/* The monitoring of one command, from the wrapper's side. */
#pragma once

#include "child.h"
#include "eventlog.h"
#include "home.h"
#include "program.h"

typedef struct {
    char **command;
    bool notices;
    char program[PATH_MAX];
    ProgramKind kind;
    char home_path[HOME_PATH_MAX];
    char run[LOG_RUN_SIZE];
    int home;
    int running;     /* holds the lock of running.h */
    int library_fd;  /* -1, or the preload library, if its path cannot stand in LD_PRELOAD */
    int64_t started; /* CLOCK_MONOTONIC */
    EventLog log;
    char **variables; /* for the command */
} Watch;

/* False, after a line on stderr, if the command has to run unrecorded. */
bool watch_begin(Watch *watch);

/* To be called in the child, just before exec. */
void watch_note_start(void *watch);

/* Lets go of what the command alone should hold open, such as the end of a pipe. */
void watch_release_descriptors(const Watch *watch);

/* Hands a build or a failure to the recorder, and waits until that has secured it. */
void watch_end(Watch *watch, const Child *child);

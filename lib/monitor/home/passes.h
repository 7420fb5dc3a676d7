/* The record of passing runs: their command, time and duration, and nothing else. The durations set
 * the time limit of later replays. The times tell whether a command that failed has passed since.
 *
 * Each program or script has one file of records. A record is a series of strings, each ended by
 * NUL. The first has three decimal numbers with dots between: the duration and the end in
 * nanoseconds, and the command's key. The arguments follow, and then an empty string. If any
 * argument holds a credential, all are left out. A full file is renamed to NAME.old, replacing the
 * one before. */
#pragma once

#include <stdint.h>

#define PASSES_FOLDER "passes"

/* `program` is the resolved path of the executable. `command` is from passes_command_key, or 0 if
 * the run's output has yet to be compared with --expect. */
void passes_add(int home, const char *program, char *const *arguments, int64_t duration,
                uint64_t command);

/* Notes only the duration of a program that ran in `directory`, as a command or below one, and
 * exited. It goes into a file of its own, with no arguments and a command of 0. */
void passes_add_duration(int home, const char *program, char *const *arguments,
                         const char *directory, int64_t duration);

typedef struct {
    int64_t duration;
    int64_t time;
    uint64_t command;
    const char *arguments; /* each ended by NUL, up to an empty one; long ones are left out */
} Pass;
typedef void (*PassVisit)(const Pass *pass, void *context);

/* Visits the program's recent passing runs, oldest first. */
void passes_each(int home, const char *program, char *const *arguments, PassVisit visit,
                 void *context);

/* Returns the longest duration that either of the above has noted of the program lately, or 0. */
int64_t passes_longest(int home, const char *program, char *const *arguments,
                       const char *directory);

/* Returns a key, below 2^63, for one command in one folder. `expected` is its file of --expect, or
 * "". */
uint64_t passes_command_key(const char *directory, char *const *arguments, const char *expected);

/* Visits the recent passing runs of all programs, in no order. */
void passes_each_of_all(int home, PassVisit visit, void *context);

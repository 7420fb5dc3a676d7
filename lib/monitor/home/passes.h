/* All that a passing run leaves behind: its command, time and duration. They bound later replays,
 * and tell when an input was at fault.
 *
 * Each program or script has one file of records. A record is three decimal numbers with dots
 * between (duration and end in nanoseconds, and the command's key), the arguments and an empty
 * string, each ended by NUL. If one holds a credential, all arguments are left out. A full file
 * replaces the one before it. */
#pragma once

#include <stdint.h>

#define PASSES_FOLDER "passes"

/* `program` is the resolved path of the executable. `command` is its key, or 0 while its output has
 * not been compared. */
void passes_add(int home, const char *program, char *const *arguments, int64_t duration,
                uint64_t command);

typedef struct {
    int64_t duration;
    int64_t time;
    uint64_t command;
    const char *arguments; /* each ended by NUL, up to an empty one; long ones are left out */
} Pass;
typedef void (*PassVisit)(const Pass *pass, void *context);

/* The program's recent passing runs, oldest first. */
void passes_each(int home, const char *program, char *const *arguments, PassVisit visit,
                 void *context);

/* The longest duration among the program's recent passing runs, or 0. */
int64_t passes_longest(int home, const char *program, char *const *arguments);

/* Names one command in one folder, with its file of --expect or "". It is below 2^63. */
uint64_t passes_command_key(const char *directory, char *const *arguments, const char *expected);

/* When that command last passed, or 0. */
int64_t passes_latest(int home, uint64_t command);

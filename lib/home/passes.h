/* All that a passing run leaves behind: its command and duration, which bound later replays.
 *
 * Each program or script has one file of records. A record is the duration in nanoseconds as
 * decimal text, the arguments and an empty string, each ended by NUL. A full file replaces the one
 * before it. */
#pragma once

#include <stdint.h>

#define PASSES_FOLDER "passes"

/* `program` is the resolved path of the executable. */
void passes_add(int home, const char *program, char *const *arguments, int64_t duration);

/* The longest duration among the program's recent passing runs, or 0. */
int64_t passes_longest(int home, const char *program, char *const *arguments);

/* Plays back the clocks in a replay.
 *
 * A reading gets the next recorded value of its stream. It is raised if need be, so that it is at
 * least the previous reading plus the time that the thread has slept since. A reading that was not
 * recorded gets the real clock plus an offset. The offset makes the clock begin at the recorded
 * start, and grows so that the clock never falls behind a recorded reading. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* For a deadline whose clock the call does not name. */
#define CLOCK_UNNAMED (-1)

void clocks_start(bool sees_real_time);
void clocks_forked(void);

/* A deadline that the program has given in its own time, moved to the real clock. */
typedef struct {
    const struct timespec *given;
    bool is_moved;
    struct timespec moved;
    int64_t wait; /* how far it lay ahead */
} Deadline;

/* `given` may be NULL or invalid, and is then left as it is. */
Deadline clocks_deadline(clockid_t clock, const struct timespec *given);

/* Returns the deadline to pass to the kernel. */
static inline const struct timespec *deadline_real(const Deadline *deadline) {
    return deadline->is_moved ? &deadline->moved : deadline->given;
}

/* Call it when the thread has slept for that long, or waited until a time-out. */
void clocks_note_sleep(int64_t length);

/* These turn a file's real time into the one that the program sees, and back. A file that is made
 * in a replay gets the real time from the kernel, which would lie in the program's future. */
struct timespec clocks_seen_file_time(struct timespec real);
struct timespec clocks_real_file_time(struct timespec seen);

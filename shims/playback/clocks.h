/* The time of a replay.
 *
 * A reading gets the next recorded one of its stream, but no less than the one before it plus what
 * the thread has slept in between. Any other reading gets the real clock plus an offset. That
 * starts at the recorded start, and grows so that no recorded reading lies ahead of it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* For a deadline whose clock the call does not name. */
#define CLOCK_UNNAMED (-1)

void clocks_start(bool sees_real_time);
void clocks_forked(void);

/* A deadline of the program's, while it is waited for. */
typedef struct {
    const struct timespec *given;
    bool is_moved;
    struct timespec moved;
    int64_t wait; /* how far it lay ahead */
} Deadline;

/* `given` may be NULL, or make no sense. */
Deadline clocks_deadline(clockid_t clock, const struct timespec *given);

/* What the kernel is to get. */
static inline const struct timespec *deadline_real(const Deadline *deadline) {
    return deadline->is_moved ? &deadline->moved : deadline->given;
}

/* The thread has slept that long, or waited until a time-out. */
void clocks_note_sleep(int64_t length);

/* The time of a file as the program is to see it, and the other way round. Files that are made in a
 * replay get the real time from the kernel, which would lie in the program's future. */
struct timespec clocks_seen_file_time(struct timespec real);
struct timespec clocks_real_file_time(struct timespec seen);

/* Delays threads at their thread and lock calls, as the replay's Schedule says, to provoke a race.
 *
 * Whether a call is delayed, and for how long, follows from the seed, the thread's label and how
 * many such calls that thread has made. No address goes into it, so a seed has the same effect
 * after the code has been edited. */
#pragma once

#include "base/schedule.h"

void delays_start(void);

/* Call it before a thread is made. Nothing is delayed until then. */
void delays_note_thread(void);

bool delays_are_active(void);

void delay_at(SchedulePoint point);

/* Delays threads at their thread and lock calls, as the replay's Schedule says.
 *
 * Whether a call is delayed, and for how long, follows from the seed, the thread's lane and how
 * many such calls that thread has made. No address goes into it, so a seed keeps its effect on code
 * that has been edited. */
#pragma once

#include "base/schedule.h"

void delays_start(void);

/* Nothing is delayed before the first call of this. */
void delays_note_thread(void);

bool delays_are_active(void);

void delay_at(SchedulePoint point);

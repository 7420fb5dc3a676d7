/* Delays threads at their thread and lock calls, as the replay's Schedule says.
 *
 * Whether a call is delayed, and for how long, follows from the seed, the thread's lane and how
 * many such calls that thread has made. No address goes into it, so a seed keeps its effect on code
 * that has been edited. */
#pragma once

#include "base/schedule.h"

void disturb_start(void);

/* Nothing is delayed before the first call of this. */
void disturb_note_thread(void);

bool disturb_is_active(void);

void disturb(SchedulePoint point);

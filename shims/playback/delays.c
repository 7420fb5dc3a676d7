#include "delays.h"

#include "base/hash.h"
#include "base/sys.h"
#include "state.h"
#include "thread_label.h"

enum {
    /* A thread's nth call at a point is delayed with a probability of SURE_DELAYS / n. */
    SURE_DELAYS = 4,
    BUDGET_SHARE = 4, /* a delay takes at most 1/4 of the budget that is left */
    MIN_SLEEP_NS = 20000,
    YIELD_ONE_IN = 16,
    MAX_YIELDS = 1000, /* per thread and point */
};

static Schedule schedule;
static _Atomic bool is_active;
static PER_THREAD uint32_t visits[SCHEDULE_POINTS];

void delays_start(void) {
    schedule = schedule_of(monitor.log.header->playback.schedule);
}

void delays_note_thread(void) {
    if (!state_is_on())
        return;
    eventlog_flag(&monitor.log, LOG_SAW_THREAD);
    is_active = schedule.points != 0;
}

bool delays_are_active(void) {
    return is_active;
}

static void pause_for(int64_t wanted) {
    _Atomic int64_t *spent = &monitor.log.header->playback.delayed;
    int64_t most = (SCHEDULE_BUDGET - *spent) / BUDGET_SHARE;
    struct timespec length = timespec_from_ns(wanted < most ? wanted : most);
    if (timespec_to_ns(length) < MIN_SLEEP_NS) {
        sys_call(SYS_sched_yield);
        return;
    }
    *spent += timespec_to_ns(length);
    sys_call(SYS_nanosleep, &length, NULL);
}

void delay_at(SchedulePoint point) {
    if (!is_active || !(schedule.points & 1U << point))
        return;
    uint64_t visit = ++visits[point];
    uint64_t draw = hash_mix(hash_mix(schedule.seed, thread_label()), visit << 8 | point);
    uint64_t size = hash_mix(draw, 1) % 8 + 1;
    if (visit > 0 && draw % visit < SURE_DELAYS && (!schedule.is_sparse || hash_mix(draw, 2) % 2))
        pause_for(schedule.longest * (int64_t)size / 8);
    else if (visit < (uint64_t)YIELD_ONE_IN * MAX_YIELDS && hash_mix(draw, 3) % YIELD_ONE_IN == 0)
        sys_call(SYS_sched_yield);
}

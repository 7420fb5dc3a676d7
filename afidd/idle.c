/* Once begun, such work goes on beside any replays: it would never end if each build cancelled it.
 */
#include "daemon.h"

#include "base/priority.h"
#include "monitor/home/running.h"

#include <malloc.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    IDLE_MS = 3000,
    /* A command that has run for longer is a server or the like, and is not waited for. */
    YIELD_S = 60,
};

void idle_step_back(gpointer unused) {
    (void)unused;
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    priority_yield_to_others();
}

static bool has_come_to_rest(const Daemon *daemon) {
    return clock_now(CLOCK_MONOTONIC) - daemon->last_busy >= IDLE_MS * NS_PER_MS &&
           !running_any(daemon->storage.home, clock_now(CLOCK_REALTIME) - YIELD_S * NS_PER_S, 0);
}

void idle_start_work(Daemon *daemon) {
    bool is_busy = scheduler_has_work(daemon, true);
    if (is_busy)
        daemon->last_busy = clock_now(CLOCK_MONOTONIC);
    bool is_idle = !is_busy && has_come_to_rest(daemon);
    if (is_idle || server_has_waiter(daemon, WAIT_FOR_PACKING))
        packer_start(daemon);
    if (is_idle || (!is_busy && server_has_waiter(daemon, WAIT_FOR_PROOFS))) {
        prover_start(daemon);
        courier_start(daemon);
    }
    if (is_busy)
        return;
    /* A large tree or input has taken much memory for a moment. */
    malloc_trim(0);
    if (!is_idle &&
        (packer_has_work(daemon) ||
         store_count_unproven(daemon->storage.store, store_pending(daemon->storage.store)) > 0 ||
         courier_has_work(daemon)))
        daemon_advance_later(daemon, IDLE_MS);
}

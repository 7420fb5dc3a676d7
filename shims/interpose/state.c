#include "state.h"

#include "base/sys.h"

Monitor monitor;
PER_THREAD uint32_t clocks_unwatched;

bool state_is_in_fork(void) {
    return sys_call(SYS_getpid) != monitor.observer.pid;
}

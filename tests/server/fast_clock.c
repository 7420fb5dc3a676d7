/* Preloaded into the server: a thread's processor time passes 30 times as fast, so that a test
 * reaches a limit of a minute in two seconds. */
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    FACTOR = 30,
    NS_PER_S = 1000000000,
};

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (result == 0 && clock == CLOCK_THREAD_CPUTIME_ID) {
        int64_t scaled = FACTOR * ((int64_t)now->tv_sec * NS_PER_S + now->tv_nsec);
        *now = (struct timespec){scaled / NS_PER_S, scaled % NS_PER_S};
    }
    return result;
}

#include "lane.h"

#include "base/hash.h"
#include "base/sys.h"
#include "library.h"
#include "own_filter.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    BATONS = 1024
};

typedef struct {
    _Atomic bool is_taken;
    uint64_t name;
    ThreadStart start;
    void (*greet)(void);
} Baton;

static PER_THREAD uint64_t name;
static PER_THREAD uint64_t offspring;
static int process;
static uint64_t process_name;

static void count_fork(void) {
    offspring++;
}

static void begin_fork(void) {
    own_filter_forked();
    process = (int)sys_call(SYS_getpid);
    process_name = name = hash_mix(name, offspring);
    offspring = 0;
    library_forked();
}

/* libc has room for its first few dozen handlers without allocating. */
void lane_start(int pid) {
    process = pid;
    pthread_atfork(count_fork, NULL, begin_fork);
}

uint64_t lane_name(void) {
    return name;
}

uint64_t lane_next_name(void) {
    return hash_mix(name, offspring + 1);
}

int lane_process(void) {
    return process;
}

uint64_t lane_process_name(void) {
    return process_name;
}

/* It ends in a jump, so that no stack shows it. */
static void *begin_thread(void *given) {
    Baton *baton = given;
    ThreadStart start = baton->start;
    void (*greet)(void) = baton->greet;
    name = baton->name;
    baton->start.argument = NULL; /* or LeakSanitizer would find it here */
    baton->is_taken = false;
    if (greet)
        greet();
    return start.routine(start.argument);
}

ThreadStart lane_prepare(ThreadStart start, void (*greet)(void)) {
    static Baton batons[BATONS];
    offspring++;
    for (Baton *baton = batons; baton < batons + BATONS; baton++)
        if (!baton->is_taken && !atomic_exchange(&baton->is_taken, true)) {
            baton->name = hash_mix(name, offspring);
            baton->start = start;
            baton->greet = greet;
            return (ThreadStart){begin_thread, baton};
        }
    return start;
}

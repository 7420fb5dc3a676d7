#include "lane.h"

#include "words.h"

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

uint64_t lane_name(void) {
    return name;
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
            baton->name = words_mix(name, offspring);
            baton->start = start;
            baton->greet = greet;
            return (ThreadStart){begin_thread, baton};
        }
    return start;
}

/* Wraps the calls that make threads, to give each thread its label (thread_label.h). Both end in a
 * tail call, which keeps them out of the stacks that sanitizers record. */
#include "interpose.h"
#include "monitor.h"
#include "wrap_values.h"

static ThreadStart prepare(ThreadStart start) {
    random_hook_v8();
    return monitor_program() ? thread_label_prepare(start, NULL) : start;
}

WRAP(int, pthread_create,
     (void *thread, const void *attributes, void *(*routine)(void *), void *argument)) {
    ThreadStart start = prepare((ThreadStart){routine, argument});
    return REAL(pthread_create)(thread, attributes, start.routine, start.argument);
}

WRAP(int, thrd_create, (void *thread, void *(*routine)(void *), void *argument)) {
    ThreadStart start = prepare((ThreadStart){routine, argument});
    return REAL(thrd_create)(thread, start.routine, start.argument);
}

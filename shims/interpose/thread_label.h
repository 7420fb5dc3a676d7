/* Names each thread by its descent: the nth thread or fork that such a thread made. The name is the
 * same in every run, whichever thread gets going first. */
#pragma once

#include <stdint.h>

/* The library is loaded with the program, so its variables lie beside the thread pointer. */
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

typedef struct {
    void *(*routine)(void *);
    void *argument;
} ThreadStart;

void thread_label_start(int pid);

/* The first is called before a fork, and the second in its child. */
void thread_label_count_fork(void);
void thread_label_forked(void);

/* 0 for the first thread of a program. */
uint64_t thread_label(void);

/* Of the thread or fork that this thread is going to make next. */
uint64_t thread_label_of_next_child(void);

/* The real id of this process, and the name of its first thread. A child of vfork has its parent's.
 */
int thread_label_pid(void);
uint64_t thread_label_of_process(void);

/* What to give pthread_create so that the new thread knows its name, and calls `on_start` first
 * unless that is NULL. While 1,024 threads have yet to start, a further one goes without. */
ThreadStart thread_label_prepare(ThreadStart start, void (*on_start)(void));

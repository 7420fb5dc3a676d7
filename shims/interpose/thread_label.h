/* Gives each thread a label that is the same in every run, whichever thread gets going first. The
 * label is a hash of its parent's label and of how many threads and forks the parent had made
 * before. Recorded values are filed under it. */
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

/* Returns the label of this thread, which is 0 for the first thread of a program. */
uint64_t thread_label(void);

/* Returns the label of the next thread or fork that this thread will make. */
uint64_t thread_label_of_next_child(void);

/* These return the real id of this process, and the label of its first thread. A child of vfork
 * gets those of its parent. */
int thread_label_pid(void);
uint64_t thread_label_of_process(void);

/* Returns what to give pthread_create so that the new thread gets its label, and first calls
 * `on_start` unless that is NULL. While 1,024 threads are waiting to start, a further one gets
 * neither. */
ThreadStart thread_label_prepare(ThreadStart start, void (*on_start)(void));

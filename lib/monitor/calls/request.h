/* A Request is a system call that a seccomp filter has stopped, and the thread that waits in it.
 * These functions read its arguments and answer it. Reading the thread's memory needs the right to
 * trace it, which an ancestor has. */
#pragma once

#include "monitor/calls/calls.h"

#include <limits.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/uio.h>

enum {
    REQUEST_MAX_BUFFERS = 1024 /* the kernel's limit for readv and writev */
};

typedef struct {
    int listener;
    struct seccomp_notif notification;
    const SystemCall *call;
    int thread;
} Request;

/* Asks the kernel to switch directly between a stopped thread and its listener, which is faster.
 * Older kernels ignore it. */
void request_prepare_listener(int listener);

/* Takes the notification that is waiting. False if there is nothing to answer. */
bool request_receive(int listener, Request *request);

/* Lets the kernel make the call. */
void request_continue(const Request *request);

/* Ends the call with a result, or a negative errno. */
void request_answer(const Request *request, long result);

/* Makes the thread repeat the call. A tracer must have interrupted the thread. */
void request_restart(const Request *request);

/* Ends the call as if the thread's pending signal had interrupted it. */
void request_interrupt(const Request *request);

/* Ends the call with a copy of `fd`, as descriptor `number`, or the lowest if that is -1. Returns
 * that number, or a negative errno with the call still waiting. */
int request_answer_with(const Request *request, int fd, int number, int flags);

/* The same with the lowest spare descriptor (filter.h) from `first` on. False if none is free. */
bool request_answer_with_spare(const Request *request, int fd, int first, int flags);

bool request_has_descriptor(const Request *request, int number);

bool request_is_waiting(const Request *request);

static inline uint64_t request_argument(const Request *request, int index) {
    return index < 0 ? 0 : request->notification.data.args[index];
}

/* Returns the call's descriptor, or AT_FDCWD. */
int request_descriptor(const Request *request);

/* Returns the call's flags. For creat and openat2, these are the flags of the equivalent open. */
int request_flags(const Request *request);

/* Copies as much as can be read, and returns how much that was. */
size_t request_read(const Request *request, uint64_t address, void *bytes, size_t size);

bool request_write(const Request *request, uint64_t address, const void *bytes, size_t size);

/* Copies a string. Returns false if it needs more than `size` bytes, or if it cannot be read, in
 * which case errno says why. */
bool request_string(const Request *request, uint64_t address, char *text, size_t size);

/* Returns element `index` of an array of pointers or sizes, or 0 if it cannot be read. */
uint64_t request_word(const Request *request, uint64_t array, size_t index);

/* Writes the path that `call` names, made absolute as the thread sees it. False if it names
 * none. */
bool request_path(const Request *request, const SystemCall *call, char path[PATH_MAX]);

/* Writes the path of one of the thread's descriptors, or of its current directory for AT_FDCWD. */
bool request_descriptor_path(const Request *request, int fd, char path[PATH_MAX]);

/* Fills in the buffers of a read, a write or getrandom, as addresses in the thread. Returns their
 * number. */
size_t request_buffers(const Request *request, struct iovec buffers[REQUEST_MAX_BUFFERS]);

/* Copies up to `size` of the bytes that a write is about to send. Returns their number. */
size_t request_written(const Request *request, void *bytes, size_t size);

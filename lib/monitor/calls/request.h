/* A call that a filter has stopped, and the thread that waits in it. Looking into that thread takes
 * the right to trace it, which an ancestor has. */
#pragma once

#include "monitor/calls/calls.h"

#include <limits.h>
#include <linux/seccomp.h>
#include <stdbool.h>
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

/* Has the kernel switch straight between a stopped thread and its listener, where it can. */
void request_prepare_listener(int listener);

/* Takes the notification that is waiting. False if there is nothing to answer. */
bool request_receive(int listener, Request *request);

/* Lets the kernel make the call. */
void request_continue(const Request *request);

/* Ends the call with a result, or a negative errno. */
void request_answer(const Request *request, long result);

/* Has the call made again. A tracer must have interrupted the thread. */
void request_restart(const Request *request);

/* Ends the call as the signal that is pending for its thread would have. */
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

/* The call's descriptor, or AT_FDCWD. */
int request_descriptor(const Request *request);

/* Its flags; for any way to open a file, those that open would get. */
int request_flags(const Request *request);

/* Copies as much as can be read, and returns how much that was. */
size_t request_read(const Request *request, uint64_t address, void *bytes, size_t size);

bool request_write(const Request *request, uint64_t address, const void *bytes, size_t size);

/* False if there is no whole string of less than `size` bytes; if it cannot be read, errno says
 * why. */
bool request_string(const Request *request, uint64_t address, char *text, size_t size);

/* Element `index` of an array of pointers or sizes; 0 if it cannot be read. */
uint64_t request_word(const Request *request, uint64_t array, size_t index);

/* The path that `call` names, made absolute as the thread sees it. False if it names none. */
bool request_path(const Request *request, const SystemCall *call, char path[PATH_MAX]);

/* The path of one of the thread's descriptors, or of its directory for AT_FDCWD. */
bool request_descriptor_path(const Request *request, int fd, char path[PATH_MAX]);

/* The buffers of a read, a write or getrandom, as addresses in the thread. Returns their number. */
size_t request_buffers(const Request *request, struct iovec buffers[REQUEST_MAX_BUFFERS]);

/* What a write is about to send, up to `size` bytes. Returns their number. */
size_t request_written(const Request *request, void *bytes, size_t size);

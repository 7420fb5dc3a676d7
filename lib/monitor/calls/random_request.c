#include "monitor/calls/random_request.h"

#include "base/buffers.h"
#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"
#include "monitor/calls/filter.h"
#include "monitor/eventlog/value_sources.h"

#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* The lower half of the spare descriptors is kept for stdin and the terminal. */
#define FIRST_RANDOM_SPARE (FILTER_FIRST_SPARE + FILTER_SPARES / 2)

bool random_request_open(const Request *request, const char *path) {
    int flags = request_flags(request);
    if (request->call->kind != SYSCALL_OPEN ||
        (flags & (O_ACCMODE | O_PATH | O_DIRECTORY | O_CREAT)) != O_RDONLY ||
        !word_list_has("/dev/urandom /dev/random ", path, strlen(path)))
        return false;
    /* A program that has closed stdin, stdout or stderr expects the next open to return that
     * number. */
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (!request_has_descriptor(request, number))
            return false;
    int fd = sys_open(AT_FDCWD, path, flags & O_NONBLOCK);
    bool is_given = fd >= 0 && request_answer_with_spare(request, fd, FIRST_RANDOM_SPARE, flags);
    sys_close(fd);
    return is_given;
}

static bool reads_device(const Request *request) {
    SyscallKind kind = request->call->kind;
    int fd = request_descriptor(request);
    struct stat file;
    return (kind == SYSCALL_READ || kind == SYSCALL_READ_VECTOR) && fd >= FIRST_RANDOM_SPARE &&
           fd < FILTER_FIRST_SPARE + FILTER_SPARES &&
           sys_stat(AT_FDCWD, proc_fd_path(request->thread, fd).text, &file, 0) == 0 &&
           source_is_device(&file);
}

/* A getrandom with other flags is left to the kernel, which alone knows whether they are valid. */
static bool has_plain_flags(const Request *request) {
    unsigned flags = (unsigned)request_argument(request, 2) & ~(unsigned)GRND_NONBLOCK;
    return flags == 0 || flags == GRND_RANDOM || flags == GRND_INSECURE;
}

size_t random_request_size(const Request *request) {
    struct iovec buffers[REQUEST_MAX_BUFFERS];
    bool is_random =
        request->call->kind == SYSCALL_RANDOM ? has_plain_flags(request) : reads_device(request);
    return is_random ? buffers_size(buffers, request_buffers(request, buffers)) : 0;
}

bool random_request_answer(const Request *request, const void *bytes, size_t size) {
    struct iovec buffers[REQUEST_MAX_BUFFERS];
    size_t number = request_buffers(request, buffers);
    bool is_written = process_vm_writev(request->thread, &(struct iovec){(void *)bytes, size}, 1,
                                        buffers, number, 0) == (ssize_t)size;
    if (is_written)
        request_answer(request, (long)size);
    else
        request_continue(request);
    return is_written;
}

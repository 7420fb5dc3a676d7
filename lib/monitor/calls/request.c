#include "monitor/calls/request.h"

#include "base/proc.h"
#include "base/str.h"
#include "base/sys.h"
#include "monitor/calls/filter.h"

#include <errno.h>
#include <linux/audit.h>
#include <string.h>
#include <sys/ioctl.h>

/* These are newer than some systems' headers. */
#define SET_FLAGS SECCOMP_IOW(4, __u64)
enum {
    SYNC_WAKE_UP = 1,
    PAGE = 4096,
    KERNEL_INTERRUPTED = 512, /* ERESTARTSYS: EINTR or a restart, as the handler has it */
    KERNEL_RESTART = 513,     /* ERESTARTNOINTR, which never reaches a program */
};

void request_prepare_listener(int listener) {
    ioctl(listener, SET_FLAGS, (long)SYNC_WAKE_UP);
}

bool request_receive(int listener, Request *request) {
    *request = (Request){.listener = listener};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request->notification) < 0)
        return false;
    request->thread = (int)request->notification.pid;
    request->call =
        system_call_find(request->notification.data.arch, request->notification.data.nr);
    if (!request->call)
        request_answer(request, -ENOSYS);
    return request->call != NULL;
}

void request_continue(const Request *request) {
    struct seccomp_notif_resp response = {.id = request->notification.id,
                                          .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(request->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void request_answer(const Request *request, long result) {
    struct seccomp_notif_resp response = {.id = request->notification.id,
                                          .val = result < 0 ? 0 : result,
                                          .error = result < 0 ? (int)result : 0};
    ioctl(request->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

void request_restart(const Request *request) {
    request_answer(request, -KERNEL_RESTART);
}

void request_interrupt(const Request *request) {
    request_answer(request, -KERNEL_INTERRUPTED);
}

int request_answer_with(const Request *request, int fd, int number, int flags) {
    struct seccomp_notif_addfd addition = {.id = request->notification.id,
                                           .flags = (number < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD) |
                                                    SECCOMP_ADDFD_FLAG_SEND,
                                           .srcfd = (uint32_t)fd,
                                           .newfd = number < 0 ? 0 : (uint32_t)number,
                                           .newfd_flags = (uint32_t)flags & O_CLOEXEC};
    return (int)sys_call(SYS_ioctl, request->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
}

bool request_has_descriptor(const Request *request, int number) {
    struct stat link;
    return sys_stat(AT_FDCWD, proc_fd_path(request->thread, number).text, &link,
                    AT_SYMLINK_NOFOLLOW) == 0;
}

bool request_answer_with_spare(const Request *request, int fd, int first, int flags) {
    for (int spare = first; spare < FILTER_FIRST_SPARE + FILTER_SPARES; spare++)
        if (!request_has_descriptor(request, spare))
            return request_answer_with(request, fd, spare, flags) == spare;
    return false;
}

bool request_is_waiting(const Request *request) {
    return ioctl(request->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &request->notification.id) == 0;
}

int request_descriptor(const Request *request) {
    return request->call->dir < 0 ? AT_FDCWD : (int)request_argument(request, request->call->dir);
}

int request_flags(const Request *request) {
    uint64_t flags = request_argument(request, request->call->flags);
    if (request->call->kind == SYSCALL_OPEN_HOW)
        request_read(request, flags, &flags, sizeof flags);
    return request->call->kind == SYSCALL_CREATE ? O_WRONLY | O_CREAT | O_TRUNC : (int)flags;
}

size_t request_read(const Request *request, uint64_t address, void *bytes, size_t size) {
    ssize_t count = process_vm_readv(request->thread, &(struct iovec){bytes, size}, 1,
                                     &(struct iovec){(void *)address, size}, 1, 0);
    return count > 0 ? (size_t)count : 0;
}

bool request_write(const Request *request, uint64_t address, const void *bytes, size_t size) {
    return process_vm_writev(request->thread, &(struct iovec){(void *)bytes, size}, 1,
                             &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

bool request_string(const Request *request, uint64_t address, char *text, size_t size) {
    /* Read page by page, because the page after the string's end may not be mapped. */
    for (size_t done = 0; done < size;) {
        size_t part = PAGE - (address + done) % PAGE;
        size_t count = request_read(request, address + done, text + done,
                                    part < size - done ? part : size - done);
        if (count == 0 || memchr(text + done, '\0', count))
            return count > 0;
        done += count;
    }
    return false;
}

uint64_t request_word(const Request *request, uint64_t array, size_t index) {
    size_t size = request->notification.data.arch & __AUDIT_ARCH_64BIT ? 8 : 4;
    uint64_t word = 0;
    request_read(request, array + index * size, &word, size);
    return word;
}

bool request_descriptor_path(const Request *request, int fd, char path[PATH_MAX]) {
    ProcPath link =
        fd == AT_FDCWD ? proc_path(request->thread, "cwd") : proc_fd_path(request->thread, fd);
    sys_readlink(AT_FDCWD, link.text, path, PATH_MAX);
    return path[0] == '/';
}

bool request_path(const Request *request, const SystemCall *call, char path[PATH_MAX]) {
    char given[PATH_MAX];
    if (!request_string(request, request_argument(request, call->path), given, sizeof given) ||
        (!given[0] && call->kind != SYSCALL_EXECUTE))
        return false;
    int dir = call->dir < 0 ? AT_FDCWD : (int)request_argument(request, call->dir);
    path[0] = '\0';
    if (given[0] != '/' && !request_descriptor_path(request, dir, path))
        return false;
    StrBuffer buffer = {.text = path, .size = PATH_MAX, .length = strlen(path)};
    str_add(&buffer, buffer.length > 1 && given[0] ? "/" : "");
    str_add(&buffer, given);
    return !buffer.overflow;
}

size_t request_buffers(const Request *request, struct iovec buffers[REQUEST_MAX_BUFFERS]) {
    SyscallKind kind = request->call->kind;
    int first = kind == SYSCALL_RANDOM ? 0 : 1;
    uint64_t address = request_argument(request, first);
    uint64_t count = request_argument(request, first + 1);
    if (kind == SYSCALL_READ || kind == SYSCALL_WRITE || kind == SYSCALL_RANDOM) {
        buffers[0] = (struct iovec){(void *)address, count};
        return 1;
    }
    count = (uint32_t)count <= REQUEST_MAX_BUFFERS ? (uint32_t)count : 0;
    for (size_t i = 0; i < count; i++)
        buffers[i] = (struct iovec){(void *)request_word(request, address, 2 * i),
                                    request_word(request, address, 2 * i + 1)};
    return count;
}

size_t request_written(const Request *request, void *bytes, size_t size) {
    struct iovec buffers[REQUEST_MAX_BUFFERS];
    size_t number = request_buffers(request, buffers);
    ssize_t count =
        process_vm_readv(request->thread, &(struct iovec){bytes, size}, 1, buffers, number, 0);
    return count > 0 ? (size_t)count : 0;
}

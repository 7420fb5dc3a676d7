#include "monitor/calls/handover.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} Control;

static struct msghdr message_header(struct iovec *message, Control *control) {
    return (struct msghdr){.msg_iov = message,
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof *control};
}

bool handover_send(int socket, int fd, const void *message, size_t size) {
    Control control = {.bytes = {0}};
    control.header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
    struct iovec part = {(void *)message, size};
    struct msghdr whole = message_header(&part, &control);
    return TEMP_FAILURE_RETRY(sendmsg(socket, &whole, MSG_NOSIGNAL)) == (ssize_t)size;
}

int handover_receive(int socket, void *message, size_t size) {
    Control control = {.bytes = {0}};
    struct iovec part = {message, size};
    struct msghdr whole = message_header(&part, &control);
    ssize_t count = TEMP_FAILURE_RETRY(recvmsg(socket, &whole, MSG_CMSG_CLOEXEC));
    int fd = -1;
    if (count > 0 && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
    if (fd < 0 || count == (ssize_t)size)
        return fd;
    close(fd);
    return -1;
}

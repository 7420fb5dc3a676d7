/* Wraps the calls that read a descriptor. It may be a random device, or the socket with the case's
 * last network input. The replay must be told of that read, because from outside, bytes that were
 * read look like bytes that a close has dropped. */
#include "interpose.h"
#include "monitor.h"
#include "playback.h"

#define WRAP_READ(name, parameters, arguments, buffers)                                            \
    WRAP(ssize_t, name, parameters) {                                                              \
        ssize_t count = CALL_REAL(name, arguments);                                                \
        monitor_ensure_started();                                                                  \
        playback_note_read(fd, buffers, count);                                                    \
        return count;                                                                              \
    }
#define ONE_BUFFER (&(struct iovec){bytes, size})

WRAP_READ(read, (int fd, void *bytes, size_t size), (fd, bytes, size), ONE_BUFFER)
WRAP_READ(__read_chk, (int fd, void *bytes, size_t size, size_t capacity),
          (fd, bytes, size, capacity), ONE_BUFFER)
WRAP_READ(readv, (int fd, const struct iovec *buffers, int number), (fd, buffers, number), buffers)
WRAP_READ(recv, (int fd, void *bytes, size_t size, int flags), (fd, bytes, size, flags), ONE_BUFFER)
WRAP_READ(__recv_chk, (int fd, void *bytes, size_t size, size_t capacity, int flags),
          (fd, bytes, size, capacity, flags), ONE_BUFFER)
WRAP_READ(recvfrom, (int fd, void *bytes, size_t size, int flags, void *from, void *from_size),
          (fd, bytes, size, flags, from, from_size), ONE_BUFFER)
WRAP_READ(__recvfrom_chk,
          (int fd, void *bytes, size_t size, size_t capacity, int flags, void *from,
           void *from_size),
          (fd, bytes, size, capacity, flags, from, from_size), ONE_BUFFER)
WRAP_READ(recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags),
          count > 0 ? message->msg_iov : NULL)

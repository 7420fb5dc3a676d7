#include "base/buffers.h"

#include <string.h>

struct iovec buffers_take(BufferCursor *cursor, size_t most) {
    if (cursor->left == 0 || most == 0)
        return (struct iovec){0};
    for (; cursor->offset == cursor->buffer->iov_len; cursor->offset = 0)
        cursor->buffer++;
    size_t size = cursor->buffer->iov_len - cursor->offset;
    size = size < most ? size : most;
    size = size < cursor->left ? size : cursor->left;
    struct iovec run = {(char *)cursor->buffer->iov_base + cursor->offset, size};
    cursor->offset += size;
    cursor->left -= size;
    return run;
}

void buffers_gather(BufferCursor *cursor, void *to, size_t size) {
    size_t done = 0;
    for (struct iovec run; (run = buffers_take(cursor, size - done)).iov_len; done += run.iov_len)
        memcpy((char *)to + done, run.iov_base, run.iov_len);
}

void buffers_scatter(BufferCursor *cursor, const void *from, size_t size) {
    size_t done = 0;
    for (struct iovec run; (run = buffers_take(cursor, size - done)).iov_len; done += run.iov_len)
        memcpy(run.iov_base, (const char *)from + done, run.iov_len);
}

size_t buffers_size(const struct iovec *buffers, size_t number) {
    size_t size = 0;
    for (size_t i = 0; i < number; i++)
        if (__builtin_add_overflow(size, buffers[i].iov_len, &size))
            return (size_t)-1;
    return size;
}

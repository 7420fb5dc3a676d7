/* Copies bytes to and from a list of buffers, such as readv and writev take. */
#pragma once

#include <stddef.h>
#include <sys/uio.h>

/* A position in the buffers. `left` is the number of bytes that are still to be visited. */
typedef struct {
    const struct iovec *buffer;
    size_t offset;
    size_t left;
} BufferCursor;

/* Returns the next contiguous run of at most `most` bytes, which is empty at the end. */
struct iovec buffers_take(BufferCursor *cursor, size_t most);

/* Both copy the next `size` bytes, or as many as are left: gather out of the buffers, and scatter
 * into them. */
void buffers_gather(BufferCursor *cursor, void *to, size_t size);
void buffers_scatter(BufferCursor *cursor, const void *from, size_t size);

/* Returns their total size, or SIZE_MAX if the sum overflows. */
size_t buffers_size(const struct iovec *buffers, size_t number);

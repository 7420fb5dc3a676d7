/* Walks over the first `left` bytes of some buffers, as of readv or writev. */
#pragma once

#include <stddef.h>
#include <sys/uio.h>

typedef struct {
    const struct iovec *buffer;
    size_t offset;
    size_t left;
} BufferCursor;

/* The next run of at most `most` bytes; empty at the end. */
struct iovec buffers_take(BufferCursor *cursor, size_t most);

/* Each copies the next `size` bytes, or as many as are left: out of the buffers, and into them. */
void buffers_gather(BufferCursor *cursor, void *to, size_t size);
void buffers_scatter(BufferCursor *cursor, const void *from, size_t size);

size_t buffers_size(const struct iovec *buffers, size_t number);

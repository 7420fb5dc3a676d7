/* The calls that read a descriptor, which may be a random device. */
#include "interpose.h"
#include "library.h"
#include "playback.h"
#include "sys.h"

void playback_note_read(int fd, const struct iovec *buffers, ssize_t count) {
    struct stat file;
    if (count > 0 && playback() && sys_fstat(fd, &file) == 0 && source_is_device(&file))
        library_random(SOURCE_DEVICE, buffers, (size_t)count);
}

#define WRAP_READ(name, parameters, arguments, buffers)                                            \
    WRAP(ssize_t, name, parameters) {                                                              \
        ssize_t count = CALL_REAL(name, arguments);                                                \
        playback_note_read(fd, buffers, count);                                                    \
        return count;                                                                              \
    }
#define ONE_BUFFER (&(struct iovec){bytes, size})

WRAP_READ(read, (int fd, void *bytes, size_t size), (fd, bytes, size), ONE_BUFFER)
WRAP_READ(__read_chk, (int fd, void *bytes, size_t size, size_t room), (fd, bytes, size, room),
          ONE_BUFFER)
WRAP_READ(readv, (int fd, const struct iovec *buffers, int number), (fd, buffers, number), buffers)

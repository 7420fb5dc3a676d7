/* Records what passes through stdin, stdout, stderr and the terminal. The program makes its reads
 * and writes itself, and these functions only copy the bytes ("tap" them). */
#pragma once

#include "monitor/observer/observer.h"

#include <sys/types.h>
#include <sys/uio.h>

typedef struct {
    int fd;       /* the caller's descriptor for it */
    int number;   /* the program's descriptor for it */
    Stamp stamp;  /* the mode is 0 if it is none of the streams that are tapped */
    bool by_fork; /* it is used by a fork of the program, which may be meant to die */
} Stream;

/* Streams are identified by device and inode, because programs move them to other descriptors and
 * put other things on 0, 1 and 2. */
Stream streams_identify(const Observer *observer, int fd, int number);
Stream streams_identify_by(const Observer *observer, int fd, int number, Stamp stamp);

/* `count` is the call's result: how many bytes of the buffers were filled or sent. */
void streams_note_read(Observer *observer, const Stream *stream, const struct iovec *buffers,
                       size_t count);
void streams_note_write(Observer *observer, const Stream *stream, const struct iovec *buffers,
                        size_t count);

/* Notes that a write failed because the reader has gone. */
void streams_note_broken_pipe(Observer *observer, const Stream *stream);

/* Notes that bytes went from or to a stream without passing through the program's memory, as with
 * splice. */
void streams_note_bypass(Observer *observer, const Stream *from, const Stream *to, size_t count);

/* Whether a read of this stream would be recorded byte for byte. */
bool streams_wants_bytes(const Observer *observer, const Stream *stream);

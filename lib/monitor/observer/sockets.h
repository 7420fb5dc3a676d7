/* Notes the stream sockets of a program, and what it receives on them. Call each function after the
 * real call, with errno as `error`, or 0 if it succeeded.
 *
 * A socket is known by its inode, so its bytes are noted whichever process or descriptor receives
 * them. */
#pragma once

#include "monitor/observer/observer.h"

#include <sys/types.h>
#include <sys/uio.h>

void sockets_note_connect(Observer *observer, int fd, const void *address, size_t size, int error);
void sockets_note_accept(Observer *observer, int listener, int fd);
void sockets_note_listen(Observer *observer, int fd);
void sockets_note_failed_bind(Observer *observer, int fd, const void *address, size_t size,
                              int error);

/* Notes that a program whose reads cannot be seen has connected, or listens. */
void sockets_note_unseen(Observer *observer);

/* Returns the event of the connection that `stamp` names, or NULL if that is not recorded. */
LogEvent *sockets_find(Observer *observer, const Stamp *stamp);

/* `count` is the call's result, and `flags` are those of recv. */
void sockets_note_receive(Observer *observer, LogEvent *connection, const struct iovec *buffers,
                          ssize_t count, int flags, int error);
void sockets_note_send(Observer *observer, LogEvent *connection, ssize_t count, int error);

/* Notes an error that the program has read as SO_ERROR. */
void sockets_note_error(Observer *observer, LogEvent *connection, int error);

void sockets_note_loss(LogEvent *connection, SocketLoss loss);

void sockets_note_lookup(Observer *observer, const LogLookup *lookup);

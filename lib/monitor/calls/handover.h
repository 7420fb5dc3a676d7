/* Passes one descriptor, with a message, over a Unix socket. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `size` must not be 0. */
bool handover_send(int socket, int fd, const void *message, size_t size);

/* Returns the descriptor, or -1 if none came with a message of that size. */
int handover_receive(int socket, void *message, size_t size);

/* The daemon's end of the socket. faults/control/control.h has the protocol.
 *
 * All reading and writing happens in the main thread, and never blocks. The server answers
 * CONTROL_SUBSCRIBE itself, and passes every other request to its handler. */
#pragma once

#include "store/changed_faults.h"

/* Names one connection, and is never used for another. */
typedef int64_t ClientId;

typedef struct {
    ClientId client;
    int pid;
    const char *line; /* without its newline. NULL: the connection has been closed */
} Request;

/* Is called in the main thread. The request is valid only during the call. */
typedef void (*RequestHandler)(void *context, const Request *request);

typedef struct Server Server;

/* `context` is that of the main thread. A server lasts as long as the process. */
Server *server_new(GMainContext *context, RequestHandler handler, void *handler_context);
bool server_listen(Server *server, int home, GError **error);

/* Any thread may call these three. Lines are sent in the order of the calls. */

/* Answers "ok" if `problem` is NULL. Does nothing if the client has gone. */
void server_answer(Server *server, ClientId client, const char *problem);
/* Tells all subscribers of an array of ChangedFault. */
void server_publish(Server *server, const GArray *faults);
bool server_has_subscribers(const Server *server);

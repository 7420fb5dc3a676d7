/* What the files behind exchange.h share. */
#pragma once

#include "run/replay/exchange.h"
#include "run/replay/peers.h"

/* A socket that the program has been given. */
typedef struct {
    uint64_t inode;
    int fd;     /* ours for the same socket, until it is connected; then -1 */
    int family; /* that the program asked for */
    Address local;
    Address peer;
    char *path; /* that of `local`, made absolute; or NULL */
    bool is_bound;
    bool is_connected;
    bool owes_success; /* a second connect is to give 0 */
    int error;         /* of a delayed connect, until the program has asked */
    GHashTable *options;
    /* Once it listens: */
    bool is_listening;
    int64_t recorded; /* as Connection.listener, or 0 */
    GQueue arrivals;  /* of Arrival, as in the kernel's queue */
} Socket;

typedef struct {
    Peer *peer; /* NULL if it comes from the replay itself */
    Address from;
    Address to;
} Arrival;

/* An accept that waits. */
typedef struct {
    Request request;
    uint64_t listener; /* its inode */
    int64_t deadline;  /* or 0 */
} Accepting;

struct Exchange {
    Scratch *scratch;
    const Network *network;
    LogPlayback *shared;
    uint32_t round;
    int init;
    int epoll;
    char *folder_path; /* private, for the real names of sockets */
    int folder;
    int door; /* the real socket that a recorded peer listens on */
    Peers *peers;
    GHashTable *sockets; /* by inode */
    GQueue loose;        /* the Sockets that are neither connected nor listening, oldest first */
    GPtrArray *listening;
    GHashTable *claimed; /* the recorded Listeners that have been played */
    GArray *accepting;
    uint16_t ports;
    bool has_inner; /* the replay has connected to itself */
    /* exchange.c */
    int64_t moved;    /* when something last happened */
    int64_t looked;   /* when the threads were last looked at */
    bool was_at_rest; /* then */
    bool has_hung_up;
    unsigned empty_accepts; /* since `moved` */
    bool is_over;
};

/* sockets.c. `path` is as in Socket. Those that give an int give a negative errno on failure. */
bool sockets_open_door(Exchange *exchange);
void sockets_forget_all(Exchange *exchange);
/* Takes `fd`. */
Socket *sockets_add(Exchange *exchange, int fd, int family);
void socket_free(Socket *socket);
int socket_bind(Exchange *exchange, Socket *socket, Address address, const char *path);
int socket_listen(Exchange *exchange, Socket *socket);
int socket_connect(Exchange *exchange, Socket *socket, const Address *address, const char *path);
/* The new connection, whose `fd` the caller is to close. NULL with errno set. */
Socket *socket_accept(Exchange *exchange, Socket *listener);
int sockets_knock(void *exchange, Peer *peer);

/* socket_calls.c */
bool socket_calls_answer(Exchange *exchange, const Request *request);
/* Answers the accepts that have a connection, a signal or a time-out. */
void socket_calls_attend(Exchange *exchange);

/* Something has happened, so the program is not at rest. */
void exchange_note_move(Exchange *exchange);

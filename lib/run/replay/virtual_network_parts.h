/* The state of a VirtualNetwork and its sockets. socket_calls.c decodes the program's calls,
 * sockets.c carries them out, and virtual_network.c decides what to do when the program is idle. */
#pragma once

#include "run/replay/peers.h"
#include "run/replay/virtual_network.h"

/* A socket that the program has been given. */
typedef struct {
    uint64_t inode;
    int fd;     /* our descriptor for it, until it is connected; then -1 */
    int family; /* that the program asked for */
    Address local;
    Address peer;
    char *path; /* the absolute path of `local` if that is a Unix socket's; else NULL */
    bool is_bound;
    bool is_connected;
    bool owes_success; /* its connect gave EINPROGRESS, so the next one is to give 0 */
    int error;         /* of such a connect, until the program has asked for it */
    GHashTable *options;
    /* Once it listens: */
    bool is_listening;
    int64_t recorded; /* as Connection.listener, or 0 */
    GQueue pending;   /* of PendingConnection, as in the kernel's queue */
} Socket;

typedef struct {
    Peer *peer; /* NULL if it comes from the replay itself */
    Address from;
    Address to;
} PendingConnection;

/* A blocking accept that has not been answered yet. */
typedef struct {
    Request request;
    uint64_t listener; /* its inode */
    int64_t deadline;  /* or 0 */
} PendingAccept;

struct VirtualNetwork {
    Scratch *scratch;
    const Network *network;
    LogPlayback *shared;
    uint32_t round;
    int init;
    int epoll;
    char *folder_path; /* a private folder for the sockets' real names */
    int folder;
    int peer_listener; /* the one real socket on which all recorded peers listen */
    Peers *peers;
    GHashTable *sockets; /* by inode */
    GQueue unconnected;  /* the Sockets that are neither connected nor listening, oldest first */
    GPtrArray *listening;
    GHashTable *claimed; /* the set of recorded Listeners that have been used */
    GArray *accepts;
    uint16_t ports;
    bool has_inner; /* the replay has connected to itself */
    int64_t last_progress;
    int64_t last_check; /* of the program's threads */
    bool was_idle;      /* at that check */
    bool has_hung_up;
    unsigned empty_accepts; /* non-blocking accepts without a client, since `last_progress` */
    bool is_over;
};

/* sockets.c: `path` is as Socket.path. The functions that return an int give a negative errno on
 * failure. */
bool sockets_open_peer_listener(VirtualNetwork *vnet);
void sockets_forget_all(VirtualNetwork *vnet);
/* Takes `fd`. */
Socket *sockets_add(VirtualNetwork *vnet, int fd, int family);
void socket_free(Socket *socket);
int socket_bind(VirtualNetwork *vnet, Socket *socket, Address address, const char *path);
int socket_listen(VirtualNetwork *vnet, Socket *socket);
int socket_connect(VirtualNetwork *vnet, Socket *socket, const Address *address, const char *path);
/* The new connection, whose `fd` the caller is to close. NULL with errno set. */
Socket *socket_accept(VirtualNetwork *vnet, Socket *listener);
/* A PeerConnect. */
int sockets_connect_peer(void *vnet, Peer *peer);

/* socket_calls.c */
bool socket_calls_answer(VirtualNetwork *vnet, const Request *request);
/* Answers the accepts that have a connection, a signal or a time-out. */
void socket_calls_update(VirtualNetwork *vnet);

/* Something has happened, so the program is not idle. */
static inline void vnet_note_progress(VirtualNetwork *vnet) {
    vnet->last_progress = vnet->last_check = clock_now(CLOCK_MONOTONIC);
    vnet->was_idle = false;
    vnet->empty_accepts = 0;
}

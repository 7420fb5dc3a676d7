/* Plays the other ends of a case's connections, which are called peers.
 *
 * The recorded steps (model/network.h) are offered in their order. Each waits until the program has
 * taken those before it, and has sent as much as it had by then. So every read returns what it did
 * in the failing run. Changed code may never get that far; peers_push moves it on when it is idle.
 * What the program sends is counted and dropped. */
#pragma once

#include "model/address.h"
#include "run/replay/replay.h"

typedef struct Peer Peer;
typedef struct Peers Peers;

/* Connects the peer to the program's listener, and returns our end. Returns -1 if the program does
 * not listen there yet. */
typedef int PeerConnect(void *context, Peer *peer);

/* Our ends are added to `epoll`. */
Peers *peers_new(const ReplayRequest *request, LogPlayback *shared, int epoll,
                 PeerConnect *connect_in, void *context, GError **error);
void peers_free(Peers *peers);

const Connection *peer_connection(const Peer *peer);

/* The next recorded attempt to connect to that address. If all are used up, the last one again if
 * it failed, and else NULL. */
Peer *peers_find(Peers *peers, const Address *address);

/* Call this when the program has connected or accepted, and is about to get `theirs`. Takes `ours`,
 * which is -1 if PeerConnect has made our end already. Both are -1 if the attempt is to fail at
 * once. */
void peers_open(Peers *peers, Peer *peer, int ours, int theirs);

/* Sends and receives what is due. Returns whether there was any progress. */
bool peers_update(Peers *peers);

/* Offers the next possible step out of turn, and returns false if there is none. New bytes go
 * behind unread ones only if `piles_up`, because later reads will then differ from the recorded
 * ones. */
bool peers_push(Peers *peers, bool piles_up);

/* Ends the connections that have no steps left. False if there were none. */
bool peers_hang_up(Peers *peers);

/* Whether the program has closed all connections that it was offered. */
bool peers_are_closed(const Peers *peers);

/* Whether the program has read the last recorded bytes or, if that came later, opened the last
 * connection. */
bool peers_last_was_taken(const Peers *peers);

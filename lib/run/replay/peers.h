/* Plays the other ends of a case's connections.
 *
 * The steps (network.h) are offered in their recorded order: each when the program has taken those
 * before it, and has sent as much as it had by then. So every read returns what it did in the
 * failing run. Code that has changed may never get there, and is pushed on when it has come to
 * rest. What the program sends is counted and dropped. */
#pragma once

#include "model/address.h"
#include "monitor/eventlog/eventlog_format.h"
#include "run/replay/replay.h"

typedef struct Peer Peer;
typedef struct Peers Peers;

/* Is to make a connection wait at the recorded listener, and return our end of it; or -1 if the
 * program does not listen there yet. */
typedef int PeerKnock(void *context, Peer *peer);

/* Our ends are added to `epoll`. */
Peers *peers_new(const ReplayRequest *request, LogPlayback *shared, int epoll, PeerKnock *knock,
                 void *context, GError **error);
void peers_free(Peers *peers);

const Connection *peer_connection(const Peer *peer);

/* The next recorded attempt to connect to that address; else the last one if that failed; else
 * NULL.
 */
Peer *peers_find(Peers *peers, const Address *address);

/* The program has connected or accepted, and is about to get `theirs`. Takes `ours`, which is -1
 * for one that was knocked with. Both are -1 if the attempt is to fail at once. */
void peers_open(Peers *peers, Peer *peer, int ours, int theirs);

/* Whether anything has happened. */
bool peers_attend(Peers *peers);

/* Offers the next step that can be, out of turn. False if there is none. Bytes are put behind
 * unread ones only if `piles_up`, as the reads that follow will differ. */
bool peers_push(Peers *peers, bool piles_up);

/* Ends the connections that have no steps left. False if there were none. */
bool peers_hang_up(Peers *peers);

/* Whether the program has closed all connections that it was offered. */
bool peers_are_closed(const Peers *peers);

/* Whether it has taken the last bytes or, if that came later, opened the last connection. */
bool peers_last_was_taken(const Peers *peers);

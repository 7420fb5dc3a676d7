/* The network of a replay whose case has network input.
 *
 * Each stream socket that the program asks for is really a Unix socket that is made here, whatever
 * its family. The kernel does the reading, writing and polling. Each call that involves an address
 * is answered here and never reaches the kernel. It leads to a recorded peer (peers.h), to another
 * socket of the same replay, or nowhere. */
#pragma once

#include "monitor/calls/request.h"
#include "monitor/eventlog/eventlog_format.h"
#include "run/replay/scratch.h"

enum {
    VNET_UPDATE_MS = 10
};

typedef struct VirtualNetwork VirtualNetwork;

/* A case that only talks to itself needs none if the engine has a loopback device, as the namespace
 * engine does. */
bool vnet_is_needed(const Case *test_case, bool has_loopback);

VirtualNetwork *vnet_new(Scratch *scratch, LogPlayback *shared, GError **error);
void vnet_free(VirtualNetwork *vnet);

/* Becomes readable when vnet_update has something to do. */
int vnet_descriptor(const VirtualNetwork *vnet);

/* Call this once afid-init has started. */
void vnet_begin(VirtualNetwork *vnet, int init);

/* Returns true if it has answered the call, or will answer it later. */
bool vnet_answer(VirtualNetwork *vnet, const Request *request);

/* Call this after each call and event, and every VNET_UPDATE_MS. */
void vnet_update(VirtualNetwork *vnet);

/* Whether the program is a server that has had all of its connections, and waits for the next. */
bool vnet_is_over(const VirtualNetwork *vnet);

/* As peers_last_was_taken. */
bool vnet_last_was_taken(VirtualNetwork *vnet);

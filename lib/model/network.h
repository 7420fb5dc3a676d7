/* What a run received on stream sockets from processes outside its case, and the names that it
 * looked up. Addresses are text, in the form of address.h. */
#pragma once

#include "util/record.h"

/* A socket that the run listened on, or could not bind. */
typedef struct {
    char *address;
    int64_t error; /* errno of bind */
} Listener;
DECLARE_RECORD(Listener, listener)

typedef struct {
    char *peer;
    char *local;
    int64_t listener; /* 0 if the run connected; else the one that accepted, counted from 1 */
    int64_t error;    /* errno of connecting */
    bool was_delayed; /* connect returned before the outcome was known */
    int64_t size;     /* its share of Network.received */
} Connection;
DECLARE_RECORD(Connection, connection)

typedef struct {
    char *name;           /* or the address, if it is reverse */
    bool reverse;         /* the name of an address was asked for */
    int64_t family;       /* that was asked for, by Linux's numbers; 0: any */
    int64_t error;        /* as getaddrinfo returns it */
    char *canonical;      /* the name that was found */
    GPtrArray *addresses; /* without ports */
} Lookup;
DECLARE_RECORD(Lookup, lookup)

typedef enum {
    STEP_OPEN, /* connect or accept */
    STEP_DATA, /* bytes that arrived together, as far as the reads show */
    STEP_END,
    STEP_RESET,
} StepKind;

/* Network.steps is an array of these, little-endian, in the order in which the run took them. */
typedef struct {
    uint32_t connection; /* an index */
    uint32_t kind;
    uint64_t size; /* of the data */
    uint64_t sent; /* bytes that the run had sent on the connection by then */
} NetworkStep;

typedef struct {
    GPtrArray *listeners;
    GPtrArray *connections; /* in the order of their opening */
    GPtrArray *lookups;
    char *received;      /* a content: the bytes of one connection after the other */
    char *steps;         /* a content */
    int64_t time_to_end; /* nanoseconds from the last step to the end */
    bool has_inner;      /* its processes also connected to each other, which is not recorded */
} Network;
DECLARE_RECORD(Network, network)

/* The bytes of Network.received. `network` may be NULL. */
int64_t network_size(const Network *network);

bool network_is_valid(const Network *network);

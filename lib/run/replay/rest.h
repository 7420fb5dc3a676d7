/* What the threads of a replay are doing at this moment, by /proc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each says whether some thread does so. */
typedef struct {
    bool works;
    bool is_stopped; /* as at a breakpoint */
    bool sleeps;     /* for a length of time */
    bool polls;      /* waits for descriptors, or in accept */
} Rest;

/* Of all below afid-init. */
Rest rest_look(int init);

/* Whether one of those processes has the socket open. */
bool rest_holds_socket(int init, uint64_t inode);

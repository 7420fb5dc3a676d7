/* The network of a replay whose case has network input.
 *
 * Each stream socket that the program asks for is a Unix socket that is made here, whatever its
 * family is said to be. Reading, writing and polling are the kernel's. All that involves an address
 * is stopped and done here, and leads to a recorded peer (peers.h), to another socket of the
 * replay, or nowhere. No such call ever reaches the kernel from the program. */
#pragma once

#include "monitor/calls/request.h"
#include "monitor/eventlog/eventlog_format.h"
#include "run/replay/scratch.h"

enum {
    EXCHANGE_CHECK_MS = 10
};

typedef struct Exchange Exchange;

/* The namespace engine has a loopback device, which serves a case that only talks to itself. */
bool exchange_is_needed(const Case *test_case, bool has_loopback);

Exchange *exchange_new(Scratch *scratch, LogPlayback *shared, GError **error);
void exchange_free(Exchange *exchange);

/* Becomes readable when exchange_attend has something to do. */
int exchange_descriptor(const Exchange *exchange);

/* To be called once afid-init is there. */
void exchange_begin(Exchange *exchange, int init);

/* Whether it has answered the call, or is going to. */
bool exchange_answer(Exchange *exchange, const Request *request);

/* To be called after each call and event, and every EXCHANGE_CHECK_MS. */
void exchange_attend(Exchange *exchange);

/* Whether the program is a server that has had all of its connections, and waits for the next. */
bool exchange_is_over(const Exchange *exchange);

/* As peers_last_was_taken. */
bool exchange_last_was_taken(Exchange *exchange);

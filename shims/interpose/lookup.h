/* Conversions for host look-ups, which both libraries need: one to record them, and one to play
 * them back. */
#pragma once

#include "monitor/eventlog/eventlog_format.h"

#include <netdb.h>

/* The last five parameters of gethostbyname_r and the like. */
#define LOOKUP_RESULT_PARAMETERS                                                                   \
    struct hostent *entry, char *memory, size_t memory_size, struct hostent **found, int *cause
#define LOOKUP_RESULT_ARGUMENTS entry, memory, memory_size, found, cause

/* Returns the size of an address, or 0 unless the family is AF_INET or AF_INET6. */
size_t lookup_host_size(int family);

/* For any other family, these return a host with AF_UNSPEC. */
LogHost lookup_host(int family, const void *bytes);
LogHost lookup_host_of(const struct sockaddr *address);

bool lookup_is_numeric(const char *name);

/* Whether an error of getaddrinfo says something about the name, and not about the call. */
bool lookup_is_answer(int error);

/* These turn a value of h_errno into an error of getaddrinfo, and back. */
int lookup_error_of(int cause);
int lookup_cause_of(int error);

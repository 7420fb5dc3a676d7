/* What the recording of host look-ups shares with their playing back. */
#pragma once

#include "monitor/eventlog/eventlog_format.h"

#include <netdb.h>

/* The last five of gethostbyname_r and its kin. */
#define LOOKUP_RESULT_PARAMETERS                                                                   \
    struct hostent *entry, char *memory, size_t memory_size, struct hostent **found, int *cause
#define LOOKUP_RESULT_ARGUMENTS entry, memory, memory_size, found, cause

/* 0 for another family than AF_INET and AF_INET6. */
size_t lookup_host_size(int family);

/* The family of each is AF_UNSPEC if it is none of those two. */
LogHost lookup_host(int family, const void *bytes);
LogHost lookup_host_of(const struct sockaddr *address);

bool lookup_is_numeric(const char *name);

/* Whether an error of getaddrinfo says something about the name, and not about the call. */
bool lookup_is_answer(int error);

/* From a value of h_errno to an error of getaddrinfo, and back. */
int lookup_error_of(int cause);
int lookup_cause_of(int error);

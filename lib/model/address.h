/* The address of a stream socket. An IPv4 address is the same whether or not it is mapped into
 * IPv6, since a runtime may use either kind of socket for it. */
#pragma once

#include "util/util.h"

#include <sys/socket.h>
#include <sys/un.h>

typedef struct {
    int family; /* AF_UNSPEC if it is none of AF_INET, AF_INET6 and AF_UNIX */
    uint16_t port;
    size_t size; /* of the host's address, the path or the abstract name with its leading NUL */
    char bytes[sizeof(((struct sockaddr_un *)NULL)->sun_path) + 1];
} Address;

Address address_from_socket(const struct sockaddr_storage *raw, size_t size);

/* Writes the address as a socket of that family would report it, and returns its size. */
socklen_t address_to_socket(const Address *address, int family, struct sockaddr_storage *raw);

/* "127.0.0.1:80", "[::1]:80", "unix:PATH", "unix:@NAME" with NAME percent-encoded, or "unix:". */
char *address_to_text(const Address *address);
/* `text` may be NULL. */
Address address_from_text(const char *text);

/* Parses a numeric IPv4 or IPv6 host. The port is 0. */
Address address_from_host(const char *host);

bool address_equal(const Address *a, const Address *b);

static inline bool address_is_internet(const Address *address) {
    return address->family == AF_INET || address->family == AF_INET6;
}

/* NULL unless it is a Unix socket in the file system. */
static inline const char *address_path(const Address *address) {
    return address->family == AF_UNIX && address->bytes[0] ? address->bytes : NULL;
}

/* 0.0.0.0 or :: */
bool address_is_any(const Address *address);
bool address_is_loopback(const Address *address);

/* Whether a connection to `target`, which is on this machine, arrives at a socket that listens on
 * `listener`. */
bool address_reaches(const Address *target, const Address *listener);

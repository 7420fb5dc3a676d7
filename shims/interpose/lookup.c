#include "lookup.h"

#include <string.h>

static const struct {
    int error;
    int cause;
} answers[] = {
    {EAI_NONAME, HOST_NOT_FOUND}, {EAI_AGAIN, TRY_AGAIN},    {EAI_FAIL, NO_RECOVERY},
    {EAI_NODATA, NO_DATA},        {EAI_ADDRFAMILY, NO_DATA},
};

size_t lookup_host_size(int family) {
    return family == AF_INET    ? sizeof(struct in_addr)
           : family == AF_INET6 ? sizeof(struct in6_addr)
                                : 0;
}

LogHost lookup_host(int family, const void *bytes) {
    LogHost host = {.family = lookup_host_size(family) ? family : AF_UNSPEC};
    memcpy(host.bytes, bytes, lookup_host_size(family));
    return host;
}

LogHost lookup_host_of(const struct sockaddr *address) {
    return lookup_host(address->sa_family,
                       address->sa_family == AF_INET
                           ? (const void *)&((const struct sockaddr_in *)address)->sin_addr
                           : (const void *)&((const struct sockaddr_in6 *)address)->sin6_addr);
}

bool lookup_is_numeric(const char *name) {
    const char *rest = name;
    while (*rest == '.' || (*rest >= '0' && *rest <= '9'))
        rest++;
    return !*rest || strchr(name, ':');
}

bool lookup_is_answer(int error) {
    return lookup_cause_of(error) != NETDB_INTERNAL;
}

int lookup_error_of(int cause) {
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i].cause == cause)
            return answers[i].error;
    return EAI_SYSTEM;
}

int lookup_cause_of(int error) {
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i].error == error)
            return answers[i].cause;
    return NETDB_INTERNAL;
}

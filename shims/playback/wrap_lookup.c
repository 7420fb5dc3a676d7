/* Answers host look-ups from the case. One that the case has no answer for goes to libc, which has
 * /etc/hosts but no name server. */
#include "base/str.h"
#include "interpose.h"
#include "lookup.h"
#include "monitor.h"
#include "monitor/eventlog/recorded.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>

/* What a struct hostent points to. */
typedef struct {
    char *addresses[LOG_MAX_HOSTS + 1];
    char *no_aliases[1];
    unsigned char bytes[LOG_MAX_HOSTS][sizeof(struct in6_addr)];
    char name[LOG_NAME_SIZE];
} EntryMemory;

static const LogLookup *find_name(const char *name, int family) {
    LogLookup question = {.family = family};
    StrBuffer buffer = str_buffer(question.name, sizeof question.name);
    str_add(&buffer, name ? name : "");
    return name && monitor_is_on() ? recorded_find_lookup(&monitor.log, &question) : NULL;
}

static const LogLookup *find_host(LogHost host) {
    return monitor_is_on()
               ? recorded_find_lookup(&monitor.log,
                                      &(LogLookup){.is_reverse = true, .count = 1, .hosts = {host}})
               : NULL;
}

static const char *name_of(const LogLookup *lookup) {
    return lookup->canonical[0] ? lookup->canonical : lookup->name;
}

/* libc makes the entries for each address, as it knows the service. The program frees them with the
 * canonical name, so that has to come from libc's allocator as well. */
WRAP(int, getaddrinfo,
     (const char *name, const char *service, const struct addrinfo *hints,
      struct addrinfo **found)) {
    struct addrinfo numeric = hints ? *hints : (struct addrinfo){0};
    const LogLookup *lookup =
        numeric.ai_flags & AI_NUMERICHOST ? NULL : find_name(name, numeric.ai_family);
    if (!lookup)
        return REAL(getaddrinfo)(name, service, hints, found);
    bool wants_name = numeric.ai_flags & AI_CANONNAME;
    numeric.ai_flags = (numeric.ai_flags & ~(AI_ADDRCONFIG | AI_CANONNAME)) | AI_NUMERICHOST;
    struct addrinfo *first = NULL;
    struct addrinfo **last = &first;
    int error = lookup->error ? lookup->error : EAI_NONAME;
    for (uint32_t i = 0; i < lookup->count; i++) {
        char text[INET6_ADDRSTRLEN] = "";
        inet_ntop(lookup->hosts[i].family, lookup->hosts[i].bytes, text, sizeof text);
        error = REAL(getaddrinfo)(text, service, &numeric, last);
        while (*last)
            last = &(*last)->ai_next;
    }
    if (!first)
        return error;
    first->ai_canonname = wants_name ? strdup(name_of(lookup)) : NULL;
    *found = first;
    return 0;
}

static int fill_entry(const LogLookup *lookup, int family, LOOKUP_RESULT_PARAMETERS) {
    size_t padding = -(uintptr_t)memory % _Alignof(EntryMemory);
    *found = NULL;
    if (memory_size < padding + sizeof(EntryMemory)) {
        *cause = NETDB_INTERNAL;
        return errno = ERANGE;
    }
    EntryMemory *own = (EntryMemory *)(memory + padding);
    memset(own, 0, sizeof *own);
    memcpy(own->name, name_of(lookup), sizeof own->name);
    size_t count = 0;
    for (uint32_t i = 0; i < lookup->count; i++)
        if (lookup->hosts[i].family == family) {
            own->addresses[count] =
                memcpy(own->bytes[count], lookup->hosts[i].bytes, sizeof *own->bytes);
            count++;
        }
    if (lookup->error || count == 0) {
        *cause = lookup_cause_of(lookup->error ? lookup->error : EAI_NODATA);
        return *cause == TRY_AGAIN ? EAGAIN : 0;
    }
    *entry = (struct hostent){own->name, own->no_aliases, family, (int)lookup_host_size(family),
                              own->addresses};
    *found = entry;
    return 0;
}

static struct hostent *static_entry(const LogLookup *lookup, int family) {
    static struct hostent entry;
    static EntryMemory memory;
    struct hostent *found = NULL;
    fill_entry(lookup, family, &entry, (char *)&memory, sizeof memory, &found, &h_errno);
    return found;
}

WRAP(struct hostent *, gethostbyname, (const char *name)) {
    const LogLookup *lookup = find_name(name, AF_INET);
    return lookup ? static_entry(lookup, AF_INET) : REAL(gethostbyname)(name);
}

WRAP(struct hostent *, gethostbyname2, (const char *name, int family)) {
    const LogLookup *lookup = find_name(name, family);
    return lookup ? static_entry(lookup, family) : REAL(gethostbyname2)(name, family);
}

WRAP(int, gethostbyname_r, (const char *name, LOOKUP_RESULT_PARAMETERS)) {
    const LogLookup *lookup = find_name(name, AF_INET);
    return lookup ? fill_entry(lookup, AF_INET, LOOKUP_RESULT_ARGUMENTS)
                  : REAL(gethostbyname_r)(name, LOOKUP_RESULT_ARGUMENTS);
}

WRAP(int, gethostbyname2_r, (const char *name, int family, LOOKUP_RESULT_PARAMETERS)) {
    const LogLookup *lookup = find_name(name, family);
    return lookup ? fill_entry(lookup, family, LOOKUP_RESULT_ARGUMENTS)
                  : REAL(gethostbyname2_r)(name, family, LOOKUP_RESULT_ARGUMENTS);
}

static const LogLookup *find_address(const void *address, socklen_t size, int family) {
    return size >= lookup_host_size(family) ? find_host(lookup_host(family, address)) : NULL;
}

WRAP(struct hostent *, gethostbyaddr, (const void *address, socklen_t size, int family)) {
    const LogLookup *lookup = find_address(address, size, family);
    return lookup ? static_entry(lookup, family) : REAL(gethostbyaddr)(address, size, family);
}

WRAP(int, gethostbyaddr_r,
     (const void *address, socklen_t size, int family, LOOKUP_RESULT_PARAMETERS)) {
    const LogLookup *lookup = find_address(address, size, family);
    return lookup ? fill_entry(lookup, family, LOOKUP_RESULT_ARGUMENTS)
                  : REAL(gethostbyaddr_r)(address, size, family, LOOKUP_RESULT_ARGUMENTS);
}

WRAP(int, getnameinfo,
     (const struct sockaddr *address, socklen_t size, char *name, socklen_t name_size,
      char *service, socklen_t service_size, int flags)) {
    bool asks = address && size >= sizeof(struct sockaddr_in) && name && name_size > 0 &&
                !(flags & NI_NUMERICHOST);
    const LogLookup *lookup = asks ? find_host(lookup_host_of(address)) : NULL;
    if (!lookup)
        return REAL(getnameinfo)(address, size, name, name_size, service, service_size, flags);
    if (lookup->error && (lookup->error != EAI_NONAME || (flags & NI_NAMEREQD)))
        return lookup->error;
    int error =
        REAL(getnameinfo)(address, size, lookup->error ? name : NULL, lookup->error ? name_size : 0,
                          service, service_size, (flags & ~NI_NAMEREQD) | NI_NUMERICHOST);
    if (lookup->error || (error && error != EAI_NONAME))
        return error;
    StrBuffer buffer = str_buffer(name, name_size);
    str_add(&buffer, lookup->canonical);
    return buffer.overflow ? EAI_OVERFLOW : 0;
}

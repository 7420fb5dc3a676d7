/* Wraps the calls that look up hosts. Only names and addresses are noted, so a replay can answer
 * any of these calls from the record of any other. */
#include "base/str.h"
#include "interpose.h"
#include "lookup.h"
#include "monitor.h"
#include "monitor/observer/sockets.h"

#include <string.h>

static void put_name(char to[LOG_NAME_SIZE], const char *name) {
    StrBuffer buffer = str_buffer(to, LOG_NAME_SIZE);
    str_add(&buffer, name ? name : "");
}

static void add_host(LogLookup *lookup, LogHost host) {
    for (uint32_t i = 0; i < lookup->count; i++)
        if (memcmp(&lookup->hosts[i], &host, sizeof host) == 0)
            return;
    if (host.family != AF_UNSPEC && lookup->count < LOG_MAX_HOSTS)
        lookup->hosts[lookup->count++] = host;
}

static bool is_worth_noting(const char *name, int error) {
    return monitor_program() && name && name[0] && !lookup_is_numeric(name) &&
           (error == 0 || lookup_is_answer(error));
}

/* Not inlined, so that the real look-up has as much stack as it has without afid. */
__attribute__((noinline)) static void note_list(const char *name, int family, int error,
                                                const struct addrinfo *found) {
    LogLookup lookup = {.family = family, .error = error};
    put_name(lookup.name, name);
    put_name(lookup.canonical, found ? found->ai_canonname : NULL);
    for (; found; found = found->ai_next)
        add_host(&lookup, lookup_host_of(found->ai_addr));
    sockets_note_lookup(&monitor.observer, &lookup);
}

WRAP(int, getaddrinfo,
     (const char *name, const char *service, const struct addrinfo *hints,
      struct addrinfo **found)) {
    int error = REAL(getaddrinfo)(name, service, hints, found);
    if (!(hints && (hints->ai_flags & AI_NUMERICHOST)) && is_worth_noting(name, error))
        note_list(name, hints ? hints->ai_family : AF_UNSPEC, error, error ? NULL : *found);
    return error;
}

__attribute__((noinline)) static void note_entry(const char *name, int family,
                                                 const struct hostent *entry, int cause) {
    LogLookup lookup = {.family = family, .error = entry ? 0 : lookup_error_of(cause)};
    if (!is_worth_noting(name, lookup.error))
        return;
    put_name(lookup.name, name);
    put_name(lookup.canonical, entry ? entry->h_name : NULL);
    for (size_t i = 0; entry && entry->h_addr_list[i]; i++)
        add_host(&lookup, lookup_host(entry->h_addrtype, entry->h_addr_list[i]));
    sockets_note_lookup(&monitor.observer, &lookup);
}

WRAP(struct hostent *, gethostbyname, (const char *name)) {
    struct hostent *entry = REAL(gethostbyname)(name);
    note_entry(name, AF_INET, entry, h_errno);
    return entry;
}

WRAP(struct hostent *, gethostbyname2, (const char *name, int family)) {
    struct hostent *entry = REAL(gethostbyname2)(name, family);
    note_entry(name, family, entry, h_errno);
    return entry;
}

WRAP(int, gethostbyname_r, (const char *name, LOOKUP_RESULT_PARAMETERS)) {
    int result = REAL(gethostbyname_r)(name, LOOKUP_RESULT_ARGUMENTS);
    note_entry(name, AF_INET, *found, *cause);
    return result;
}

WRAP(int, gethostbyname2_r, (const char *name, int family, LOOKUP_RESULT_PARAMETERS)) {
    int result = REAL(gethostbyname2_r)(name, family, LOOKUP_RESULT_ARGUMENTS);
    note_entry(name, family, *found, *cause);
    return result;
}

__attribute__((noinline)) static void note_reverse(LogHost host, const char *name, int error) {
    if (!monitor_program() || host.family == AF_UNSPEC || (error && !lookup_is_answer(error)))
        return;
    /* getnameinfo gives the number where there is no name. */
    bool is_named = error == 0 && !lookup_is_numeric(name);
    LogLookup lookup = {.is_reverse = true, .error = is_named || error ? error : EAI_NONAME};
    add_host(&lookup, host);
    put_name(lookup.canonical, is_named ? name : NULL);
    sockets_note_lookup(&monitor.observer, &lookup);
}

static void note_reverse_entry(const void *address, int family, const struct hostent *entry,
                               int cause) {
    if (entry || lookup_is_answer(lookup_error_of(cause)))
        note_reverse(lookup_host(family, address), entry ? entry->h_name : NULL,
                     entry ? 0 : lookup_error_of(cause));
}

WRAP(struct hostent *, gethostbyaddr, (const void *address, socklen_t size, int family)) {
    struct hostent *entry = REAL(gethostbyaddr)(address, size, family);
    if (size >= lookup_host_size(family))
        note_reverse_entry(address, family, entry, h_errno);
    return entry;
}

WRAP(int, gethostbyaddr_r,
     (const void *address, socklen_t size, int family, LOOKUP_RESULT_PARAMETERS)) {
    int result = REAL(gethostbyaddr_r)(address, size, family, LOOKUP_RESULT_ARGUMENTS);
    if (size >= lookup_host_size(family))
        note_reverse_entry(address, family, *found, *cause);
    return result;
}

WRAP(int, getnameinfo,
     (const struct sockaddr *address, socklen_t size, char *name, socklen_t name_size,
      char *service, socklen_t service_size, int flags)) {
    int error = REAL(getnameinfo)(address, size, name, name_size, service, service_size, flags);
    if (name && name_size > 0 && !(flags & NI_NUMERICHOST) && (!error || lookup_is_answer(error)))
        note_reverse(lookup_host_of(address), name, error);
    return error;
}

#include "model/address.h"

#include <arpa/inet.h>

#define UNIX_PREFIX "unix:"
#define MAPPED_PREFIX "\0\0\0\0\0\0\0\0\0\0\xff\xff"

enum {
    MAPPED_SIZE = sizeof MAPPED_PREFIX - 1,
    NAME_OFFSET = offsetof(struct sockaddr_un, sun_path),
    MAX_NAME = sizeof(struct sockaddr_un) - NAME_OFFSET,
    LOOPBACK_NET = 127,
};

static Address make(int family, uint16_t port, const void *bytes, size_t size) {
    if (family == AF_INET6 && memcmp(bytes, MAPPED_PREFIX, MAPPED_SIZE) == 0)
        return make(AF_INET, port, (const char *)bytes + MAPPED_SIZE, size - MAPPED_SIZE);
    Address address = {family, port, MIN(size, MAX_NAME), ""};
    memcpy(address.bytes, bytes, address.size);
    return address;
}

Address address_from_socket(const struct sockaddr_storage *raw, size_t size) {
    const struct sockaddr_in *four = (const void *)raw;
    const struct sockaddr_in6 *six = (const void *)raw;
    const char *name = ((const struct sockaddr_un *)raw)->sun_path;
    if (size >= sizeof *four && raw->ss_family == AF_INET)
        return make(AF_INET, ntohs(four->sin_port), &four->sin_addr, sizeof four->sin_addr);
    if (size >= offsetof(struct sockaddr_in6, sin6_scope_id) && raw->ss_family == AF_INET6)
        return make(AF_INET6, ntohs(six->sin6_port), &six->sin6_addr, sizeof six->sin6_addr);
    if (size < NAME_OFFSET || raw->ss_family != AF_UNIX)
        return (Address){0};
    size = MIN(size - NAME_OFFSET, MAX_NAME);
    return make(AF_UNIX, 0, name, size > 0 && name[0] ? strnlen(name, size) : size);
}

socklen_t address_to_socket(const Address *address, int family, struct sockaddr_storage *raw) {
    *raw = (struct sockaddr_storage){.ss_family = (sa_family_t)family};
    if (family == AF_UNIX) {
        size_t size = address->family == AF_UNIX ? address->size : 0;
        memcpy(((struct sockaddr_un *)raw)->sun_path, address->bytes, size);
        return (socklen_t)(NAME_OFFSET + size + (address_path(address) != NULL));
    }
    if (family == AF_INET) {
        struct sockaddr_in *four = (void *)raw;
        four->sin_port = htons(address->port);
        if (address->family == AF_INET)
            memcpy(&four->sin_addr, address->bytes, sizeof four->sin_addr);
        else if (address->family == AF_INET6 && !address_is_any(address))
            four->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return sizeof *four;
    }
    struct sockaddr_in6 *six = (void *)raw;
    six->sin6_port = htons(address->port);
    if (address->family == AF_INET6) {
        memcpy(&six->sin6_addr, address->bytes, sizeof six->sin6_addr);
    } else if (address->family == AF_INET) {
        memcpy(six->sin6_addr.s6_addr, MAPPED_PREFIX, MAPPED_SIZE);
        memcpy(six->sin6_addr.s6_addr + MAPPED_SIZE, address->bytes, sizeof(struct in_addr));
    }
    return sizeof *six;
}

Address address_from_host(const char *host) {
    struct in6_addr bytes;
    if (inet_pton(AF_INET, host, &bytes) == 1)
        return make(AF_INET, 0, &bytes, sizeof(struct in_addr));
    return inet_pton(AF_INET6, host, &bytes) == 1 ? make(AF_INET6, 0, &bytes, sizeof bytes)
                                                  : (Address){0};
}

char *address_to_text(const Address *address) {
    char host[INET6_ADDRSTRLEN];
    if (address_is_internet(address) &&
        inet_ntop(address->family, address->bytes, host, sizeof host))
        return g_strdup_printf(address->family == AF_INET ? "%s:%d" : "[%s]:%d", host,
                               address->port);
    if (address->family != AF_UNIX)
        return NULL;
    if (address->size == 0 || address_path(address))
        return g_strconcat(UNIX_PREFIX, address->bytes[0] == '@' ? "./" : "", address->bytes, NULL);
    g_autofree char *name =
        g_uri_escape_bytes((const guint8 *)address->bytes + 1, address->size - 1, "/");
    return g_strconcat(UNIX_PREFIX "@", name, NULL);
}

static Address from_abstract_name(const char *escaped) {
    g_autofree char *whole = g_strconcat("%00", escaped, NULL);
    g_autoptr(GBytes) name = g_uri_unescape_bytes(whole, -1, NULL, NULL);
    return name ? make(AF_UNIX, 0, g_bytes_get_data(name, NULL), g_bytes_get_size(name))
                : (Address){0};
}

Address address_from_text(const char *text) {
    const char *name = text ? str_after(text, UNIX_PREFIX) : NULL;
    if (name && name[0] == '@')
        return from_abstract_name(name + 1);
    if (name) {
        name += str_after(name, "./@") ? strlen("./") : 0;
        return make(AF_UNIX, 0, name, strlen(name));
    }
    const char *colon = text ? strrchr(text, ':') : NULL;
    if (!colon)
        return (Address){0};
    g_autofree char *host = g_strndup(text, (gsize)(colon - text));
    Address address = address_from_host(g_strstrip(g_strdelimit(host, "[]", ' ')));
    address.port = (uint16_t)g_ascii_strtoull(colon + 1, NULL, 10);
    return address;
}

bool address_equal(const Address *a, const Address *b) {
    return a->family == b->family && a->port == b->port && a->size == b->size &&
           memcmp(a->bytes, b->bytes, a->size) == 0;
}

bool address_is_any(const Address *address) {
    return address_is_internet(address) && memcmp(address->bytes, &in6addr_any, address->size) == 0;
}

bool address_is_loopback(const Address *address) {
    return address->family == AF_INET
               ? address->bytes[0] == LOOPBACK_NET
               : address->family == AF_INET6 &&
                     memcmp(address->bytes, &in6addr_loopback, address->size) == 0;
}

bool address_reaches(const Address *target, const Address *listener) {
    if (address_equal(target, listener))
        return target->family != AF_UNSPEC;
    bool takes_family = target->family == listener->family || listener->family == AF_INET6;
    return address_is_internet(target) && target->port == listener->port &&
           ((address_is_any(listener) && takes_family) ||
            (address_is_any(target) && address_is_loopback(listener)));
}

/* Makes the listening socket for --listen. */
#include "httpd/httpd_parts.h"

#include <netdb.h>

typedef struct addrinfo AddressInfo;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressInfo, freeaddrinfo)

static AddressInfo *resolve(const char *address, GError **error) {
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, NULL, NULL))
        return FAIL_WITH(NULL, error, "cannot listen on \"%s\": it is not HOST:PORT", address);
    size_t bracket = address[0] == '[' && colon[-1] == ']';
    g_autofree char *host = g_strndup(address + bracket, (size_t)(colon - address) - 2 * bracket);
    AddressInfo *found = NULL;
    int result = getaddrinfo(host, colon + 1, &(AddressInfo){.ai_socktype = SOCK_STREAM}, &found);
    if (result != 0)
        error_set(error, AFID_ERROR_FAILED, 0, "cannot listen on %s: %s", address,
                  gai_strerror(result));
    return found;
}

static char *name_of(int fd) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

int address_listen(const char *address, char **name, GError **error) {
    g_autoptr(AddressInfo) found = resolve(address, error);
    if (!found)
        return -1;
    g_auto(Fd) fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
        return FAIL_ERRNO_WITH(-1, error, "cannot listen on %s", address);
    *name = name_of(fd);
    return g_steal_fd(&fd);
}

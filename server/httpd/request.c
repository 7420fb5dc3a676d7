/* Reads a request's headers, arguments and client address. */
#include "httpd/httpd_parts.h"

#include <arpa/inet.h>

enum {
    IPV6_NETWORK_BYTES = 8
};

const char *request_method(const Request *request) {
    return request->method;
}

const char *request_path(const Request *request) {
    return request->path;
}

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_argument(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

const char *request_cookie(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, name);
}

static enum MHD_Result check_text(void *is_text, enum MHD_ValueKind kind, const char *name,
                                  size_t name_size, const char *value, size_t size) {
    (void)kind;
    *(bool *)is_text &= g_utf8_validate_len(name, name_size, NULL) &&
                        (!value || g_utf8_validate_len(value, size, NULL));
    return MHD_YES;
}

bool request_is_text(const Request *request) {
    bool is_text = g_utf8_validate(request->path, -1, NULL);
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, check_text, &is_text);
    return is_text;
}

typedef struct {
    const char *name;
    const char *value;
} Search;

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    (void)kind;
    Search *search = context;
    if (g_ascii_strcasecmp(name, search->name) == 0)
        search->value = value;
    return MHD_YES;
}

/* A proxy appends to what the client has sent, so only the last item can be trusted. */
static char *header_from_proxy(const Request *request, const char *name) {
    Search search = {name, NULL};
    if (request->httpd->options.is_behind_proxy)
        MHD_get_connection_values(request->connection, MHD_HEADER_KIND, note_header, &search);
    const char *comma = search.value ? strrchr(search.value, ',') : NULL;
    return search.value ? g_strstrip(g_strdup(comma ? comma + 1 : search.value)) : NULL;
}

static char *name_of(int family, const void *address) {
    struct in6_addr network = {0};
    if (family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(address))
        address = memcpy(&network, address, IPV6_NETWORK_BYTES);
    char name[INET6_ADDRSTRLEN] = "";
    inet_ntop(family, address, name, sizeof name);
    return g_strdup(name);
}

char *request_client(const Request *request) {
    g_autofree char *forwarded = header_from_proxy(request, "X-Forwarded-For");
    int family = forwarded && strchr(forwarded, ':') ? AF_INET6 : AF_INET;
    struct in6_addr parsed;
    if (forwarded && inet_pton(family, forwarded, &parsed) == 1)
        return name_of(family, &parsed);
    const struct sockaddr *peer =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    return peer->sa_family == AF_INET6
               ? name_of(AF_INET6, &((const struct sockaddr_in6 *)peer)->sin6_addr)
               : name_of(AF_INET, &((const struct sockaddr_in *)peer)->sin_addr);
}

bool request_is_secure(const Request *request) {
    g_autofree char *scheme = header_from_proxy(request, "X-Forwarded-Proto");
    return request->httpd->key || g_strcmp0(scheme, "https") == 0;
}

bool body_fits(int64_t size, int64_t most, GError **error) {
    g_autofree char *limit = size > most ? text_size(most) : NULL;
    if (limit)
        error_set(error, AFID_ERROR_TOO_LARGE, 0, "the body is too large: the limit is %s", limit);
    return !limit;
}

int64_t request_announced_size(const Request *request) {
    const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? (int64_t)MIN(g_ascii_strtoull(length, NULL, 10), INT64_MAX) : 0;
}

int64_t request_received(const Request *request) {
    return request->received;
}

bool request_fits(const Request *request, int64_t most, GError **error) {
    return body_fits(request_announced_size(request), most, error);
}

void request_take_body(Request *request, const BodyHandler *handler) {
    request->handler = *handler;
    request->text = handler->take ? NULL : g_string_new(NULL);
}

/* Takes one request from its head to its reply.
 *
 * libmicrohttpd calls once with the head, once for each piece of the body, and once more. A reply
 * on the first call closes the connection, and no reply is possible in the middle of the body. */
#include "httpd/httpd_parts.h"

enum {
    MIN_BYTES_PER_SECOND = 4096, /* of a body */
    GRACE_SECONDS = 5,           /* for the rest of a body that is refused already */
};

static bool has_body(const Request *request) {
    return request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING) ||
           request_announced_size(request) > 0;
}

static enum MHD_Result send_reply(Request *request) {
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result begin(Request *request) {
    const HttpdOptions *options = &request->httpd->options;
    request->client->deadline = NO_DEADLINE;
    request->state = options->begin(request, options->context);
    if (!request->response)
        client_socket_set_deadline(request->client, options->timeout);
    request->is_body_unread = request->response && has_body(request);
    return request->is_body_unread ? send_reply(request) : MHD_YES;
}

/* Each byte earns time, but no more than the timeout can be saved up. So a body that starts fast
 * cannot trickle for hours afterwards. */
static void extend_deadline(Request *request, size_t size) {
    int64_t earned =
        request->client->deadline + (int64_t)size * G_USEC_PER_SEC / MIN_BYTES_PER_SECOND;
    int64_t latest =
        g_get_monotonic_time() + (int64_t)request->httpd->options.timeout * G_USEC_PER_SEC;
    request->client->deadline = MIN(earned, latest);
}

static void take_piece(Request *request, const char *bytes, size_t size) {
    const BodyHandler *handler = &request->handler;
    request->received += (int64_t)size;
    if (request->body_error)
        return;
    extend_deadline(request, size);
    if (!body_fits(request->received, handler->most, &request->body_error) ||
        (handler->take && !handler->take(request->state, bytes, size, &request->body_error)))
        client_socket_set_deadline(request->client, GRACE_SECONDS);
    else if (request->text)
        g_string_append_len(request->text, bytes, (gssize)size);
}

/* The time that the handler takes does not count against the client's deadline. */
static enum MHD_Result finish(Request *request) {
    request->client->deadline = NO_DEADLINE;
    MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    if (!request->response)
        request->handler.then(request->state, request->text, request->body_error);
    MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              (unsigned)request->httpd->options.timeout);
    return send_reply(request);
}

enum MHD_Result exchange_step(void *httpd, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *bytes,
                              size_t *size, void **slot) {
    (void)version;
    Request *request = *slot;
    if (!request) {
        ClientSocket *client =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        *slot =
            g_memdup2(&(Request){httpd, connection, client, method, .path = path}, sizeof(Request));
        return begin(*slot);
    }
    if (*size == 0)
        return finish(request);
    take_piece(request, bytes, *size);
    *size = 0;
    return MHD_YES;
}

void exchange_end(void *context, struct MHD_Connection *connection, void **slot,
                  enum MHD_RequestTerminationCode code) {
    (void)connection;
    const HttpdOptions *options = &((Httpd *)context)->options;
    g_autofree Request *request = g_steal_pointer(slot);
    if (!request)
        return;
    options->end(request->state, request->status);
    if (request->is_body_unread && code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        client_socket_linger(request->httpd, request->client);
    client_socket_set_deadline(request->client, options->timeout);
    g_clear_pointer(&request->response, MHD_destroy_response);
    g_clear_error(&request->body_error);
    if (request->text)
        g_string_free(request->text, TRUE);
}

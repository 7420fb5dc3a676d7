/* Makes replies, from text or from a stream, with the security headers that all of them get. */
#include "httpd/httpd_parts.h"

enum {
    BLOCK_SIZE = 1 << 16
};

/* Even if a bundle's text got into a page as markup, it could neither run a script of its own
 * nor load anything. With `nosniff`, 'self' allows only what is served as JavaScript, which nothing
 * from a bundle is. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action "        \
    "'self'; "                                                                                     \
    "base-uri 'none'; frame-ancestors 'none'"

static void set_reply(Request *request, unsigned status, const char *type,
                      struct MHD_Response *response) {
    g_assert(!request->response);
    request->status = status;
    request->response = response;
    if (type)
        reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, "%s", type);
    reply_header(request, "Content-Security-Policy", POLICY);
    reply_header(request, "X-Content-Type-Options", "nosniff");
    reply_header(request, "Referrer-Policy", "same-origin");
    reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
}

void reply_text(Request *request, unsigned status, const char *type, GString *text) {
    size_t size = text ? text->len : 0;
    char *bytes = text ? g_string_free(text, FALSE) : NULL;
    set_reply(request, status, type,
              MHD_create_response_from_buffer_with_free_callback(size, bytes, g_free));
}

static ssize_t take(void *context, uint64_t position G_GNUC_UNUSED, char *bytes, size_t size) {
    const Stream *stream = context;
    ssize_t count = stream->take(stream->source, bytes, size);
    return count > 0                        ? count
           : count == 0 && stream->size < 0 ? MHD_CONTENT_READER_END_OF_STREAM
                                            : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void free_stream(void *context) {
    g_autofree Stream *stream = context;
    stream->free(stream->source);
}

void reply_stream(Request *request, unsigned status, const char *type, const Stream *stream) {
    uint64_t size = stream->size < 0 ? MHD_SIZE_UNKNOWN : (uint64_t)stream->size;
    set_reply(request, status, type,
              MHD_create_response_from_callback(size, BLOCK_SIZE, take,
                                                g_memdup2(stream, sizeof *stream), free_stream));
}

void reply_header(Request *request, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *value = g_strdup_vprintf(format, values);
    va_end(values);
    const char *earlier = MHD_get_response_header(request->response, name);
    if (earlier)
        MHD_del_response_header(request->response, name, earlier);
    MHD_add_response_header(request->response, name, value);
}

/* The routes that download a fault's bundle or patch. A download can be resumed. */
#include "site/site_parts.h"

#include "share/bundle/bundle.h"

typedef struct {
    int64_t start;
    int64_t end; /* behind the last byte */
    bool is_part;
} Range;

/* -1 if the group is empty. */
static int64_t number_in(const GMatchInfo *match, int group) {
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? (int64_t)MIN(g_ascii_strtoull(digits, NULL, 10), INT64_MAX - 1) : -1;
}

/* By the rules of HTTP, a header that is not understood asks for the whole file. So do several
 * ranges. */
static Range range_of(const Request *request, const char *tag, int64_t size) {
    static GRegex *pattern;
    const char *header = request_header(request, "Range");
    const char *condition = request_header(request, "If-Range");
    g_autoptr(GMatchInfo) match = NULL;
    if (!header || !g_str_is_ascii(header) || (condition && strcmp(condition, tag) != 0) ||
        !g_regex_match(text_pattern(&pattern, "^bytes=(\\d*)-(\\d*)$"), header, 0, &match))
        return (Range){0, size, false};
    int64_t first = number_in(match, 1);
    int64_t last = number_in(match, 2);
    if (first < 0 && last >= 0)
        return (Range){MAX(size - last, 0), size, true};
    if (first < 0 || (last >= 0 && last < first))
        return (Range){0, size, false};
    return (Range){first, last < 0 ? size : MIN(last + 1, size), true};
}

static ssize_t take(void *reader, char *bytes, size_t size) {
    g_autoptr(GError) error = NULL;
    ssize_t count = file_store_reader_take(reader, bytes, size, &error);
    if (error)
        log_failure(error->message);
    return count;
}

static bool send_range(RequestContext *context, const StoredFile *file, const char *type,
                       Range range) {
    Status status = range.is_part ? HTTP_PARTIAL : HTTP_OK;
    int64_t size = range.end - range.start;
    if (file->text)
        return answer_text(context, status, type, g_string_new_len(file->text + range.start, size));
    g_autoptr(GError) error = NULL;
    FileStoreReader *reader = repository_read(context->site->repository, file, range.start, &error);
    if (reader)
        reply_stream(context->request, status, type,
                     &(Stream){size, take, reader, (GDestroyNotify)file_store_reader_free});
    else
        refuse_for(context, error);
    return reader != NULL;
}

static bool send_file(RequestContext *context, FaultFile which, const char *type) {
    g_autoptr(GError) error = NULL;
    g_autoptr(StoredFile) file = repository_file(context->site->repository, context->path_argument,
                                                 context_owner(context), which, &error);
    if (!file) {
        refuse_for(context, error);
        return false;
    }
    g_autofree char *tag = g_strdup_printf("\"%s\"", file->name);
    Range range = range_of(context->request, tag, file->size);
    if (range.is_part && range.start >= range.end) {
        refuse(context, HTTP_BAD_RANGE, "the file has only %" PRId64 " bytes", file->size);
        reply_header(context->request, "Content-Range", "bytes */%" PRId64, file->size);
        return false;
    }
    if (!send_range(context, file, type, range))
        return false;
    reply_header(context->request, "ETag", "%s", tag);
    reply_header(context->request, "Accept-Ranges", "bytes");
    if (range.is_part)
        reply_header(context->request, "Content-Range", "bytes %" PRId64 "-%" PRId64 "/%" PRId64,
                     range.start, range.end - 1, file->size);
    return true;
}

static void download(RequestContext *context, FaultFile which, const char *type,
                     const char *extension) {
    if (send_file(context, which, type))
        reply_header(context->request, "Content-Disposition", "attachment; filename=\"%s%s\"",
                     context->path_argument, extension);
}

void api_bundle(RequestContext *context) {
    download(context, FILE_BUNDLE, "application/zstd", BUNDLE_EXTENSION);
}

void api_patch(RequestContext *context) {
    download(context, FILE_PATCH, "text/plain; charset=utf-8", ".patch");
}

/* libafid-xml.so: xml_read (util/xml.h) on libxml2's SAX parser.
 *
 * The parser gets no callback that would store or look up an entity, or load a DTD. */
#include "util/xml.h"

#include <libxml/parser.h>

enum {
    CHUNK_SIZE = 64 << 10,
    FIELDS_PER_ATTRIBUTE = 5, /* name, prefix, URI, start of the value, end of the value */
};

typedef struct {
    const XmlHandler *handler;
    void *context;
    xmlParserCtxt *parser;
    int depth;
    bool is_over;
    char *problem;
} Reader;

__attribute__((constructor)) static void initialize(void) {
    xmlInitParser();
}

/* Takes `problem`, which may be NULL. The rest of the present chunk is parsed, but not passed on.
 */
static void stop(Reader *reader, char *problem) {
    if (reader->is_over)
        g_free(problem);
    else
        reader->problem = problem;
    reader->is_over = true;
}

/* A parser that expands no entities hands out an ampersand as a character reference. */
static char *attribute_value(const xmlChar *start, const xmlChar *end) {
    g_autofree char *raw = g_strndup((const char *)start, (gsize)(end - start));
    g_auto(GStrv) parts = g_strsplit(raw, "&#38;", -1);
    return g_strjoinv("&", parts);
}

static void note_offset(const Reader *reader) {
    if (reader->handler->offset)
        *reader->handler->offset = (size_t)MAX(xmlByteConsumed(reader->parser), 0);
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix G_GNUC_UNUSED,
                     const xmlChar *uri G_GNUC_UNUSED, int namespace_count G_GNUC_UNUSED,
                     const xmlChar **namespaces G_GNUC_UNUSED, int count,
                     int default_count G_GNUC_UNUSED, const xmlChar **fields) {
    Reader *reader = data;
    if (++reader->depth > XML_MAX_DEPTH)
        stop(reader, g_strdup_printf("its elements are nested more than %d deep", XML_MAX_DEPTH));
    if (reader->is_over)
        return;
    g_auto(GStrv) attributes = g_new0(char *, 2 * (gsize)count + 1);
    for (char **next = attributes; count-- > 0; fields += FIELDS_PER_ATTRIBUTE) {
        *next++ = g_strdup((const char *)fields[0]);
        *next++ = attribute_value(fields[3], fields[4]);
    }
    note_offset(reader);
    if (!reader->handler->start(reader->context, (const char *)name,
                                (const char *const *)attributes))
        stop(reader, NULL);
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix G_GNUC_UNUSED,
                   const xmlChar *uri G_GNUC_UNUSED) {
    Reader *reader = data;
    reader->depth--;
    note_offset(reader);
    if (!reader->is_over)
        reader->handler->end(reader->context, (const char *)name);
}

static void on_text(void *data, const xmlChar *text, int size) {
    const Reader *reader = data;
    if (!reader->is_over)
        reader->handler->text(reader->context, (const char *)text, (size_t)size);
}

static void on_entity(void *data, const xmlChar *name G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                      const xmlChar *public_id G_GNUC_UNUSED,
                      const xmlChar *system_id G_GNUC_UNUSED, xmlChar *content G_GNUC_UNUSED) {
    Reader *reader = data;
    stop(reader, g_strdup("it declares an entity"));
    xmlStopParser(reader->parser);
}

static void on_error(void *data, const xmlError *error) {
    if (error->level != XML_ERR_FATAL)
        return;
    const char *message = error->message ? error->message : "it is not well-formed";
    g_autofree char *line = g_utf8_make_valid(message, (gssize)strcspn(message, "\n"));
    /* libxml2 calls an early end "extra content". */
    bool is_cut_off = error->code == XML_ERR_DOCUMENT_END && ((Reader *)data)->depth > 0;
    stop(data, is_cut_off ? g_strdup("it is cut off")
                          : g_strdup_printf("line %d: %.200s", error->line, line));
}

__attribute__((visibility("default"))) char *xml_read(GBytes *document, const XmlHandler *handler,
                                                      void *context) {
    /* The error is const only from libxml2 2.12 on. */
    xmlStructuredErrorFunc take_error = (xmlStructuredErrorFunc)on_error;
    xmlSAXHandler callbacks = {.initialized = XML_SAX2_MAGIC,
                               .startElementNs = on_start,
                               .endElementNs = on_end,
                               .characters = on_text,
                               .ignorableWhitespace = on_text,
                               .cdataBlock = on_text,
                               .entityDecl = on_entity,
                               .serror = take_error};
    Reader reader = {.handler = handler, .context = context};
    reader.parser = xmlCreatePushParserCtxt(&callbacks, &reader, NULL, 0, NULL);
    if (!reader.parser)
        return g_strdup("there is no memory to read it");
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NONET);
    /* An error in the encoding goes to the thread's handler, which would print it. */
    xmlSetStructuredErrorFunc(&reader, take_error);
    gsize left = 0;
    const char *bytes = g_bytes_get_data(document, &left);
    while (!reader.is_over) {
        gsize size = MIN(left, CHUNK_SIZE);
        int status = xmlParseChunk(reader.parser, bytes, (int)size, size == left);
        if (!reader.parser->wellFormed || reader.parser->disableSAX)
            stop(&reader, g_strdup_printf("it is not well-formed (libxml2's error %d)", status));
        else if (size == left)
            stop(&reader, NULL);
        else
            bytes += size;
        left -= size;
    }
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlFreeDoc(reader.parser->myDoc); /* it makes one for the declarations in a DTD */
    xmlFreeParserCtxt(reader.parser);
    return reader.problem;
}

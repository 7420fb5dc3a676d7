/* Reads XML from an untrusted source, as a stream of events.
 *
 * It never opens another file or the network, and it refuses a document that declares an entity.
 * libxml2 does the parsing. That library loads ICU and libstdc++, which takes longer than most of
 * afid's programs run. So only libafid-xml.so (shims/xml) links it, and xml.c loads that on the
 * first call. A test links shims/xml itself, and the linker then has no use for xml.c. */
#pragma once

#include "util/util.h"

enum {
    XML_MAX_DEPTH = 100 /* libxml2 also refuses a tag of more than 10 MB */
};

/* All strings are UTF-8, and are valid only during the call. Names lack their namespace. */
typedef struct {
    /* `attributes` has names and values in turn, and ends with NULL. Returns whether to read on. */
    bool (*start)(void *context, const char *name, const char *const *attributes);
    void (*text)(void *context, const char *text, size_t size); /* a text may come in pieces */
    void (*end)(void *context, const char *name);
    /* If not NULL, gets the place in the document before each call of `start` and `end`: that of
     * the start tag's ">" or "/>", or the one after the whole element. */
    size_t *offset;
} XmlHandler;

/* Returns NULL, or what is wrong with the document, for the caller to free. */
char *xml_read(GBytes *document, const XmlHandler *handler, void *context);

/* The value of the attribute, or NULL if it is missing or empty. */
static inline const char *xml_attribute(const char *const *attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0 && *attributes[1])
            return attributes[1];
    return NULL;
}

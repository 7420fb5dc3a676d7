/* How a template writes one value. */
#pragma once

#include "util/fields.h"

/* Returns text, which is yet to be escaped. */
typedef char *(*Format)(const json_t *value);

/* The name must be one of those in template.h. */
Format format_find(const char *name);

/* Appends text so that it is safe between tags and in a quoted attribute. Control characters, and
 * those that reorder what follows them, are spelled out. */
void html_append(GString *html, const char *text, size_t size);

/* How a template writes one value. */
#pragma once

#include "util/fields.h"

/* Returns text, which is yet to be escaped. */
typedef char *(*Format)(const json_t *value);

Format format_find(const char *name);

/* Safe between tags and within a quoted attribute. Control characters, and those that reorder what
 * follows them, are spelled out. */
void html_append(GString *html, const char *text, size_t size);

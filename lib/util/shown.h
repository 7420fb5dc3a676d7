/* Values for the JSON that afid prints. For the JSON that it stores, see record.h. */
#pragma once

#include "util/record.h"

/* The flags for json_dumps. `digits` is the precision of real numbers. */
#define SHOWN_FORMAT(digits) (JSON_INDENT(2) | JSON_REAL_PRECISION(digits) | JSON_ENSURE_ASCII)

enum {
    SHOWN_DIGITS = 3
};

/* NULL gives null. Bytes that are not UTF-8 are replaced. Nanoseconds are shown in RFC 3339. */
json_t *shown_text(const char *text);
json_t *shown_words(const GPtrArray *words);
json_t *shown_time(int64_t time);

/* JSON as users get it. Stored JSON is another matter: see record.h. */
#pragma once

#include "util/record.h"

#define SHOWN_FORMAT(digits) (JSON_INDENT(2) | JSON_REAL_PRECISION(digits) | JSON_ENSURE_ASCII)

enum {
    SHOWN_DIGITS = 3
};

/* `text` may be NULL, and need not be UTF-8. */
json_t *shown_text(const char *text);
json_t *shown_words(const GPtrArray *words);
json_t *shown_time(int64_t time);

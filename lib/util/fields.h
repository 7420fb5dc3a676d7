/* Reads and sets the members of a JSON object. The object may be NULL. */
#pragma once

#include "util/record.h"

/* Returns NULL unless the member is a string. */
const char *field_text(const json_t *object, const char *name);
/* Returns 0 unless the member is an integer. */
json_int_t field_number(const json_t *object, const char *name);

/* `text` is UTF-8, or NULL for null. */
void field_set_text(json_t *object, const char *name, const char *text);
void field_set_number(json_t *object, const char *name, int64_t number);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */

/* Loops over a JSON array, which may be NULL. */
#define FOR_EACH_JSON(item, array)                                                                 \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (json_t * item; (item = json_array_get(array, item##_index)); item##_index++)

/* NOLINTEND(bugprone-macro-parentheses) */

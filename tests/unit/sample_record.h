/* Makes records in which every field is set, for tests that no field gets lost. */
#pragma once

#include "util/record.h"

/* Each value differs from all earlier ones. Texts have bytes that must be encoded. */
static inline void *sample_record(const Schema *schema) {
    static int64_t counter = INT64_C(1) << 40;
    void *record = record_new(schema);
    for (const Field *field = schema->fields; field->name; field++) {
        void *member = G_STRUCT_MEMBER_P(record, field->offset);
        g_autofree char *text = g_strdup_printf("/%" G_GINT64_FORMAT " 5%% '\"\n\xff", ++counter);
        if (field->type == FIELD_NUMBER)
            *(int64_t *)member = counter;
        else if (field->type == FIELD_FLAG)
            *(bool *)member = true;
        else if (field->type == FIELD_CHOICE)
            *(int *)member = 1;
        else if (field->type == FIELD_TEXTS)
            g_ptr_array_add(*(GPtrArray **)member, g_strdup(text));
        else if (field->type == FIELD_NUMBERS)
            g_array_append_val(*(GArray **)member, counter);
        else if (field->type == FIELD_RECORD)
            *(void **)member = sample_record(field->detail);
        else if (field->type == FIELD_RECORDS)
            g_ptr_array_add(*(GPtrArray **)member, sample_record(field->detail));
        else
            *(char **)member = g_strdup(text);
    }
    return record;
}

static inline void assert_same_record(const Schema *schema, const void *one, const void *other) {
    g_assert_nonnull(one);
    g_assert_nonnull(other);
    g_autofree char *first = record_to_text(schema, one);
    g_autofree char *second = record_to_text(schema, other);
    g_assert_cmpstr(first, ==, second);
}

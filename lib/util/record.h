/* Records: structs that are described once by a table of their fields, their Schema. That is enough
 * to make, copy and free one, and to store it as JSON or as a row of the store.
 *
 *     typedef struct { char *path; int64_t size; } File;
 *     DECLARE_RECORD(File, file)
 *
 * That goes into the header, and this into the .c file:
 *
 *     DEFINE_RECORD(File, file, FIELD(File, path, PATH), FIELD(File, size, NUMBER));
 *
 * A field's name is part of the stored format. To rename a member, keep its name with FIELD_AS.
 *
 * Strings hold any bytes but NUL. In JSON, `%` and bytes that are not UTF-8 are percent-encoded.
 * Fields that are zero, false, NULL or empty are left out, and unknown ones are ignored. */
#pragma once

#include "util/util.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef enum {
    FIELD_NUMBER,  /* int64_t */
    FIELD_FLAG,    /* bool */
    FIELD_CHOICE,  /* an enum, stored by name */
    FIELD_TEXT,    /* char *, may be NULL */
    FIELD_NAME,    /* char *, never NULL */
    FIELD_PATH,    /* char *, absolute, with no "." or ".." in it */
    FIELD_TEXTS,   /* GPtrArray of char * */
    FIELD_NUMBERS, /* GArray of int64_t */
    FIELD_RECORD,  /* a pointer to a record, may be NULL */
    FIELD_RECORDS, /* GPtrArray of records */
} FieldType;

typedef struct Schema Schema;

typedef struct {
    const char *name;
    FieldType type;
    size_t offset;
    const void *detail; /* a Schema, or a NULL-terminated array of an enum's names */
} Field;

struct Schema {
    size_t size;
    GDestroyNotify free;
    const Field *fields; /* ends with an empty one */
};

/* FIELD_OF is for kinds that need a `detail`. The _AS forms store a member under another name. */
#define FIELD_OF_AS(Type, member, name, kind, detail)                                              \
    { name, FIELD_##kind, offsetof(Type, member), detail }
#define FIELD_OF(Type, member, kind, detail) FIELD_OF_AS(Type, member, #member, kind, detail)
#define FIELD_AS(Type, member, name, kind) FIELD_OF_AS(Type, member, name, kind, NULL)
#define FIELD(Type, member, kind) FIELD_OF(Type, member, kind, NULL)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */

/* Declares NAME_schema, NAME_new and NAME_free. Arrays are made along with the record. */
#define DECLARE_RECORD(Type, name)                                                                 \
    extern const Schema name##_schema;                                                             \
    static inline Type *name##_new(void) {                                                         \
        return record_new(&name##_schema);                                                         \
    }                                                                                              \
    void name##_free(Type *record);                                                                \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Type, name##_free)

#define DEFINE_RECORD(Type, name, ...)                                                             \
    void name##_free(Type *record) {                                                               \
        record_free(&name##_schema, record);                                                       \
    }                                                                                              \
    const Schema name##_schema = {sizeof(Type), (GDestroyNotify)name##_free,                       \
                                  (const Field[]){__VA_ARGS__, {0}}}

/* NOLINTEND(bugprone-macro-parentheses) */

void *record_new(const Schema *schema);
void record_free(const Schema *schema, void *record);
/* Copies all that the record points to as well. Returns NULL for NULL. */
void *record_copy(const Schema *schema, const void *record);

json_t *record_to_json(const Schema *schema, const void *record);
char *record_to_text(const Schema *schema, const void *record);

/* Both fail with AFID_ERROR_DAMAGED, naming the field. */
void *record_from_json(const Schema *schema, const json_t *json, GError **error);
void *record_from_text(const Schema *schema, const char *text, GError **error);

/* Visits each string that is set, at any depth. */
typedef void (*TextVisit)(char **slot, void *context);
void record_each_text(const Schema *schema, void *record, TextVisit visit, void *context);

/* Returns the field of that name, or NULL. */
const Field *record_field(const Schema *schema, const char *name);
/* Whether the field is a list or a nested record, which a database column holds as JSON. */
static inline bool record_field_is_json(const Field *field) {
    return field->type >= FIELD_TEXTS;
}

/* One field, other than a number or a flag, as the text of a database column: an encoded string, an
 * enum's name, or JSON. NULL stands for a field that is left out. The second is for a new record,
 * and returns whether the text is valid. */
char *record_field_to_text(const void *record, const Field *field);
bool record_field_from_text(void *record, const Field *field, const char *text);

/* Returns the index of `name` in a NULL-terminated array, or -1. */
int choice_find(const char *const *names, const char *name);

/* Whether the path is valid for a FIELD_PATH. */
bool record_is_canonical_path(const char *path);

/* Returns the string percent-encoded, as it is stored. */
char *record_escape(const char *bytes);

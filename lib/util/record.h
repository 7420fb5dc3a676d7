/* Structs that are stored as JSON, each described once by a table of its fields.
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

#define FIELD_OF(Type, member, kind, detail)                                                       \
    { #member, FIELD_##kind, offsetof(Type, member), detail }
#define FIELD(Type, member, kind) FIELD_OF(Type, member, kind, NULL)
/* A member that is stored under another name. */
#define FIELD_AS(Type, member, name, kind)                                                         \
    { name, FIELD_##kind, offsetof(Type, member), NULL }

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
void *record_copy(const Schema *schema, const void *record);

json_t *record_to_json(const Schema *schema, const void *record);
char *record_to_text(const Schema *schema, const void *record);

/* Both fail with AFID_ERROR_DAMAGED, naming the field. */
void *record_from_json(const Schema *schema, const json_t *json, GError **error);
void *record_from_text(const Schema *schema, const char *text, GError **error);

/* Visits each string that is set, at any depth. */
typedef void (*TextVisit)(char **slot, void *context);
void record_each_text(const Schema *schema, void *record, TextVisit visit, void *context);

/* NULL if there is none of that name. */
const Field *record_field(const Schema *schema, const char *name);
/* One field of a new record. `json` may be NULL. */
bool record_set(void *record, const Field *field, const json_t *json, GError **error);

/* The index of `name` in a NULL-terminated array, or -1. */
int choice_find(const char *const *names, const char *name);

/* Whether it could be a FIELD_PATH. */
bool record_is_plain_path(const char *path);

/* A string as it is stored. */
char *record_escape(const char *bytes);

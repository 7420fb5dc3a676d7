#include "util/record.h"

/* The member of a record that a Field describes. */
typedef union {
    int64_t number;
    bool flag;
    int choice;
    char *text;
    GPtrArray *array;
    GArray *numbers;
    void *record;
} __attribute__((packed, may_alias)) Slot;

static Slot *slot_of(const void *record, const Field *field) {
    return (Slot *)((char *)record + field->offset);
}

int choice_find(const char *const *names, const char *name) {
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

void *record_new(const Schema *schema) {
    void *record = g_malloc0(schema->size);
    for (const Field *field = schema->fields; field->name; field++) {
        Slot *slot = slot_of(record, field);
        if (field->type == FIELD_TEXTS)
            slot->array = strings_new();
        else if (field->type == FIELD_RECORDS)
            slot->array = g_ptr_array_new_with_free_func(((const Schema *)field->detail)->free);
        else if (field->type == FIELD_NUMBERS)
            slot->numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    }
    return record;
}

void record_free(const Schema *schema, void *record) {
    for (const Field *field = schema->fields; record && field->name; field++) {
        Slot *slot = slot_of(record, field);
        if (field->type == FIELD_TEXT || field->type == FIELD_NAME || field->type == FIELD_PATH)
            g_free(slot->text);
        else if (field->type == FIELD_TEXTS || field->type == FIELD_RECORDS)
            g_ptr_array_unref(slot->array);
        else if (field->type == FIELD_NUMBERS)
            g_array_unref(slot->numbers);
        else if (field->type == FIELD_RECORD)
            record_free(field->detail, slot->record);
    }
    g_free(record);
}

char *record_escape(const char *bytes) {
    return g_uri_escape_string(bytes, " !\"#$&'()*+,/:;<=>?@[\\]^`{|}\n\t", TRUE);
}

static json_t *encode_text(const char *bytes) {
    g_autofree char *text = record_escape(bytes);
    return json_string(text);
}

static json_t *encode_array(const Field *field, const Slot *slot) {
    guint length = !slot->array                   ? 0
                   : field->type == FIELD_NUMBERS ? slot->numbers->len
                                                  : slot->array->len;
    json_t *array = length > 0 ? json_array() : NULL;
    for (guint i = 0; i < length; i++)
        json_array_append_new(array, field->type == FIELD_NUMBERS
                                         ? json_integer(g_array_index(slot->numbers, int64_t, i))
                                     : field->type == FIELD_TEXTS
                                         ? encode_text(slot->array->pdata[i])
                                         : record_to_json(field->detail, slot->array->pdata[i]));
    return array;
}

static json_t *encode(const Field *field, const Slot *slot) {
    switch (field->type) {
    case FIELD_NUMBER:
        return slot->number ? json_integer(slot->number) : NULL;
    case FIELD_FLAG:
        return slot->flag ? json_true() : NULL;
    case FIELD_CHOICE:
        return json_string(((const char *const *)field->detail)[slot->choice]);
    case FIELD_TEXT:
    case FIELD_NAME:
    case FIELD_PATH:
        return slot->text ? encode_text(slot->text) : NULL;
    case FIELD_RECORD:
        return slot->record ? record_to_json(field->detail, slot->record) : NULL;
    default:
        return encode_array(field, slot);
    }
}

json_t *record_to_json(const Schema *schema, const void *record) {
    json_t *object = json_object();
    for (const Field *field = schema->fields; field->name; field++) {
        json_t *value = encode(field, slot_of(record, field));
        if (value)
            json_object_set_new(object, field->name, value);
    }
    return object;
}

char *record_to_text(const Schema *schema, const void *record) {
    g_autoptr(json_t) json = record_to_json(schema, record);
    return json_dumps(json, JSON_COMPACT);
}

static char *decode_text(const json_t *json) {
    return g_uri_unescape_string(json_string_value(json), NULL);
}

bool record_is_canonical_path(const char *path) {
    g_autofree char *plain = path && path[0] == '/' ? g_canonicalize_filename(path, "/") : NULL;
    return plain && strcmp(plain, path) == 0 && path[1] != '/';
}

static bool decode_array(const Field *field, const json_t *json, Slot *slot, GError **error) {
    size_t index;
    json_t *element;
    json_array_foreach (json, index, element) {
        if (field->type == FIELD_NUMBERS) {
            int64_t number = json_integer_value(element);
            g_array_append_val(slot->numbers, number);
            if (!json_is_integer(element))
                return false;
            continue;
        }
        void *item = field->type == FIELD_TEXTS ? decode_text(element)
                                                : record_from_json(field->detail, element, error);
        if (!item)
            return false;
        g_ptr_array_add(slot->array, item);
    }
    return json_is_array(json);
}

static bool is_string_field(const Field *field) {
    return field->type == FIELD_CHOICE || field->type == FIELD_TEXT || field->type == FIELD_NAME ||
           field->type == FIELD_PATH;
}

/* `text` is NULL for a JSON value that is no string. */
static bool decode_string(const Field *field, const char *text, Slot *slot) {
    if (field->type == FIELD_CHOICE) {
        slot->choice = choice_find(field->detail, text);
        return slot->choice >= 0;
    }
    slot->text = g_uri_unescape_string(text, NULL);
    return field->type == FIELD_PATH ? record_is_canonical_path(slot->text) : slot->text != NULL;
}

static bool decode(const Field *field, const json_t *json, Slot *slot, GError **error) {
    if (!json)
        return field->type != FIELD_NAME && field->type != FIELD_PATH;
    switch (field->type) {
    case FIELD_NUMBER:
        slot->number = json_integer_value(json);
        return json_is_integer(json);
    case FIELD_FLAG:
        slot->flag = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_RECORD:
        slot->record = record_from_json(field->detail, json, error);
        return slot->record != NULL;
    default:
        return is_string_field(field) ? decode_string(field, json_string_value(json), slot)
                                      : decode_array(field, json, slot, error);
    }
}

const Field *record_field(const Schema *schema, const char *name) {
    for (const Field *field = schema->fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

char *record_field_to_text(const void *record, const Field *field) {
    const Slot *slot = slot_of(record, field);
    if (field->type == FIELD_CHOICE)
        return g_strdup(((const char *const *)field->detail)[slot->choice]);
    if (is_string_field(field))
        return slot->text ? record_escape(slot->text) : NULL;
    g_autoptr(json_t) json = encode(field, slot);
    return json ? json_dumps(json, JSON_COMPACT) : NULL;
}

bool record_field_from_text(void *record, const Field *field, const char *text) {
    Slot *slot = slot_of(record, field);
    if (text && is_string_field(field))
        return decode_string(field, text, slot);
    g_autoptr(json_t) json = text ? json_loads(text, 0, NULL) : NULL;
    return (json || !text) && decode(field, json, slot, NULL);
}

static bool set_field(void *record, const Field *field, const json_t *json, GError **error) {
    return decode(field, json, slot_of(record, field), error) ||
           FAIL_DAMAGED(error, "the field \"%s\" is missing or not valid", field->name);
}

void *record_from_json(const Schema *schema, const json_t *json, GError **error) {
    if (!json_is_object(json)) {
        error_set(error, AFID_ERROR_DAMAGED, 0, "a JSON object was expected");
        return NULL;
    }
    void *record = record_new(schema);
    for (const Field *field = schema->fields; field->name; field++)
        if (!set_field(record, field, json_object_get(json, field->name), error)) {
            record_free(schema, record);
            return NULL;
        }
    return record;
}

void *record_from_text(const Schema *schema, const char *text, GError **error) {
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    return record_from_json(schema, json, error);
}

static void copy_field(const Field *field, const Slot *from, Slot *to) {
    switch (field->type) {
    case FIELD_NUMBER:
        to->number = from->number;
        break;
    case FIELD_FLAG:
        to->flag = from->flag;
        break;
    case FIELD_CHOICE:
        to->choice = from->choice;
        break;
    case FIELD_TEXT:
    case FIELD_NAME:
    case FIELD_PATH:
        to->text = g_strdup(from->text);
        break;
    case FIELD_RECORD:
        to->record = record_copy(field->detail, from->record);
        break;
    case FIELD_NUMBERS:
        if (from->numbers)
            g_array_append_vals(to->numbers, from->numbers->data, from->numbers->len);
        break;
    case FIELD_TEXTS:
    case FIELD_RECORDS:
        for (guint i = 0; from->array && i < from->array->len; i++)
            g_ptr_array_add(to->array, field->type == FIELD_TEXTS
                                           ? g_strdup(from->array->pdata[i])
                                           : record_copy(field->detail, from->array->pdata[i]));
    }
}

void *record_copy(const Schema *schema, const void *record) {
    void *copy = record ? record_new(schema) : NULL;
    for (const Field *field = schema->fields; copy && field->name; field++)
        copy_field(field, slot_of(record, field), slot_of(copy, field));
    return copy;
}

void record_each_text(const Schema *schema, void *record, TextVisit visit, void *context) {
    for (const Field *field = schema->fields; record && field->name; field++) {
        Slot *slot = slot_of(record, field);
        bool is_text = field->type >= FIELD_TEXT && field->type <= FIELD_PATH;
        if (is_text && slot->text)
            visit(G_STRUCT_MEMBER_P(record, field->offset), context);
        if (field->type == FIELD_RECORD)
            record_each_text(field->detail, slot->record, visit, context);
        for (guint i = 0; field->type == FIELD_TEXTS && i < slot->array->len; i++)
            visit((char **)&slot->array->pdata[i], context);
        for (guint i = 0; field->type == FIELD_RECORDS && i < slot->array->len; i++)
            record_each_text(field->detail, slot->array->pdata[i], visit, context);
    }
}

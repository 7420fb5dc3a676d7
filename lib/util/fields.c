#include "util/fields.h"

const char *field_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

json_int_t field_number(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

void field_set_text(json_t *object, const char *name, const char *text) {
    json_object_set_new(object, name, text ? json_string(text) : json_null());
}

void field_set_number(json_t *object, const char *name, int64_t number) {
    json_object_set_new(object, name, json_integer(number));
}

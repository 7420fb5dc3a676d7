#include "util/shown.h"

json_t *shown_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *shown_words(const GPtrArray *words) {
    json_t *array = json_array();
    FOR_EACH (const char, word, words)
        json_array_append_new(array, shown_text(word));
    return array;
}

json_t *shown_time(int64_t time) {
    g_autofree char *text = text_time(time);
    return shown_text(text);
}

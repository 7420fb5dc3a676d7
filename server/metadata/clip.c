/* Cuts texts to a bounded length, at the boundary of a character. */
#include "metadata/metadata_parts.h"

#include "util/shown.h"

#define ELLIPSIS "\u2026"

static bool is_within_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

json_t *clip_bytes(const char *bytes, size_t size, size_t most) {
    size_t kept = MIN(size, most);
    while (kept < size && kept + 3 > most && is_within_character(bytes[kept]))
        kept--;
    g_autofree char *valid = g_utf8_make_valid(kept ? bytes : "", (gssize)kept);
    return json_sprintf("%s%s", valid, kept < size ? ELLIPSIS : "");
}

json_t *clip_start(const char *text, size_t most) {
    return text ? clip_bytes(text, strlen(text), most) : json_null();
}

json_t *clip_end(const char *text, size_t most) {
    if (!text || strlen(text) <= most)
        return shown_text(text);
    const char *rest = text + strlen(text) - most;
    while (is_within_character(*rest))
        rest++;
    g_autofree char *marked = g_strconcat(ELLIPSIS, rest, NULL);
    return shown_text(marked);
}

json_t *clip_list(const GPtrArray *texts, guint count) {
    json_t *list = json_array();
    for (guint i = 0; i < MIN(texts->len, count); i++)
        json_array_append_new(list, clip_start(texts->pdata[i], MAX_LINE));
    return list;
}

void clip_set_list(json_t *object, const char *name, const GPtrArray *texts, guint count) {
    json_object_set_new(object, name, clip_list(texts, count));
    clip_note_rest(object, name, texts->len);
}

void clip_note_rest(json_t *object, const char *name, size_t count) {
    g_autofree char *more = g_strconcat("more_", name, NULL);
    field_set_number(object, more,
                     (int64_t)(count - json_array_size(json_object_get(object, name))));
}

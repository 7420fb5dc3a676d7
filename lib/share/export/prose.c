#include "share/export/prose.h"

#include "base/str.h"

typedef struct {
    const char *open;
    const char *close;
    bool ends_with_line;
    bool has_escapes;
} Marks;

/* The first that matches counts. */
static const Marks all_marks[] = {
    {"/*", "*/", false, false},    {"//", "\n", true, false},         {"#", "\n", true, false},
    {"R\"(", ")\"", false, false}, {"r#\"", "\"#", false, false},     {"`", "`", false, true},
    {"'''", "'''", false, true},   {"\"\"\"", "\"\"\"", false, true}, {"\"", "\"", true, true},
    {"'", "'", true, true},
};

static bool starts_with(const char *data, gsize size, const char *mark) {
    return size > 0 && *data == *mark && size >= strlen(mark) &&
           memcmp(data, mark, strlen(mark)) == 0;
}

static const Marks *marks_at(const char *data, gsize size) {
    for (size_t i = 0; i < G_N_ELEMENTS(all_marks); i++)
        if (starts_with(data, size, all_marks[i].open))
            return &all_marks[i];
    return NULL;
}

static gsize marked_length(const Marks *marks, const char *data, gsize size) {
    for (gsize at = strlen(marks->open); at < size;
         at += 1 + (marks->has_escapes && data[at] == '\\')) {
        if (starts_with(data + at, size - at, marks->close))
            return at + strlen(marks->close);
        if (marks->ends_with_line && data[at] == '\n')
            return at;
    }
    return size;
}

/* Of what looks like a comment and is the preprocessor's, with the name of a header; or 0. */
static gsize directive_length(const char *data, gsize size) {
    if (*data != '#')
        return 0;
    gsize length = 1;
    while (length < size && g_ascii_islower(data[length]))
        length++;
    if (starts_with(data, size, "#include \""))
        return length + 1 + marked_length(marks_at("\"", 1), data + length + 1, size - length - 1);
    return word_list_has("include define undef if ifdef ifndef elif else endif pragma ", data + 1,
                         length - 1)
               ? length
               : 0;
}

bool *prose_find(GBytes *source) {
    gsize size = 0;
    const char *data = g_bytes_get_data(source, &size);
    bool *flags = g_new0(bool, size + 1);
    for (gsize at = 0, length; at < size; at += MAX(length, 1)) {
        length = directive_length(data + at, size - at);
        const Marks *marks = length ? NULL : marks_at(data + at, size - at);
        if (marks)
            memset(flags + at, true, length = marked_length(marks, data + at, size - at));
    }
    return flags;
}

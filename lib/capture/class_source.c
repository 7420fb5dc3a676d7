#include "capture/class_source.h"

#include "base/paths.h"
#include "util/files.h"

#include <fcntl.h>

/* A class names its source file in a constant: the tag 1, a 16-bit length, and the name. */
static bool names_source(GBytes *class_bytes, const char *name) {
    size_t length = strlen(name);
    g_autoptr(GString) constant = g_string_new("\1");
    g_string_append_c(constant, (char)(length >> 8));
    g_string_append_c(constant, (char)length);
    g_string_append(constant, name);
    gsize size = 0;
    const void *data = class_bytes ? g_bytes_get_data(class_bytes, &size) : NULL;
    return data && memmem(data, size, constant->str, constant->len);
}

/* How far the two folders end alike, which picks the source of the class's own package. */
static size_t shared_ending(const char *a, const char *b) {
    const char *end_a = path_name(a);
    const char *end_b = path_name(b);
    size_t length = 0;
    for (; end_a > a && end_b > b && *--end_a == *--end_b; length++) {
    }
    return length;
}

static FlowFile *best_source(const FlowFile *class_file, const char *name, GBytes *class_bytes) {
    FlowFile *best = NULL;
    FOR_EACH (FlowFile, input, class_file->inputs) {
        bool matches = name ? strcmp(path_name(input->path), name) == 0
                            : path_has_extension(input->path, "java ") &&
                                  names_source(class_bytes, path_name(input->path));
        if (matches && (!best || shared_ending(input->path, class_file->path) >
                                     shared_ending(best->path, class_file->path)))
            best = input;
    }
    return best;
}

void class_keep_own_source(FlowFile *class_file) {
    const char *class_name = path_name(class_file->path);
    g_autofree char *name =
        g_strdup_printf("%.*s.java", (int)strcspn(class_name, "$."), class_name);
    FlowFile *source = best_source(class_file, name, NULL);
    if (!source) {
        Stamp stamp;
        g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, class_file->path, &stamp);
        source = best_source(class_file, NULL, bytes);
    }
    if (source) {
        g_ptr_array_set_size(class_file->inputs, 0);
        g_ptr_array_add(class_file->inputs, source);
    }
}

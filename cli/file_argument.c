#include "file_argument.h"

GBytes *file_argument_read(const char *file, int most, GError **error) {
    g_auto(Fd) fd = strcmp(file, "-") == 0 ? dup(STDIN_FILENO) : open(file, O_RDONLY | O_CLOEXEC);
    g_autoptr(GString) text = g_string_new(NULL);
    char chunk[1 << 16];
    ssize_t count = -1;
    while (fd >= 0 && text->len <= (gsize)most && (count = read(fd, chunk, sizeof chunk)) > 0)
        g_string_append_len(text, chunk, count);
    if (count < 0)
        error_set(error, AFID_ERROR_FAILED, errno, "cannot read %s", file);
    if (count > 0)
        error_set(error, AFID_ERROR_FAILED, 0, "%s is larger than %d MB", file, most >> 20);
    return count == 0 ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

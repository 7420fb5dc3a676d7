/* The clock, random names, names of stored files, single-row queries and folder locks. */
#include "repository/repository_parts.h"

#include "share/bundle/bundle.h"

#include <sys/file.h>
#include <sys/random.h>

G_DEFINE_QUARK(repository_error, repository_error)

int64_t seconds_now(void) {
    return g_get_real_time() / G_USEC_PER_SEC;
}

char *random_hex(size_t size) {
    g_autofree unsigned char *bytes = g_malloc(size);
    if (getentropy(bytes, size) < 0)
        g_error("the kernel gives no random bytes: %s", g_strerror(errno));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

char *file_name(const char *stem, FaultFile which) {
    return g_strconcat(stem, which == FILE_BUNDLE ? BUNDLE_EXTENSION : ".patch", NULL);
}

json_t *repository_find(Repository *repository, const char *name, json_t *values, GError **error) {
    g_autoptr(json_t) rows = database_ask(repository->database, SQL_READ, name, values, error);
    return json_incref(json_array_get(rows, 0));
}

int folder_open_locked(const char *path, int how) {
    g_auto(Fd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, how)) == 0 ? g_steal_fd(&fd) : -1;
}

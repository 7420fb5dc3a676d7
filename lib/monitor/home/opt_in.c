#include "monitor/home/opt_in.h"

#include "base/paths.h"
#include "monitor/home/home.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool opt_in_covers(const char *path) {
    char line[PATH_MAX + 1];
    char real[PATH_MAX];
    FILE *roots =
        realpath(path, real) && home_config_path(OPT_IN_FILE, line) ? fopen(line, "re") : NULL;
    bool covers = false;
    while (roots && !covers && fgets(line, sizeof line, roots)) {
        line[strcspn(line, "\r\n")] = '\0';
        covers = line[0] == '/' && path_below(real, line);
    }
    if (roots)
        (void)fclose(roots);
    return covers;
}

static bool is_shim_folder(const char *folder, size_t length) {
    static const char end[] = "/" OPT_IN_SHIMS;
    while (length > 0 && folder[length - 1] == '/')
        length--;
    return length >= strlen(end) && memcmp(folder + length - strlen(end), end, strlen(end)) == 0;
}

bool opt_in_is_shim(const char *program) {
    return is_shim_folder(program, (size_t)(path_name(program) - program));
}

void opt_in_drop_shims(char *search) {
    for (char *folder = search; *folder;) {
        size_t length = strcspn(folder, ":");
        char *next = folder + length + (folder[length] == ':');
        if (!is_shim_folder(folder, length))
            folder = next;
        else if (folder[length] || folder == search)
            memmove(folder, next, strlen(next) + 1);
        else
            *--folder = '\0';
    }
}

#include "monitor/home/notices.h"

#include "base/paths.h"
#include "base/str.h"
#include "monitor/home/home.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_NOTICE = 4 * PATH_MAX,
    MAX_LINES = 5,
    NAME_SIZE = 48,
};

static void file_name(char name[NAME_SIZE], int64_t fault) {
    (void)snprintf(name, NAME_SIZE, NOTICES_FOLDER "/%" PRId64, fault);
}

void notices_post(int home, int64_t fault, const char *root, const char *inside,
                  const char *elsewhere) {
    char notice[MAX_NOTICE];
    StrBuffer buffer = str_buffer(notice, sizeof notice);
    str_add_bytes(&buffer, root, strlen(root) + 1);
    str_add_bytes(&buffer, inside, strlen(inside) + 1);
    str_add_bytes(&buffer, elsewhere, strlen(elsewhere) + 1);
    char name[NAME_SIZE];
    file_name(name, fault);
    home_write_file(home, name, notice, buffer.length);
}

void notices_withdraw(int home, int64_t fault) {
    char name[NAME_SIZE];
    file_name(name, fault);
    unlinkat(home, name, 0);
}

static void print_notice(const char *root, size_t length) {
    const char *end = root + length;
    const char *line = root + strlen(root) + 1;
    char directory[PATH_MAX];
    if (line < end && !(getcwd(directory, sizeof directory) && path_below(directory, root)))
        line += strlen(line) + 1;
    if (line < end && *line && !end[-1]) /* a power cut may have left a part of it, or zeros */
        dprintf(STDERR_FILENO, "afid: %s\n", line);
}

void notices_print(int home) {
    DIR *folder = home_open_folder(home, NOTICES_FOLDER);
    if (!folder)
        return;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        char notice[MAX_NOTICE];
        size_t length = home_read_file(dirfd(folder), entry->d_name, notice, sizeof notice);
        if (unlinkat(dirfd(folder), entry->d_name, 0) == 0 && ++count <= MAX_LINES)
            print_notice(notice, length);
    }
    closedir(folder);
    if (count > MAX_LINES)
        dprintf(STDERR_FILENO, "afid: %d more faults changed state; see `afid list`\n",
                count - MAX_LINES);
}

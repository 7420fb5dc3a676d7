#include "passes.h"

#include "home.h"
#include "stamp.h"
#include "tools.h"
#include "words.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_RECORD = 1024,
    MAX_FILE = 8192,
    NAME_SIZE = 48,
};

static void file_name(char name[NAME_SIZE], uint64_t key, const char *suffix) {
    (void)snprintf(name, NAME_SIZE, PASSES_FOLDER "/%016" PRIx64 "%s", key, suffix);
}

static uint64_t key_of(const char *program, char *const *arguments) {
    const char *script = language_main_script(tool_language(program), arguments);
    uint64_t key = words_hash(0, program, strlen(program));
    return script ? words_hash(key, script, strlen(script)) : key;
}

void passes_add(int home, const char *program, char *const *arguments, int64_t duration) {
    uint64_t key = key_of(program, arguments);
    char record[MAX_RECORD];
    WordBuffer buffer = words_buffer(record, sizeof record);
    words_add_number(&buffer, (uint64_t)duration, 10);
    words_add_bytes(&buffer, "", 1);
    for (; *arguments && buffer.length + strlen(*arguments) + 2 < sizeof record; arguments++)
        if (**arguments)
            words_add_bytes(&buffer, *arguments, strlen(*arguments) + 1);

    char name[NAME_SIZE];
    file_name(name, key, "");
    int fd = openat(home, name, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    if (write(fd, record, buffer.length + 1) < 0 || stamp_of_fd(fd).size > MAX_FILE) {
        char older[NAME_SIZE];
        file_name(older, key, ".old");
        (void)renameat(home, name, home, older);
    }
    close(fd);
}

static int64_t longest_in(int home, uint64_t key, const char *suffix) {
    char name[NAME_SIZE];
    file_name(name, key, suffix);
    char records[2 * MAX_FILE];
    const char *end = records + home_read_file(home, name, records, sizeof records);
    int64_t longest = 0;
    for (const char *at = records; at < end; at++) {
        const char *number = at;
        int64_t duration = (int64_t)words_take_number(&number, 10);
        longest = duration > longest ? duration : longest;
        while (at < end && *at)
            at += strlen(at) + 1;
    }
    return longest;
}

int64_t passes_longest(int home, const char *program, char *const *arguments) {
    int64_t recent = longest_in(home, key_of(program, arguments), "");
    int64_t older = longest_in(home, key_of(program, arguments), ".old");
    return recent > older ? recent : older;
}

#include "monitor/home/passes.h"

#include "base/credentials.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/stamp.h"
#include "base/str.h"
#include "base/tools.h"
#include "monitor/home/home.h"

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
    const char *script = interpreter_script(tool_interpreter(program), arguments);
    uint64_t key = hash_bytes(0, program, strlen(program));
    return script ? hash_bytes(key, script, strlen(script)) : key;
}

enum {
    MIN_VALUE = 4 /* a secret variable with a shorter value is not looked for in arguments */
};

static void note_start(const Credential *found, void *context) {
    const char **first = context;
    if (found->start < *first)
        *first = found->start;
}

/* Returns how many bytes of an argument come before its first credential or CREDENTIAL_STAND_IN. */
static size_t public_length(char *const *arguments, size_t index) {
    const char *argument = arguments[index];
    const char *first = strstr(argument, CREDENTIAL_STAND_IN);
    first = first ? first : argument + strlen(argument);
    if (index == 0 || strlen(argument) < 2)
        return (size_t)(first - argument);
    credentials_in_argument(index > 1 ? arguments[index - 1] : NULL, argument, note_start, &first);
    for (char **entry = environ; *entry; entry++) {
        const char *value = strchrnul(*entry, '=');
        const char *found =
            strnlen(value, MIN_VALUE + 1) > MIN_VALUE ? strstr(argument, ++value) : NULL;
        if (found && found < first && credential_withholds_variable(*entry) &&
            credential_value_kind(value, strlen(value)) != VALUE_COMMON)
            first = found;
    }
    return (size_t)(first - argument);
}

static bool holds_credential(char *const *arguments) {
    for (size_t i = 0; arguments[i]; i++)
        if (arguments[i][public_length(arguments, i)])
            return true;
    return false;
}

uint64_t passes_command_key(const char *directory, char *const *arguments, const char *expected) {
    uint64_t key =
        hash_bytes(hash_bytes(0, directory, strlen(directory) + 1), expected, strlen(expected) + 1);
    for (size_t i = 0; arguments[i]; i++) {
        size_t length = public_length(arguments, i);
        key = hash_bytes(key, arguments[i], length + !arguments[i][length]);
    }
    return key >> 1;
}

/* An installed program serves many projects, so its folder tells them apart. */
static uint64_t duration_key(const char *program, char *const *arguments, const char *directory) {
    const char *place = path_is_system(program) || tool_interpreter(program) ? directory : "";
    return hash_bytes(key_of(program, arguments), place, strlen(place) + 1);
}

static void add_record(int home, uint64_t key, char *const *arguments, int64_t duration,
                       uint64_t command) {
    char record[MAX_RECORD];
    StrBuffer buffer = str_buffer(record, sizeof record);

    str_add_number(&buffer, (uint64_t)duration, 10);
    str_add(&buffer, ".");
    str_add_number(&buffer, (uint64_t)clock_now(CLOCK_REALTIME), 10);
    str_add(&buffer, ".");
    str_add_number(&buffer, command, 10);
    str_add_bytes(&buffer, "", 1);
    bool is_private = holds_credential(arguments);
    for (; !is_private && *arguments && buffer.length + strlen(*arguments) + 2 < sizeof record;
         arguments++)
        if (**arguments)
            str_add_bytes(&buffer, *arguments, strlen(*arguments) + 1);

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

void passes_add(int home, const char *program, char *const *arguments, int64_t duration,
                uint64_t command) {
    add_record(home, key_of(program, arguments), arguments, duration, command);
}

void passes_add_duration(int home, const char *program, char *const *arguments,
                         const char *directory, int64_t duration) {
    add_record(home, duration_key(program, arguments, directory), (char *[]){NULL}, duration, 0);
}

static void visit_file(int home, const char *name, PassVisit visit, void *context) {
    char records[2 * MAX_FILE] = "";
    const char *end = records + home_read_file(home, name, records, sizeof records - 2);
    for (const char *at = records; at < end; at++) {
        const char *number = at;
        Pass pass = {.arguments = at + strlen(at) + 1};
        pass.duration = (int64_t)str_take_number(&number, 10);
        pass.time = (int64_t)str_take_number(&number, 10);
        pass.command = str_take_number(&number, 10);
        visit(&pass, context);
        while (at < end && *at)
            at += strlen(at) + 1;
    }
}

static void visit_records(int home, uint64_t key, PassVisit visit, void *context) {
    char name[NAME_SIZE];
    file_name(name, key, ".old");
    visit_file(home, name, visit, context);
    file_name(name, key, "");
    visit_file(home, name, visit, context);
}

void passes_each(int home, const char *program, char *const *arguments, PassVisit visit,
                 void *context) {
    visit_records(home, key_of(program, arguments), visit, context);
}

static void keep_longest(const Pass *pass, void *context) {
    int64_t *longest = context;
    if (pass->duration > *longest)
        *longest = pass->duration;
}

int64_t passes_longest(int home, const char *program, char *const *arguments,
                       const char *directory) {
    int64_t longest = 0;
    passes_each(home, program, arguments, keep_longest, &longest);
    visit_records(home, duration_key(program, arguments, directory), keep_longest, &longest);
    return longest;
}

void passes_each_of_all(int home, PassVisit visit, void *context) {
    DIR *folder = home_open_folder(home, PASSES_FOLDER);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            visit_file(dirfd(folder), entry->d_name, visit, context);
    closedir(folder);
}

#include "base/tools.h"

#include "base/paths.h"
#include "base/str.h"

#include <string.h>

enum {
    SHA256_HEX_LENGTH = 64
};

/* The length of a name without a version: gcc-12, python3.11, x86_64-w64-mingw32-gcc-posix. */
static size_t length_without_version(const char *name) {
    size_t length = strlen(name);
    if (str_ends_with(name, "-posix") || str_ends_with(name, "-win32"))
        length -= strlen("-posix");
    /* A version may end in letters for the kind of build, as in python3.14t. */
    size_t digits_end = length;
    while (digits_end > 0 && strchr("dt", name[digits_end - 1]))
        digits_end--;
    if (digits_end > 0 && strchr("0123456789", name[digits_end - 1]))
        length = digits_end;
    while (length > 0 && strchr("0123456789.-", name[length - 1]))
        length--;
    return length;
}

static bool is_one_of(const char *list, const char *word) {
    return list && word_list_has(list, word, strlen(word));
}

/* `is_installed`: the program lies where a short name cannot be the developer's own choice. */
static ToolRole role_of_name(const char *name, size_t length, bool is_installed) {
    if (NAMES_WITH_WORD(compilers, name, length) ||
        word_list_has("ld.bfd ld.gold ld.lld ld.mold ", name, length))
        return TOOL_COMPILER;
    if (word_list_has("ccache ", name, length))
        return TOOL_CACHE;
    if (!is_installed)
        return TOOL_NONE;
    if (NAMES_WITH_WORD(system_compilers, name, length) ||
        word_list_has("ld gold lld mold ", name, length))
        return TOOL_COMPILER;
    if (NAMES_WITH_WORD(drivers, name, length))
        return TOOL_DRIVER;
    if (NAMES_WITH_WORD(packers, name, length) ||
        word_list_has("ar ranlib strip objcopy patchelf chrpath ", name, length))
        return TOOL_PACKER;
    return word_list_has("cp install mv ln cmake ", name, length) ? TOOL_COPIER : TOOL_NONE;
}

/* A driver is often unpacked in a home folder, as PREFIX/bin/NAME. */
static bool is_driver_in_bin(const char *executable, const char *name) {
    size_t length = strlen("/bin/");
    return (size_t)(name - executable) >= length && str_after(name - length, "/bin/") &&
           NAMES_WITH_WORD(drivers, name, strlen(name));
}

ToolRole tool_role(const char *executable) {
    const char *name = path_name(executable);
    const char *end = name + length_without_version(name);
    const char *start = name;
    int dashes = 0;
    for (const char *at = name; at < end; at++)
        if (*at == '-') {
            start = at + 1;
            dashes++;
        }
    bool has_target = dashes >= 2 && strstr(executable, "/bin/");
    bool is_installed =
        has_target || path_is_system(executable) || is_driver_in_bin(executable, name);
    ToolRole role = role_of_name(start, (size_t)(end - start), is_installed);
    return (role == TOOL_COPIER || role == TOOL_DRIVER) && dashes > 0 ? TOOL_NONE : role;
}

static bool ends_with_any(const char *text, const char *endings) {
    size_t size = strlen(text);
    for (const char *word = endings, *end; (end = strchr(word, ' ')); word = end + 1) {
        size_t length = (size_t)(end - word);
        if (str_shared_ending(text, size, word, length) == length)
            return true;
    }
    return false;
}

ToolRole tool_role_of_command(const char *executable, char *const *arguments) {
    const KnownNames *interpreter = arguments ? tool_interpreter(executable) : NULL;
    const char *script = interpreter && interpreter->compiler_scripts
                             ? interpreter_script(interpreter, arguments)
                             : NULL;
    if (!script || !ends_with_any(script, interpreter->compiler_scripts))
        return tool_role(executable);
    /* A compiler that watches its sources would be one build that never ends. */
    for (char *const *word = arguments; *word; word++)
        if (is_one_of("-w --watch ", *word))
            return TOOL_NONE;
    return TOOL_COMPILER;
}

const KnownNames *tool_interpreter(const char *executable) {
    bool is_system = path_is_system(executable);
    if (!is_system && !strstr(executable, "/bin/"))
        return NULL;
    const char *name = path_name(executable);
    const KnownNames *found = NAMES_WITH_WORD(interpreters, name, length_without_version(name));
    /* The developer's own build of a shell is a program like any other. */
    return interpreter_is_shell(found) && !is_system ? NULL : found;
}

bool interpreter_is_shell(const KnownNames *interpreter) {
    return interpreter && interpreter->is_shell;
}

bool interpreter_loads(const KnownNames *interpreter, const char *path) {
    return interpreter && is_one_of(interpreter->loaded_extensions, path_extension(path));
}

const char *interpreter_script(const KnownNames *interpreter, char *const *arguments) {
    if (!interpreter || interpreter->starts_by_class || !arguments[0])
        return NULL;
    for (char *const *word = arguments + 1; *word; word++) {
        if ((*word)[0] != '-')
            return *word;
        bool is_inline = interpreter->is_shell ? (*word)[1] != '-' && strchr(*word, 'c')
                                               : is_one_of("-c -m -e -E -p --eval ", *word);
        if (is_inline || !(*word)[1])
            return NULL;
        if (word[1] && is_one_of(interpreter->value_options, *word))
            word++;
    }
    return NULL;
}

bool path_is_script(const char *path) {
    const char *extension = path_extension(path);
    return NAMES_WITH_WORD(loaded_extensions, extension, strlen(extension)) &&
           !path_is_binary(path);
}

bool path_is_in_library(const char *path) {
    for (const char *at = strchr(path, '/'), *end; at && (end = strchr(++at, '/')); at = end)
        if (NAMES_WITH_WORD(package_folders, at, (size_t)(end - at)) ||
            NAMES_WITH_WORD(own_package_folders, at, (size_t)(end - at)))
            return true;
    return NAMES_FIND_IN(library_paths, path);
}

bool path_is_driver_cache(const char *path) {
    const char *name = path_name(path);
    size_t length = strlen(name);
    return (length > SHA256_HEX_LENGTH &&
            NAMES_WITH_WORD(cache_entry_endings, name + SHA256_HEX_LENGTH,
                            length - SHA256_HEX_LENGTH)) ||
           NAMES_FIND_IN(cache_paths, path);
}

bool tool_is_valgrind(const char *path) {
    return is_one_of("valgrind valgrind.bin ", path_name(path));
}

bool tool_is_debugger(const char *path) {
    const char *name = path_name(path);
    size_t length = length_without_version(name);
    return NAMES_WITH_WORD(debuggers, name, length) || tool_is_valgrind(path) ||
           word_list_has("gdb gdb-multiarch gdbserver lldb lldb-server rr strace ltrace ", name,
                         length);
}

bool tool_is_build_system(const char *path) {
    const char *name = path_name(path);
    return NAMES_WITH_WORD(build_systems, name, strlen(name)) ||
           is_one_of("make gmake bmake ninja samu cmake ctest meson scons ", name);
}

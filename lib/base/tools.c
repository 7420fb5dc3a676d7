#include "base/tools.h"

#include "base/paths.h"
#include "base/str.h"

#include <string.h>

/* The length of a name without a version: gcc-12, python3.11, x86_64-w64-mingw32-gcc-posix. */
static size_t length_without_version(const char *name) {
    size_t length = strlen(name);
    if (str_ends_with(name, "-posix") || str_ends_with(name, "-win32"))
        length -= strlen("-posix");
    while (length > 0 && strchr("0123456789.-", name[length - 1]))
        length--;
    return length;
}

static ToolRole role_of_name(const char *name, size_t length, bool trusted) {
    static const struct {
        const char *names;
        ToolRole role;
        bool ambiguous;
    } table[] = {
        {"gcc g++ clang clang++ gfortran javac rustc ld.bfd ld.gold ld.lld ld.mold ", TOOL_COMPILER,
         false},
        {"cc c++ tcc as nasm yasm ld gold lld mold ", TOOL_COMPILER, true},
        {"ccache ", TOOL_CACHE, false},
        {"go ", TOOL_DRIVER, true},
        {"ar ranlib strip objcopy jar patchelf chrpath ", TOOL_PACKER, true},
        {"cp install mv ln cmake ", TOOL_COPIER, true},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        if ((trusted || !table[i].ambiguous) && word_list_has(table[i].names, name, length))
            return table[i].role;
    return TOOL_NONE;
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
    bool trusted = has_target || path_is_system(executable) || str_ends_with(executable, "/bin/go");
    ToolRole role = role_of_name(start, (size_t)(end - start), trusted);
    return (role == TOOL_COPIER || role == TOOL_DRIVER) && dashes > 0 ? TOOL_NONE : role;
}

static const struct {
    const char *interpreters;
    const char *extensions;
    const char *options; /* those that take the next word as their value */
} languages[] = {
    [LANGUAGE_NONE] = {"", "", ""},
    [LANGUAGE_JAVA] = {"java ", "class jar java ", ""},
    [LANGUAGE_SHELL] = {"sh dash bash zsh ksh mksh ", "sh bash zsh ", "-o -O "},
    [LANGUAGE_PYTHON] = {"python pypy ", "py ", "-W -X "},
    [LANGUAGE_NODE] = {"node nodejs ", "js mjs cjs ts mts cts ", "-r --require --import "},
    [LANGUAGE_RUBY] = {"ruby ", "rb rake ", "-I -r "},
    [LANGUAGE_PERL] = {"perl ", "pl pm ", "-I "},
};

Language tool_language(const char *executable) {
    /* The developer's own build of a shell is a program like any other. */
    bool system = path_is_system(executable);
    if (!system && !strstr(executable, "/bin/"))
        return LANGUAGE_NONE;
    const char *name = path_name(executable);
    for (size_t i = 0; i < sizeof languages / sizeof *languages; i++)
        if (word_list_has(languages[i].interpreters, name, length_without_version(name)))
            return i == LANGUAGE_SHELL && !system ? LANGUAGE_NONE : (Language)i;
    return LANGUAGE_NONE;
}

bool language_loads(Language language, const char *path) {
    return path_has_extension(path, languages[language].extensions);
}

const char *language_extensions(Language language) {
    return languages[language].extensions;
}

Language language_of_script(const char *path) {
    for (Language language = LANGUAGE_NONE; language < LANGUAGES; language++)
        if (language_loads(language, path) && !path_is_binary(path))
            return language;
    return LANGUAGE_NONE;
}

static bool is_one_of(const char *list, const char *word) {
    return word_list_has(list, word, strlen(word));
}

const char *language_main_script(Language language, char *const *arguments) {
    if (language == LANGUAGE_NONE || language == LANGUAGE_JAVA || !arguments[0])
        return NULL;
    for (char *const *word = arguments + 1; *word; word++) {
        if ((*word)[0] != '-')
            return *word;
        bool is_inline = language == LANGUAGE_SHELL ? (*word)[1] != '-' && strchr(*word, 'c')
                                                    : is_one_of("-c -m -e -E -p --eval ", *word);
        if (is_inline || !(*word)[1])
            return NULL;
        if (word[1] && is_one_of(languages[language].options, *word))
            word++;
    }
    return NULL;
}

bool tool_is_debugger(const char *path) {
    const char *name = path_name(path);
    return word_list_has("gdb gdb-multiarch gdbserver lldb lldb-server rr dlv strace ltrace "
                         "valgrind valgrind.bin ",
                         name, length_without_version(name));
}

bool tool_is_build_system(const char *path) {
    return is_one_of("make gmake bmake ninja samu cmake ctest meson scons cargo ", path_name(path));
}

#include "lang/usual_commands.h"

#include "lang/lang.h"

#define MAKEFILES "GNUmakefile makefile Makefile "

/* The first that fits counts. Many projects have a makefile only as a short way to other tools. */
static const UsualCommands kinds[] = {
    {"Cargo.toml ", "", NULL, "cargo test --offline --no-fail-fast"},
    {"go.mod ", "", NULL, "go test ./..."},
    {"CMakeLists.txt ", "(?i)enable_testing|ctest|add_test|add_subdirectory *\\( *test",
     "cmake -S . -B afid-build -DCMAKE_BUILD_TYPE=Debug && cmake --build afid-build",
     "cd afid-build && ctest"},
    {"meson.build ", "\\btest *\\(|subdir *\\( *'test",
     "{ test -d afid-build || meson setup afid-build; } && ninja -C afid-build",
     "meson test -C afid-build --no-rebuild"},
    {"pyproject.toml setup.py setup.cfg pytest.ini tox.ini conftest.py ", "", NULL,
     "python3 -m pytest"},
    {"package.json ", "\"test\" *:", NULL, "npm test"},
    {"configure.ac ", "", "{ test -f Makefile || { autoreconf -i && ./configure; }; } && make",
     "make -k check"},
    {MAKEFILES, "^(?:[\\w ]+ )?check\\b[\\w ]*:", NULL, "make -k check"},
    {MAKEFILES, "^(?:[\\w ]+ )?test\\b[\\w ]*:", NULL, "make -k test"},
    {MAKEFILES, "^(?:[\\w ]+ )?tests\\b[\\w ]*:", NULL, "make -k tests"},
    /* Scripts need no file that describes their project. */
    {"*.py ", "", NULL, "python3 -m pytest"},
};

static bool fits(const UsualCommands *kind, const char *folder, const char *name) {
    const char *dot = strrchr(name, '.');
    g_autofree char *pattern = g_strconcat("*", dot, NULL);
    if (!word_list_has(kind->marks, name, strlen(name)) &&
        !word_list_has(kind->marks, pattern, strlen(pattern)))
        return false;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = text_load(path, NULL);
    return text && g_regex_match_simple(kind->needs, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

const UsualCommands *usual_commands_of(const char *folder) {
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, folder);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        FOR_EACH (const char, name, names)
            if (fits(&kinds[i], folder, name))
                return &kinds[i];
    return NULL;
}

char *find_missing_dependency(const char *output) {
    static GRegex *common;
    g_autoptr(GMatchInfo) match = report_search(
        &common, "",
        "(?|([^\\s:]+): (?:command )?not found$|^make\\S*: ([^\\s:]+): No such file|"
        "Could NOT find (\\w+)|configuration file provided by\\s+\"(\\S+)\"|"
        "(?:Dependency|Program) ['\"]([^'\"]+)['\"] not found|(?:No p|P)ackage '([^']+)'.* found)",
        output);
    FOR_EACH_LANGUAGE (language)
        if (!match)
            match = pattern_search(language->missing_dependency, output);
    return match ? report_group(match, 1) : NULL;
}

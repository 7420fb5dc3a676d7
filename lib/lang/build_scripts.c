#include "lang/build_scripts.h"

#include "lang/report.h"

#include <glob.h>

bool build_script_is_named(const char *path) {
    const char *name = path_name(path);
    return path_has_extension(name, "mk am ac cmake ninja ") ||
           g_str_has_prefix(name, "Makefile") ||
           word_list_has("makefile GNUmakefile CMakeLists.txt meson.build configure build.sh ",
                         name, strlen(name));
}

GPtrArray *build_script_words(const char *text) {
    static GRegex *word;
    GPtrArray *words = strings_new();
    g_autoptr(GMatchInfo) match = report_search(&word, "", "[\\w./+-]+|[^\\s,'\"\\\\]", text);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(words, report_group(match, 0));
    return words;
}

static void add_library(GPtrArray *options, const char *name) {
    static GRegex *plain;
    g_autofree char *pattern = g_strconcat("/usr/{local/,}lib*/{*/,}lib", name, ".{so,a}", NULL);
    g_autofree char *option = g_strconcat("-l", name, NULL);
    glob_t found = {0};
    if (text_matches(&plain, "\\A[\\w.+-]+\\z", name) &&
        glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        strings_add_once(options, option);
    globfree(&found);
}

GPtrArray *build_script_libraries(const char *text) {
    static GRegex *request;
    GPtrArray *options = strings_new();
    /* Make has the linker's own options. CMake and Meson have functions that take bare names. */
    g_autoptr(GMatchInfo) match = report_search(
        &request, "", "(?|(?<![\\w-])-l([\\w.+-]+)|(?:link_libraries|find_library)\\s*\\(([^)]*))",
        text);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *list = report_group(match, 1);
        g_autoptr(GPtrArray) names = build_script_words(list ? list : "");
        FOR_EACH (const char, name, names)
            add_library(options, str_after(name, "-l") ?: name);
    }
    return options;
}

#include "base/paths.h"

#include "base/known_names.h"
#include "base/str.h"

#include <string.h>

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

bool path_has_extension(const char *path, const char *extensions) {
    const char *extension = path_extension(path);
    return word_list_has(extensions, extension, strlen(extension));
}

const char *path_below(const char *path, const char *folder) {
    const char *rest = str_after(path, folder);
    if (!rest || !*rest || strcmp(folder, "/") == 0)
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

static size_t component_length(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? (size_t)(slash - path) : strlen(path);
}

static bool starts_with_one_of(const char *path, const char *components) {
    return word_list_has(components, path, component_length(path));
}

static bool is_standard_below_usr(const char *rest) {
    const char *local = path_below(rest, "local");
    rest = local ? local : rest;
    if (!*rest || starts_with_one_of(rest, "lib include bin share sbin lib64 lib32 libx32 libexec "
                                           "etc games man "))
        return true;
    /* The folder of a cross toolchain, such as /usr/aarch64-linux-gnu. */
    const char *system = strstr(rest, "-linux-");
    return system && system < rest + component_length(rest);
}

bool path_is_system(const char *path) {
    if (path[0] != '/')
        return false;
    const char *rest = path_below(path, "/usr");
    if (rest)
        return is_standard_below_usr(rest);
    if (path_below(path, "/dev"))
        return !path_below(path, "/dev/shm");
    return starts_with_one_of(path + 1,
                              "lib etc proc sys bin sbin lib64 lib32 libx32 nix gnu snap ");
}

bool path_is_binary(const char *path) {
    const char *extension = path_extension(path);
    return path_has_extension(path, "o a lo obj os bc ") ||
           NAMES_WITH_WORD(binary_extensions, extension, strlen(extension)) ||
           path_is_shared_library(path);
}

bool path_is_shared_library(const char *path) {
    return path_has_extension(path, "so ") || strstr(path_name(path), ".so.");
}

bool path_is_header(const char *path) {
    const char *extension = path_extension(path);
    return NAMES_WITH_WORD(header_extensions, extension, strlen(extension)) != NULL;
}

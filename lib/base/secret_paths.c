/* Tells by its path whether a file holds secrets (paths.h). */
#include "base/paths.h"

#include "base/known_names.h"
#include "base/str.h"

#include <limits.h>
#include <string.h>

#define SECRET_FOLDERS ".ssh .gnupg .aws .azure .kube .docker .password-store keyrings "
#define SECRET_EXTENSIONS "env pem key p12 pfx ppk jks keystore kdbx token secret "
#define SECRET_NAMES                                                                               \
    "envrc netrc pgpass npmrc pypirc git-credentials htpasswd xauthority vault-token my.cnf "
#define KEY_NAMES "id_rsa id_dsa id_ecdsa id_ed25519 "
#define SETTINGS_EXTENSIONS "json yaml yml toml ini cfg conf properties "
/* What editors, file managers and people put behind a name, after a dot, a dash or a space. */
#define BACKUP_WORDS "bak bk bkp backup old orig save saved swp swo swn tmp temp copy new prev rej "
/* Of build systems. Those of each language are in its KnownNames. */
#define BUILD_EXTENSIONS "mk cmake am in d "
#define BUILD_FILES "makefile gnumakefile cmakelists.txt meson.build "

typedef struct {
    char text[NAME_MAX + 1];
    size_t length;
} Name;

static bool is_word_byte(char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9');
}

/* Copies the text in lower case. */
static void name_set(Name *name, const char *text, size_t length) {
    name->length = length < NAME_MAX ? length : NAME_MAX;
    for (size_t i = 0; i < name->length; i++)
        name->text[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] | ' ' : text[i]);
    name->text[name->length] = '\0';
}

/* Takes one of `~`, `#`, `.bak`, `.~2~`, ` (2)`, `-20240131` and the like off the end. */
static bool cut_backup_suffix(Name *name) {
    size_t start = name->length;
    while (start > 0 && is_word_byte(name->text[start - 1]))
        start--;
    size_t length = name->length - start;
    bool is_suffix = start > 1 && strchr("~#().-_ ", name->text[start - 1]) &&
                     (strspn(name->text + start, "0123456789") == length ||
                      word_list_has(BACKUP_WORDS, name->text + start, length));
    if (is_suffix)
        name->text[name->length = start - 1] = '\0';
    return is_suffix;
}

/* Whether the text is that word, or goes on after it with one of `separators`. */
static bool starts_with_word(const char *text, const char *word, const char *separators) {
    const char *rest = str_after(text, word);
    return rest && strchr(separators, *rest);
}

static bool has_code_extension(const char *name) {
    const char *extension = path_extension(name);
    return path_has_extension(name, BUILD_EXTENSIONS) ||
           NAMES_WITH_WORD(public_extensions, extension, strlen(extension));
}

static bool is_key_name(const char *text) {
    size_t length = str_after(text, "id_") ? strlen("id_") : 0;
    while (length > 0 && is_word_byte(text[length]))
        length++;
    return word_list_has(KEY_NAMES, text, length) && !path_has_extension(text, "pub ") &&
           !has_code_extension(text);
}

static bool is_secret_name(const char *given, size_t length) {
    Name name;
    name_set(&name, given, length);
    while (cut_backup_suffix(&name)) {
    }
    /* Emacs and vim put these in front of the names of their backups. */
    const char *bare = name.text + strspn(name.text, ".#");
    bool is_hidden = bare > name.text;
    if (is_hidden && starts_with_word(bare, "env", ".-_ "))
        return !strstr(bare, "example") && !strstr(bare, "sample") && !strstr(bare, "template") &&
               !str_ends_with(bare, "dist");
    bool is_list = starts_with_word(bare, "credentials", ". ") ||
                   starts_with_word(bare, "secrets", ". ") ||
                   starts_with_word(bare, "client_secret", "._ ");
    return path_has_extension(bare, SECRET_EXTENSIONS) || is_key_name(bare) ||
           (is_hidden && word_list_has(SECRET_NAMES "token secret ", bare, strlen(bare))) ||
           (is_list && (!strchr(bare, '.') || path_has_extension(bare, SETTINGS_EXTENSIONS)));
}

/* Whether the entry `name` in `folder` is a known place for secrets. Both are in lower case. */
static bool is_secret_place(const Name *folder, const Name *name) {
    return word_list_has(SECRET_FOLDERS, folder->text, folder->length) ||
           (strcmp(folder->text, "afid") == 0 && strstr(name->text, "tokens.json")) ||
           (strcmp(folder->text, "run") == 0 && strcmp(name->text, "secrets") == 0) ||
           (strcmp(folder->text, ".config") == 0 &&
            word_list_has("gcloud gh ", name->text, name->length));
}

bool path_is_secret(const char *path) {
    Name names[2];
    name_set(&names[1], "", 0);
    int turn = 0;
    for (const char *at = path; *(at += strspn(at, "/")); at += strcspn(at, "/"), turn = !turn) {
        name_set(&names[turn], at, strcspn(at, "/"));
        if (is_secret_place(&names[!turn], &names[turn]))
            return true;
    }
    return is_secret_name(path_name(path), strlen(path_name(path)));
}

static bool is_code(const char *path) {
    Name name;
    name_set(&name, path_name(path), strlen(path_name(path)));
    return has_code_extension(name.text) || path_is_binary(name.text) ||
           word_list_has(BUILD_FILES, name.text, name.length) ||
           NAMES_WITH_WORD(project_files, path_name(path), name.length);
}

/* A virtualenv is often called .env, and the names within libraries are not the user's. */
static bool holds_libraries(const char *folder, size_t length) {
    const char *next = folder + length + 1;
    return NAMES_WITH_WORD(package_folders, folder, length) ||
           (memmem(folder, length, "env", strlen("env")) &&
            (word_list_has("bin lib lib64 include ", next, strcspn(next, "/")) ||
             NAMES_WITH_WORD(environment_marks, next, strcspn(next, "/"))));
}

bool path_is_secret_below(const char *path, const char *root) {
    if (path_is_secret(path))
        return true;
    size_t shared = 0;
    for (size_t i = 0; root && path[i] && (i == 0 || root[i - 1] == path[i - 1]); i++)
        if (path[i] == '/' && (root[i] == '/' || !root[i]))
            shared = i;
    for (const char *at = path + shared; strchr(at += strspn(at, "/"), '/');
         at += strcspn(at, "/")) {
        size_t length = strcspn(at, "/");
        if (holds_libraries(at, length))
            return false;
        if (is_secret_name(at, length))
            return !is_code(path);
    }
    return false;
}

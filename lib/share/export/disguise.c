#include "share/export/disguise.h"

#include "base/paths.h"
#include "base/str.h"
#include "share/bundle/bundle.h"
#include "share/export/prose.h"
#include "util/files.h"

#include <pwd.h>
#include <unistd.h>

#define STAND_IN_WORDS "home user host tmp usr "
#define COMMON_NAMES                                                                               \
    "root nobody admin guest test tester dev developer student ubuntu debian fedora linux "        \
    "vagrant "                                                                                     \
    "runner builder build docker node localhost localdomain server laptop desktop "

enum {
    MIN_NAME = 3
};

typedef struct {
    char *from;
    char *to;
    bool is_path;
    bool is_common;
    bool is_word; /* of the program, so that it stays */
} Swap;

struct Disguise {
    GPtrArray *paths; /* Swap, to be made in order, and before the names */
    GPtrArray *names;
    char *home;
    Fit fit;
    const Veil *veil;
};

static void swap_free(Swap *swap) {
    g_free(swap->from);
    g_free(swap->to);
    g_free(swap);
}

static char *fitted(const char *stand_in, size_t length, char filler) {
    char *text = g_strnfill(length, filler);
    size_t kept = strnlen(stand_in, length);
    memcpy(text, stand_in, kept);
    if (kept == length && text[length - 1] == '/')
        text[length - 1] = '_';
    return text;
}

static bool is_part_of_word(char byte) {
    return g_ascii_isalnum(byte) || (guchar)byte >= 0x80;
}

/* `/root` is a folder after `-I`, and none in `a/root` or `</root>`. */
static bool starts_alone(const Swap *swap, const char *data, size_t at) {
    if (at == 0 || (swap->is_path && strchr(swap->from + 1, '/')))
        return true;
    if (!swap->is_path)
        return !is_part_of_word(data[at - 1]) || (at > 1 && data[at - 2] == '\\');
    return (at > 1 && data[at - 2] == '-') ||
           !(is_part_of_word(data[at - 1]) || (data[at - 1] && strchr("<._)]}", data[at - 1])));
}

/* The next place from `start` on, or -1. */
static gssize find(const Swap *swap, const char *data, size_t size, size_t start) {
    size_t length = strlen(swap->from);
    for (const char *at;
         start < size && (at = memmem(data + start, size - start, swap->from, length));) {
        size_t offset = (size_t)(at - data);
        if (starts_alone(swap, data, offset) &&
            (offset + length == size || !is_part_of_word(at[length])))
            return (gssize)offset;
        start = offset + 1;
    }
    return -1;
}

/* Takes `bytes`. */
static GBytes *make_swap(const Swap *swap, GBytes *bytes, bool keeps_length) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    gssize at = find(swap, data, size, 0);
    if (at < 0)
        return bytes;
    size_t length = strlen(swap->from);
    g_autofree char *to =
        keeps_length ? fitted(swap->to, length, swap->is_path ? '/' : 'x') : g_strdup(swap->to);
    GString *text = g_string_sized_new(size);
    size_t done = 0;
    for (; at >= 0; at = find(swap, data, size, done)) {
        g_string_append(g_string_append_len(text, data + done, at - (gssize)done), to);
        done = (size_t)at + length;
    }
    g_string_append_len(text, data + done, (gssize)(size - done));
    g_bytes_unref(bytes);
    return g_string_free_to_bytes(text);
}

typedef enum {
    SWAP_PATHS,
    SWAP_SAFELY,
    SWAP_ALL_NAMES,
} Reach;

static GBytes *make_swaps(const Disguise *disguise, GBytes *original, Reach reach,
                          bool keeps_length) {
    GBytes *bytes = g_bytes_ref(original);
    FOR_EACH (const Swap, swap, disguise->paths)
        bytes = make_swap(swap, bytes, keeps_length);
    FOR_EACH (const Swap, swap, disguise->names)
        if (reach == SWAP_ALL_NAMES || (reach == SWAP_SAFELY && !swap->is_common && !swap->is_word))
            bytes = make_swap(swap, bytes, keeps_length);
    return bytes;
}

static char *swapped_text(const Disguise *disguise, const char *text, Reach reach) {
    g_autoptr(GBytes) original = g_bytes_new_static(text, strlen(text));
    g_autoptr(GBytes) bytes = make_swaps(disguise, original, reach, false);
    return bytes_as_string(bytes);
}

static Swap *add_swap(GPtrArray *swaps, const char *from, const char *to, Fit fit) {
    Swap *swap = g_new0(Swap, 1);
    *swap = (Swap){g_strdup(from), fit == FIT_LENGTH ? fitted(to, strlen(from), 'x') : g_strdup(to),
                   .is_path = from[0] == '/'};
    g_ptr_array_add(swaps, swap);
    return swap;
}

static void add_name(Disguise *disguise, const char *name, const char *stand_in) {
    if (!name || !*name || strchr(name, '/') || word_list_has(STAND_IN_WORDS, name, strlen(name)))
        return;
    Swap *swap = add_swap(disguise->names, name, stand_in, disguise->fit);
    swap->is_common = strlen(name) < MIN_NAME || word_list_has(COMMON_NAMES, name, strlen(name));
}

static void add_host(Disguise *disguise, const char *host) {
    g_autofree char *first = host ? g_strndup(host, strcspn(host, ".")) : NULL;
    add_name(disguise, host, BUNDLE_HOST);
    add_name(disguise, first, BUNDLE_HOST);
}

static int by_length(gconstpointer a, gconstpointer b) {
    return (int)strlen((*(Swap *const *)b)->from) - (int)strlen((*(Swap *const *)a)->from);
}

static void add_home(Disguise *disguise, const char *home) {
    g_autofree char *plain = home && home[0] == '/' ? g_canonicalize_filename(home, "/") : NULL;
    if (!plain || !plain[1] || path_is_system(plain) || strcmp(plain, "/tmp") == 0 ||
        strcmp(plain, "/home") == 0 || strcmp(plain, "/nonexistent") == 0)
        return;
    g_autofree char *resolved = path_resolve(plain);
    const Swap *swap = add_swap(disguise->paths, resolved, BUNDLE_HOME, disguise->fit);
    if (!disguise->home)
        disguise->home = g_strdup(swap->to);
    add_swap(disguise->paths, plain, swap->to, FIT_FREELY);
}

/* Each folder on the way whose name has one of the names in it. */
static void add_folders_above(Disguise *disguise, const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, (gsize)(slash - path));
        g_autofree char *from = swapped_text(disguise, folder, SWAP_PATHS);
        g_autofree char *to = swapped_text(disguise, folder, SWAP_ALL_NAMES);
        if (strcmp(from, to) != 0 && !path_is_system(folder))
            add_swap(disguise->paths, from, to, FIT_FREELY);
    }
}

/* Its stand-in is no longer than its name, so that it also fits into binary data. */
static void add_neutral_folder(Disguise *disguise, const char *folder, guint number) {
    g_autofree char *from = swapped_text(disguise, folder, SWAP_PATHS);
    if (disguise->home && path_below(disguise->home, from))
        return;
    g_autofree char *parent = g_path_get_dirname(from);
    size_t length = strlen(path_name(from));
    g_autofree char *name = g_strdup_printf(length > strlen("dir9") ? "dir%u" : "d%u", number);
    if (disguise->fit == FIT_LENGTH)
        string_replace(&name, fitted(name, length, 'x'));
    g_autofree char *to = g_build_filename(parent, name, NULL);
    if (strcmp(from, to) != 0)
        add_swap(disguise->paths, from, to, FIT_FREELY);
}

Disguise *disguise_new(const Case *run, const char *root, const GPtrArray *folders, Fit fit) {
    Disguise *disguise = g_new0(Disguise, 1);
    *disguise = (Disguise){g_ptr_array_new_with_free_func((GDestroyNotify)swap_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)swap_free), .fit = fit};
    g_autofree char **variables = strings_as_vector(run->variables);
    const struct passwd *account = getpwuid(getuid());
    const char *const users[] = {account ? account->pw_name : NULL, g_getenv("USER"),
                                 g_getenv("LOGNAME"), environ_value(variables, "USER"),
                                 environ_value(variables, "LOGNAME")};
    const char *const homes[] = {environ_value(variables, "HOME"), g_getenv("HOME"),
                                 account ? account->pw_dir : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(users); i++)
        add_name(disguise, users[i], BUNDLE_USER);
    add_host(disguise, g_get_host_name());
    add_host(disguise, environ_value(variables, "HOSTNAME"));
    add_host(disguise, run->ambient ? run->ambient->host : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
        add_home(disguise, homes[i]);
    g_ptr_array_sort(disguise->names, by_length);
    g_ptr_array_sort(disguise->paths, by_length);
    FOR_EACH (const char, folder, folders)
        add_neutral_folder(disguise, folder, folder_index + 1);
    add_folders_above(disguise, root);
    add_folders_above(disguise, run->cwd);
    return disguise;
}

void disguise_free(Disguise *disguise) {
    g_ptr_array_unref(disguise->paths);
    g_ptr_array_unref(disguise->names);
    g_free(disguise->home);
    g_free(disguise);
}

void disguise_learn_code(Disguise *disguise, GBytes *source) {
    g_autoptr(GBytes) bytes = make_swaps(disguise, source, SWAP_PATHS, false);
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree bool *is_prose = prose_find(bytes);
    FOR_EACH (Swap, swap, disguise->names)
        for (gssize at = -1; !swap->is_word && !swap->is_common &&
                             (at = find(swap, data, size, (size_t)(at + 1))) >= 0;)
            swap->is_word = !is_prose[at];
}

void disguise_learn_path(Disguise *disguise, const char *path) {
    FOR_EACH (Swap, swap, disguise->names)
        swap->is_word |= find(swap, path, strlen(path), 0) >= 0;
}

void disguise_add_veil(Disguise *disguise, const Veil *veil) {
    disguise->veil = veil;
}

char *disguise_text(const Disguise *disguise, const char *text) {
    size_t length = strcspn(text, "=");
    bool is_name =
        text[length] && word_list_has("USER USERNAME LOGNAME HOSTNAME HOST ", text, length);
    return swapped_text(disguise, text, is_name ? SWAP_ALL_NAMES : SWAP_SAFELY);
}

GBytes *disguise_bytes(const Disguise *disguise, GBytes *bytes, bool is_rigid) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GBytes) covered =
        disguise->veil ? veil_cover(disguise->veil, bytes) : g_bytes_ref(bytes);
    return make_swaps(disguise, covered, SWAP_SAFELY, is_rigid || (size && memchr(data, 0, size)));
}

const char *disguise_home(const Disguise *disguise) {
    return disguise->home;
}

bool disguise_is_above_home(const Disguise *disguise, const char *folder) {
    FOR_EACH (const Swap, swap, disguise->paths) {
        g_autofree char *parent = g_path_get_dirname(swap->from);
        g_autofree char *above = disguise_text(disguise, parent);
        if (path_below(above, folder))
            return true;
    }
    return false;
}

char *disguise_host(const Disguise *disguise, const char *host) {
    return swapped_text(disguise, host, SWAP_ALL_NAMES);
}

int64_t disguise_find_name(const Disguise *disguise, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    FOR_EACH (const Swap, swap, disguise->names) {
        gssize at = swap->is_common ? -1 : find(swap, data, size, 0);
        if (at >= 0)
            return at;
    }
    return -1;
}

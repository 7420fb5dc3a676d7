/* Turns a candidate fix, given as a patch or as an edited checkout, into a tree. */
#include "share/check/candidate_parts.h"

#include "lang/lang.h"
#include "share/check/patch_text.h"
#include "util/git.h"
#include "util/sha256.h"

enum {
    MAX_ENTRIES = 500000
};

typedef struct {
    const BundleChecker *checker;
    int top;
    Tree *tree;
    bool takes_all;
    int entries;
    GPtrArray *others; /* the paths of the files that are not wanted */
} Reader;

char *checker_file_text(const BundleChecker *checker, Tree *tree, const char *path,
                        GError **error) {
    g_autoptr(GBytes) bytes = history_file(checker->context.history, tree, path, error);
    return bytes ? text_from_output(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                 : g_strdup("");
}

/* A checkout may have been built in. So only those new files are read that could be sources. */
static bool is_wanted(const Reader *reader, const char *path) {
    const BundleChecker *checker = reader->checker;
    const char *scripts = checker_first_case(checker)->script_extensions;
    for (Side side = 0; side < SIDES; side++)
        if (checker->trees[side] && g_hash_table_contains(checker->trees[side], path))
            return true;
    return reader->takes_all || language_is_compiled_source(path) ||
           (scripts && path_has_extension(path, scripts) && !path_is_binary(path));
}

static bool is_checkout_folder(const Reader *reader, const char *path) {
    return strcmp(path, CHECKOUT_FOLDER) == 0 && !reader->takes_all &&
           stamp_of_path(reader->top, CHECKOUT_FOLDER "/functions.sh", 0).mode;
}

/* Whether a file that is no source is one that the bundle gives to a build or a run anyway. */
static bool is_supplied(const Reader *reader, const char *relative, GBytes *bytes) {
    const BundleChecker *checker = reader->checker;
    for (Side side = 0; side < SIDES; side++)
        if (checker->trees[side] && g_hash_table_contains(checker->trees[side], relative))
            return false;
    g_autofree char *path = g_build_filename(checker->context.root, relative, NULL);
    g_autofree char *hash = bytes_sha256(bytes);
    FOR_EACH (const Recipe, recipe, checker->recipes)
        FOR_EACH (const Leaf, leaf, recipe->prebuilt)
            if (strcmp(leaf->path, path) == 0 && strcmp(leaf->content, hash) == 0)
                return true;
    g_autoptr(GPtrArray) all = suite_all_cases(checker->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, all)
        FOR_EACH (const Input, input, bundle_case->test_case->inputs)
            if (strcmp(input->path, path) == 0 && g_strcmp0(input->content, hash) == 0)
                return true;
    return false;
}

static bool read_file(Reader *reader, const char *path, Stamp stamp, GError **error) {
    char target[PATH_MAX];
    ssize_t length =
        S_ISLNK(stamp.mode) ? readlinkat(reader->top, path, target, sizeof target) : -1;
    g_autoptr(GBytes) bytes = length >= 0 ? g_bytes_new(target, (gsize)length)
                                          : file_read_steady(reader->top, path, &stamp);
    if (bytes && !reader->takes_all && is_supplied(reader, path, bytes))
        return true;
    g_autofree char *blob =
        bytes ? history_add_blob(reader->checker->context.history, bytes, error) : NULL;
    if (blob)
        tree_set(reader->tree, path, blob,
                 length >= 0            ? HISTORY_SYMLINK
                 : stamp.mode & S_IXUSR ? HISTORY_EXECUTABLE
                                        : HISTORY_FILE);
    return blob || FAIL_ERRNO(error, "cannot read %s", path);
}

static bool read_folder(Reader *reader, const char *prefix, GError **error) {
    FOR_EACH_IN_FOLDER (name, reader->top, *prefix ? prefix : ".") {
        g_autofree char *path = g_build_filename(prefix, name, NULL);
        Stamp stamp = stamp_of_path(reader->top, path, AT_SYMLINK_NOFOLLOW);
        if (++reader->entries > MAX_ENTRIES)
            return FAIL(error, "the tree has more than %d files", MAX_ENTRIES);
        bool is_read = true;
        if (S_ISDIR(stamp.mode))
            is_read = strcmp(name, ".git") == 0 || is_checkout_folder(reader, path) ||
                      read_folder(reader, path, error);
        else if (is_wanted(reader, path))
            is_read = read_file(reader, path, stamp, error);
        else if (S_ISREG(stamp.mode) && !path_is_binary(path))
            g_ptr_array_add(reader->others, g_steal_pointer(&path));
        if (!is_read)
            return false;
    }
    return true;
}

/* Reads those other files whose names the edits have put into the sources, since they may be data
 * that the new code loads. */
static bool read_named_files(Reader *reader, GError **error) {
    Tree *buggy = reader->checker->trees[SIDE_BUGGY];
    g_autoptr(GPtrArray) changes = tree_changes(buggy, reader->tree);
    g_autoptr(GPtrArray) named = strings_new();
    for (guint i = 0; i < changes->len && reader->others->len > 0; i++) {
        const char *source = changes->pdata[i];
        g_autofree char *before = checker_file_text(reader->checker, buggy, source, error);
        g_autofree char *now = checker_file_text(reader->checker, reader->tree, source, error);
        FOR_EACH (const char, path, reader->others)
            if (strchr(path_name(path), '.') && strstr(now, path_name(path)) &&
                !strstr(before, path_name(path)))
                strings_add_once(named, path);
    }
    FOR_EACH (const char, path, named)
        if (!read_file(reader, path, stamp_of_path(reader->top, path, AT_SYMLINK_NOFOLLOW), error))
            return false;
    return !*error;
}

static Tree *read_tree(const BundleChecker *checker, const char *folder, bool takes_all,
                       GError **error) {
    g_auto(Fd) top = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_autoptr(Tree) tree = tree_new();
    g_autoptr(GPtrArray) others = strings_new();
    Reader reader = {checker, top, tree, takes_all, 0, others};
    bool is_read = top < 0 ? FAIL_ERRNO(error, "cannot read %s", folder)
                           : read_folder(&reader, "", error) && read_named_files(&reader, error);
    return is_read ? g_steal_pointer(&tree) : NULL;
}

Tree *candidate_of_folder(const BundleChecker *checker, const char *folder, GError **error) {
    g_autoptr(Tree) tree = read_tree(checker, folder, false, error);
    g_autoptr(GPtrArray) paths = table_sorted_keys(checker->trees[SIDE_BUGGY]);
    FOR_EACH (const char, path, paths)
        if (!tree || g_hash_table_contains(tree, path))
            return g_steal_pointer(&tree);
    return FAIL_WITH(NULL, error,
                     "%s has none of the fault's sources, such as %s; see `afid checkout`", folder,
                     paths->len ? (const char *)paths->pdata[0] : "any");
}

/* The attempts to apply one patch. */
typedef struct {
    const char *work; /* has the tree in the folder `tree` */
    Tree *base;
    char *refusal;      /* git's message at the first attempt */
    GPtrArray *skipped; /* if not NULL, files that the tree lacks may be left out */
} Patcher;

/* git applies all of a patch or nothing. Returns its message, or NULL if it has applied it. */
static char *run_git_apply(const char *work, GBytes *patch, char *const *options,
                           const GPtrArray *excluded) {
    g_autofree char *folder = g_build_filename(work, "tree", NULL);
    g_autofree char *file = g_build_filename(work, "patch", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "apply", "--whitespace=nowarn", NULL);
    g_strv_builder_addv(builder, (const char **)options);
    FOR_EACH (const char, path, excluded)
        g_strv_builder_add_many(builder, "--exclude", path, NULL);
    g_strv_builder_add(builder, "../patch");
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_auto(GStrv) command = git_command((const char *const *)arguments);
    g_auto(GStrv) variables = git_variables_for("/dev/null");
    g_autofree char *errors = NULL;
    g_autoptr(GError) error = NULL;
    int status = -1;
    if (g_file_set_contents_full(file, g_bytes_get_data(patch, NULL),
                                 (gssize)g_bytes_get_size(patch), G_FILE_SET_CONTENTS_NONE, 0600,
                                 &error))
        g_spawn_sync(folder, command, variables, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                     NULL, NULL, NULL, &errors, &status, &error);
    return status == 0 ? NULL : g_utf8_make_valid(error ? error->message : g_strstrip(errors), -1);
}

/* Adds the files that git has complained of, and that the tree lacks or has only empty. Returns
 * false if the tree has a file of the same name elsewhere: the patch then has other prefixes. */
static bool find_left_out(const char *work, Tree *base, const char *refusal, GPtrArray *paths) {
    static GRegex *complaint;
    g_autoptr(GMatchInfo) match =
        report_search(&complaint, "",
                      "^error: (.+): (?:No such file or directory|patch does not apply)$", refusal);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *path = report_group(match, 1);
        g_autofree char *file = g_build_filename(work, "tree", path, NULL);
        FOR_EACH_ENTRY (known, void, value, base)
            if (!g_hash_table_contains(base, path) &&
                (g_str_has_suffix(known, path) || g_str_has_suffix(path, known)) &&
                strcmp(path_name(known), path_name(path)) == 0)
                return false;
        if (stamp_of_path(AT_FDCWD, file, 0).size == 0)
            strings_add_once(paths, path);
    }
    return paths->len > 0;
}

static bool apply(Patcher *patcher, GBytes *patch, char *const *options) {
    g_autoptr(GPtrArray) excluded = strings_new();
    g_autofree char *refusal = run_git_apply(patcher->work, patch, options, excluded);
    if (refusal && !patcher->refusal)
        patcher->refusal = g_strdelimit(g_strdup(refusal), "\n", ' ');
    if (refusal && patcher->skipped &&
        find_left_out(patcher->work, patcher->base, refusal, excluded))
        string_replace(&refusal, run_git_apply(patcher->work, patch, options, excluded));
    if (!refusal && patcher->skipped)
        strings_add_all(patcher->skipped, excluded);
    return !refusal;
}

/* Takes `readings`. --recount is tried first: if a hunk's header has counts that are too low, git
 * would otherwise apply the start of the hunk and ignore the rest. */
static bool apply_any(Patcher *patcher, GPtrArray *readings) {
    static char *const options[][5] = {
        {"--recount", NULL},
        {"--recount", "-p0", NULL},
        {NULL},
        {"-p0", NULL},
        {"--recount", "--unidiff-zero", "--ignore-whitespace", NULL},
        {"--recount", "--unidiff-zero", "--ignore-whitespace", "-p0", NULL},
        /* Only this one overlooks blanks at the ends of lines. */
        {"--recount", "--unidiff-zero", "--whitespace=fix", NULL},
        {"--recount", "--unidiff-zero", "--whitespace=fix", "-p0", NULL},
    };
    g_autoptr(GPtrArray) patches = readings;
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        FOR_EACH (GBytes, patch, patches)
            if (apply(patcher, patch, options[i]))
                return true;
    return false;
}

static bool apply_in_any_form(Patcher *patcher, GBytes *patch) {
    g_autofree char *text = text_from_file(patch, NULL);
    return (text && !*g_strstrip(text)) || apply_any(patcher, patch_exact_readings(patch)) ||
           apply_any(patcher, patch_loose_readings(patch));
}

static Tree *patched_tree(const BundleChecker *checker, Patcher *patcher, GBytes *patch,
                          GPtrArray *skipped, GError **error) {
    g_autofree char *folder = g_build_filename(patcher->work, "tree", NULL);
    mkdir(folder, 0700);
    if (!history_checkout_tree(checker->context.history, patcher->base, folder, error))
        return NULL;
    if (apply_in_any_form(patcher, patch))
        return read_tree(checker, folder, true, error);
    /* A patch of which nothing at all applies is one for other sources. */
    patcher->skipped = skipped;
    g_autoptr(Tree) tree = skipped && apply_in_any_form(patcher, patch)
                               ? read_tree(checker, folder, true, error)
                               : NULL;
    g_autoptr(GPtrArray) changes = tree ? tree_changes(patcher->base, tree) : NULL;
    if (changes && changes->len > 0)
        return g_steal_pointer(&tree);
    if (*error || patch_check_format(patch, error))
        return FAIL_WITH(NULL, error, "the patch does not apply to the buggy side: %.400s",
                         patcher->refusal);
    g_prefix_error(error, "the patch cannot be read: ");
    return NULL;
}

Tree *candidate_of_patch(const BundleChecker *checker, Tree *base, GBytes *patch,
                         GPtrArray *skipped, GError **error) {
    g_autofree char *work = replay_new_folder(checker->context.home_path);
    Patcher patcher = {.work = work, .base = base};
    Tree *tree = patched_tree(checker, &patcher, patch, skipped, error);
    g_free(patcher.refusal);
    tree_remove(AT_FDCWD, work);
    return tree;
}

/* Writes the files of a checkout, and decides which of a bundle's it gets. */
#include "share/checkout/checkout_parts.h"

#include "util/holes.h"
#include "util/sha256.h"

static int create(int dir, const char *name, unsigned mode) {
    return openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & S_IXUSR ? 0777 : 0666);
}

/* All files get one time. Otherwise make would start automake and the like for nothing. */
static bool write_new(const Checkout *checkout, const char *relative, GBytes *bytes,
                      unsigned mode) {
    g_autofree char *path = g_strconcat("/", relative, NULL);
    g_auto(Fd) dir = folder_open_parent(checkout->folder, path);
    if (dir < 0)
        return false;
    if (mode == HISTORY_SYMLINK) {
        g_autofree char *target = bytes_as_string(bytes);
        return symlinkat(target, dir, path_name(path)) == 0;
    }
    const struct timespec long_ago[] = {{.tv_sec = NS_PER_S}, {.tv_sec = NS_PER_S}};
    g_auto(Fd) fd = create(dir, path_name(path), mode);
    return fd >= 0 && file_write_all(fd, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) &&
           futimens(fd, long_ago) == 0;
}

void checkout_put(const Checkout *checkout, const char *relative, GBytes *bytes, unsigned mode) {
    if (!*checkout->error && !write_new(checkout, relative, bytes, mode))
        error_set(checkout->error, AFID_ERROR_FAILED, errno, "cannot write %s", relative);
}

char *checkout_put_data(const Checkout *checkout, GBytes *bytes, const GArray *holes) {
    g_autofree char *hash = bytes_sha256(bytes);
    g_autoptr(GBytes) list =
        holes && holes->len ? g_bytes_new(holes->data, holes->len * sizeof(int64_t)) : NULL;
    char *name = list ? g_strdup_printf("%.16s-%" PRIx64, hash, bytes_checksum(list))
                      : g_strdup_printf("%.32s", hash);
    g_autofree char *path = g_build_filename("/", CHECKOUT_FOLDER, "data", name, NULL);
    g_auto(Fd) dir = folder_open_parent(checkout->folder, path);
    g_auto(Fd) to = create(dir, name, HISTORY_FILE);
    if (to < 0 && errno == EEXIST)
        return name;
    g_auto(Fd) from =
        to < 0 ? -1 : file_in_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (from < 0 || !holes_insert(from, to, holes))
        error_set(checkout->error, AFID_ERROR_FAILED, errno, "cannot write %s", path + 1);
    return name;
}

const char *checkout_original_of(const Checkout *checkout, const char *path, GBytes *bytes) {
    g_autofree char *blob = g_bytes_get_size(bytes) ? history_blob_id(bytes) : NULL;
    for (Side side = 0; blob && side < SIDES; side++) {
        if (!checkout->checker->trees[side])
            continue;
        FOR_EACH_ENTRY (relative, const TreeFile, file, checkout->checker->trees[side]) {
            /* Under another name, only what the checkout lacks counts, as in an editor's backup. */
            const TreeFile *own = g_hash_table_lookup(checkout->tree, relative);
            if (strcmp(file->blob, blob) == 0 &&
                (strcmp(path_name(relative), path_name(path)) == 0 || !own ||
                 strcmp(own->blob, blob) != 0))
                return relative;
        }
    }
    return NULL;
}

bool checkout_supplies(const Checkout *checkout, const Case *test_case, const Input *input) {
    const char *relative = path_below(input->path, checkout->root);
    if (path_is_system(input->path) || strings_contain(checkout->recipe->wanted, input->path) ||
        (relative && g_hash_table_contains(checkout->other_side, relative)))
        return false;
    FOR_EACH (const Code, code, test_case->code)
        if (path_below(code->path, input->path))
            return false;
    /* A folder that only the fix adds would give its name away. */
    FOR_EACH_ENTRY (changed, void, value, checkout->other_side)
        if (relative && path_below(changed, relative))
            return false;
    return true;
}

/* git would obey a configuration that a bundle had put there. */
static bool is_in_git_folder(const char *relative) {
    g_autofree char *path = g_strconcat("/", relative, "/", NULL);
    return strcasestr(path, "/.git/") != NULL;
}

/* Writes a file that is no source, if it lies in the project. It gives way to what is there
 * already. Returns whether it was written. */
static bool offer(const Checkout *checkout, const char *path, const char *content, unsigned mode) {
    const char *relative = path_below(path, checkout->root);
    g_autoptr(GBytes) bytes = bundle_blob(checkout->bundle, content);
    if (!relative || !*relative || !bytes || path_below(relative, CHECKOUT_FOLDER) ||
        is_in_git_folder(relative) || g_hash_table_contains(checkout->other_side, relative) ||
        checkout_original_of(checkout, path, bytes))
        return false;
    if (write_new(checkout, relative, bytes, mode & S_IXUSR))
        return true;
    if (errno != EEXIST && errno != ELOOP && errno != ENOTDIR)
        error_set(checkout->error, AFID_ERROR_FAILED, errno, "cannot write %s", relative);
    return false;
}

void checkout_put_project(Checkout *checkout) {
    FOR_EACH_ENTRY (relative, const TreeFile, file, checkout->tree) {
        g_autoptr(GBytes) bytes =
            history_blob(checkout->checker->history, file->blob, checkout->error);
        if (!bytes)
            return;
        checkout_put(checkout, relative, bytes, file->mode);
    }
    /* The build script gives the other leaves to the build. */
    FOR_EACH (const Leaf, leaf, checkout->recipe->prebuilt)
        if (offer(checkout, leaf->path, leaf->content, leaf->executable ? S_IXUSR : 0))
            set_add(checkout->generated, leaf->path);
    g_autoptr(GPtrArray) all = suite_all_cases(checkout->bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, all)
        FOR_EACH (const Input, input, bundle_case->test_case->inputs)
            if (input->use == USE_READ && input->holes->len == 0 &&
                checkout_supplies(checkout, bundle_case->test_case, input) &&
                offer(checkout, input->path, input->content, (unsigned)input->mode))
                g_ptr_array_add(checkout->test_data, g_strdup(input->path));
}

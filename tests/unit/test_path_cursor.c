/* A PathCursor has to end where the kernel does. */
#include "util/path_cursor.h"

#include "util/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* NULL if there are too many symlinks. */
static char *resolve(const char *folder, const char *path) {
    g_auto(PathCursor) cursor = path_cursor_start(folder, path);
    for (;;) {
        path_cursor_step(&cursor);
        g_autofree char *target = g_file_read_link(cursor.path, NULL);
        if (!target && cursor.is_last)
            return g_strdup(cursor.path);
        if (target && !path_cursor_follow(&cursor, target))
            return NULL;
    }
}

static void test_agrees_with_realpath(void) {
    static const char *const paths[] = {"",        "a//b/",      "deep",         "deep/..",
                                        "a/b/up",  "absolute/b", "chain/./up/a", "top",
                                        "top/../", "loop",       "loop/a"};
    g_autofree char *made = g_dir_make_tmp("afid-XXXXXX", NULL);
    g_autofree char *top = path_resolve(made);
    g_autofree char *a = g_build_filename(top, "a", NULL);
    const char *const links[][2] = {{"deep", "a/b"},   {"a/b/up", "../.."}, {"absolute", a},
                                    {"chain", "deep"}, {"top", "/"},        {"loop", "loop"}};
    g_auto(Fd) dir = open(top, O_PATH | O_CLOEXEC);
    g_assert_no_errno(mkdirat(dir, "a", 0700));
    g_assert_no_errno(mkdirat(dir, "a/b", 0700));
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        g_assert_no_errno(symlinkat(links[i][1], dir, links[i][0]));
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *whole = g_build_filename(top, paths[i], NULL);
        g_autofree char *expected = realpath(whole, NULL);
        g_autofree char *found = resolve(top, paths[i]);
        g_assert_cmpstr(found, ==, expected);
    }
    tree_remove(AT_FDCWD, top);
}

static void test_names_by_way_of_a_symlink(void) {
    g_auto(PathCursor) cursor = path_cursor_start("/p", "secrets//x/../db.txt");
    path_cursor_step(&cursor);
    g_autofree char *before = path_cursor_whole(&cursor);
    g_assert_cmpstr(before, ==, "/p/secrets/db.txt");
    g_assert_true(path_cursor_follow(&cursor, "../data"));
    path_cursor_step(&cursor);
    g_assert_true(cursor.went_up);
    g_assert_cmpstr(cursor.previous, ==, "/p");
    g_autofree char *after = path_cursor_whole(&cursor);
    g_assert_cmpstr(after, ==, "/data/db.txt");
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/path-cursor/realpath", test_agrees_with_realpath);
    g_test_add_func("/path-cursor/whole", test_names_by_way_of_a_symlink);
    return g_test_run();
}

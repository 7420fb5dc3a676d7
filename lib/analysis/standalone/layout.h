/* Where the paths of a case lie in a standalone test, and the script that puts them there. */
#pragma once

#include "analysis/reduce/variant.h"

typedef struct {
    const Case *test_case;
    const char *root;
    char *top; /* the folder that holds the project, the cwd and the code: the script's $work */
    GPtrArray *outside; /* the paths outside `top` that the command names */
} Layout;

Layout layout_make(const Case *test_case, const char *root);
void layout_clear(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

/* The path relative to $work, which is also its place in files/. NULL if the test cannot lead the
 * program to it. */
char *layout_place(const Layout *layout, const char *path);

/* The relative path from a folder to a path. */
char *path_from(const char *folder, const char *path);

/* script.c: the text of run.sh. `folder` is where the test is written. */
char *layout_script(const Layout *layout, const char *folder, const char *summary, int status);

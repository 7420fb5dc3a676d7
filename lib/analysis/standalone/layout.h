/* Where the paths of a case are in a plain test, and the script that puts them there. */
#pragma once

#include "analysis/reduce/variant.h"

typedef struct {
    const Case *run;
    const char *root;
    char *top; /* holds the project, the directory and the code, and is the script's $work */
    GPtrArray *outside; /* the paths beyond that which the command names */
} Layout;

Layout layout_make(const Case *run, const char *root);
void layout_clear(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

/* Relative to $work, and to files/. NULL if the program could not be led there. */
char *layout_place(const Layout *layout, const char *path);

/* The way from one folder to a path. */
char *path_from(const char *folder, const char *path);

/* script.c. `folder` is where the test is written. */
char *layout_script(const Layout *layout, const char *folder, const char *summary, int status);

/* The steps of checkout_write. */
#pragma once

#include "share/checkout/checkout.h"

/* Paths are absolute and the bundle's own, unless they are called relative. */
typedef struct {
    Bundle *bundle;
    const char *root; /* of the project */
    BundleChecker *checker;
    Tree *tree;
    Recipe *recipe;
    GHashTable *other_side; /* the set of relative paths at which another side differs */
    GPtrArray *moved;       /* the folders that the scripts have below $root */
    char *each;             /* a folder that stands for $each, and is in no text of the bundle */
    GHashTable *generated;  /* the set of the leaves that lie among the sources */
    GPtrArray *test_data;   /* the inputs that lie among the sources, for the user to read */
    int folder;
    GPtrArray *warnings;
    GError **error;
} Checkout;

/* files.c. Each sets the checkout's error if it fails. */

/* Writes a new file, at a path relative to the checkout. */
void checkout_put(const Checkout *checkout, const char *relative, GBytes *bytes, unsigned mode);
/* Writes the sources, the recipe's leaves and the test data. */
void checkout_put_project(Checkout *checkout);
/* Keeps the bytes for the scripts, and returns their name. `holes` may be NULL. */
char *checkout_put_data(const Checkout *checkout, GBytes *bytes, const GArray *holes);
/* Returns the relative path of the source, on any side, of which that file is a copy. Or NULL. */
const char *checkout_original_of(const Checkout *checkout, const char *path, GBytes *bytes);
/* Whether a run is to get the input. If not, the sources or the build have that path. */
bool checkout_supplies(const Checkout *checkout, const Case *test_case, const Input *input);

/* shell_words.c: all text of a bundle gets into a script through these. Each adds a space and one
 * word that the shell takes literally. */

/* Sets `moved`. */
void shell_find_moved(Checkout *checkout);
void shell_add_text(GString *script, const char *text);
/* The same, with "$root" before each path in the word that lies in a moved folder. */
void shell_add_word(GString *script, const Checkout *checkout, const char *word);
/* Adds an indented line: the function's name, and then shell_add_word of each word up to a NULL. */
void shell_add_line(GString *script, const Checkout *checkout, const char *function,
                    ...) G_GNUC_NULL_TERMINATED;
/* Adds a line that moves the project's paths in the file at `path`, if its bytes have any. */
void shell_add_relocation(GString *script, const Checkout *checkout, const char *path,
                          GBytes *bytes);
/* Returns a script that has loaded functions.sh. `purpose` is its comment. */
GString *shell_new_script(const Checkout *checkout, const char *purpose);

/* build_script.c, test_script.c */
char *checkout_build_script(const Checkout *checkout);
char *checkout_test_script(const Checkout *checkout);

/* test_checks.c: adds the lines that judge a run, once it has ended. */
void checkout_add_checks(GString *script, const Checkout *checkout, const BundleCase *bundle_case);

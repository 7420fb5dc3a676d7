/* Extends a recipe's recorded calls for a tree that needs more than they name. A call gains only
 * files and libraries, and keeps all its flags. */
#pragma once

#include "model/recipe.h"

/* Whether a word of any call names the file. Paths are absolute. */
bool recipe_names_file(const Recipe *recipe, const char *path);

/* Has the source `path` compiled as `model` is, and put into each archive and program that has
 * that. Returns false if no call can be made to do so. */
bool recipe_add_source(Recipe *recipe, const char *path, const char *model);

/* Adds an option such as -lm to each call that links and lacks it. Returns whether there is one. */
bool recipe_add_library(Recipe *recipe, const char *option);

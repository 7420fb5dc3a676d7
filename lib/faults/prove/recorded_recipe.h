/* Makes a Recipe from the builds in the store. It walks back from some artifacts to the calls that
 * made them, and on to the calls that made their inputs. These may come from many builds. */
#pragma once

#include "capture/spool/entry.h"
#include "faults/judge/trial.h"
#include "model/recipe.h"

/* For code that was built without the wrapper, the nearest recorded build of it stands in. Scripts
 * need no calls. The recipe has a top-level command if it has any call. It never returns NULL. */
Recipe *recorded_recipe(const Storage *storage, const char *root, const GArray *artifacts,
                        GError **error);

/* Adds to the set `fed` those leaves that, going by their names, are made from one of `paths`, as
 * config.h is from config.h.in. */
void recipe_find_fed_leaves(const Recipe *recipe, const GPtrArray *paths, GHashTable *fed);

/* Returns the variables of a call or a build, which are none if `blob` is NULL, and after an error.
 */
Variables *recipe_read_variables(int home, const char *blob, GError **error);

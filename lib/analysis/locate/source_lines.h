/* Guesses what a line of source does, from its text alone. The guesses only order suspects. Each
 * line has been stripped of the spaces around it. */
#pragma once

#include "util/util.h"

bool line_holds_code(const char *text);
bool line_mentions(const char *text, const char *name);
/* Whether the line assigns to a name that the line `user` mentions. */
bool line_assigns_for(const char *text, const char *user);
/* Whether the line assigns or branches, and does not only call or return. */
bool line_assigns_or_branches(const char *text);
/* The name of the macro, variable, member or constant that the line declares, or NULL. */
char *line_declares(const char *text);
/* Whether the line ends its statement or directive. */
bool line_is_complete(const char *text);

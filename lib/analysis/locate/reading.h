/* What a line of source seems to say. These are guesses from its text, and only order suspects. */
#pragma once

#include "util/util.h"

bool line_holds_code(const char *text);
bool line_mentions(const char *text, const char *name);
/* Whether it gives a value to a name that the other line has. */
bool line_feeds(const char *text, const char *user);
/* Whether it assigns or decides, and does not merely call or return. */
bool line_acts(const char *text);
/* The name of a macro, variable, member or constant; or NULL. */
char *line_declares(const char *text);
/* Whether what follows is no part of it. */
bool line_is_complete(const char *text);

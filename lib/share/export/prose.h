/* Tells comments and strings from code, by the marks that most languages share. */
#pragma once

#include "util/util.h"

/* A flag for each byte, set if it is in a comment or a string. The caller frees them. */
bool *prose_find(GBytes *source);

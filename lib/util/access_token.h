/* The tokens that afid-server gives out, and how one is read from what a person pastes or saves. */
#pragma once

#include "util/util.h"

/* A token of afid-server is this prefix and so many hex digits. */
#define TOKEN_PREFIX "afid_"
#define TOKEN_DIGITS 64
#define TOKEN_MAX_TEXT (8 << 10) /* bytes, for access_token_read */

/* Whether the text is a token of afid-server and nothing else. */
bool access_token_is_well_formed(const char *text);

/* Returns the one token of afid-server in the text, whatever stands around it. If there is none,
 * the text must be a single word, as another server's token is; quotes around it and "Bearer"
 * before it are removed. An error says what is wrong, and never repeats the text. */
char *access_token_read(const char *text, GError **error);

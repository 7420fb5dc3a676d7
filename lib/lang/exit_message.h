/* Finds the lines of stderr that say why a program exited. */
#pragma once

#define EXIT_MESSAGE_SEPARATOR "; "

/* A regex for a value that a message quotes. Punctuation alone, as in "expected ';'", is none. */
#define EXIT_MESSAGE_QUOTED "(?<!\\w)['\"`‘“«](?=[^'\"`’”»\\n]*\\w)[^'\"`’”»\\n]*['\"`’”»](?!\\w)"

/* Returns the last line and those before it that may have the cause, joined by the separator, as in
 * "negative operand; So much for that". Well-known trailers such as "  at line 3", a usage text or
 * "Aborting." are left out, unless all lines are such. NULL if there is no line. */
char *exit_message(const char *errors);

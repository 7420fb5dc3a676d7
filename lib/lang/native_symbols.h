/* Function names as linkers and the demangler spell them, which the compiled languages share. A
 * frame that no language claims is read in this way. Stored signatures depend on every detail. */
#pragma once

#include <stdbool.h>

/* Removes what the optimiser and the linker append, such as ".constprop.0" or "@GLIBC_2.34". */
void symbol_drop_suffixes(char **name);

/* Removes the return type, parameters, template arguments and numbers of lambdas. */
void symbol_drop_types(char **name);

/* Whether a name without suffixes and types is that of a function of libc or the unwinder. */
bool symbol_is_system(const char *name);

/* What is made of the list of all commands, which ends with NULL. */
#pragma once

#include "cli.h"

typedef struct {
    const char *name;
    const char *value;
    const char *summary;
} WrapperOption;

/* main.c: ends with an empty one. */
extern const WrapperOption wrapper_options[];

/* manual.c: writes afid.1, afid.conf.5 and a page for each command. */
bool manual_write(const Command *const *commands, const char *folder, GError **error);

/* complete.c: `words` follow "afid" on a command line, and the last is being typed. Prints a line
 * for each candidate, with a tab before its description. ":files" asks for the shell's own
 * candidates, and ":command N" says that a command to wrap starts at word N. */
void complete_print(const Command *const *commands, char **words);

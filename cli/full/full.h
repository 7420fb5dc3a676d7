/* What `afid-full` makes of the list of all commands: the man pages, and completion. */
#pragma once

#include "command.h"

/* catalog.c: each list ends with NULL, or with an empty option. */
extern const Command *const all_commands[];

/* An option of `afid CMD`. The wrapper parses these itself, in shims/wrapper/options.c. */
typedef struct {
    const char *name;
    const char *value;
    const char *summary;
} WrapperOption;

extern const WrapperOption wrapper_options[];

/* manual.c: writes afid.1, afid.conf.5 and a page for each command. */
bool manual_write(const char *folder, GError **error);

/* complete.c: `words` follow "afid" on a command line, and the last is being typed. Prints a line
 * for each candidate, with a tab before its description. ":files" asks for the shell's own
 * candidates, and ":command N" says that a command to wrap starts at word N. */
void complete_print(char **words);

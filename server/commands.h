/* The commands of afid-server, and how they read their arguments. */
#pragma once

#include "repository.h"

typedef enum {
    EXIT_DONE,
    EXIT_NO,
    EXIT_TROUBLE,
} Exit;

typedef struct Command Command;

/* One run of a command. */
typedef struct {
    const Command *command;
    char **arguments; /* the command's last word comes first */
    Location location;
    GError *error;
} Call;

struct Command {
    const char *name;
    const char *operand; /* the name of its one argument, or NULL */
    const char *summary;
    Exit (*run)(Call *call);
};

extern const Command serve_command, token_add_command, token_list_command, token_revoke_command,
    erase_command, migrate_command, backup_command;

/* Reads the command's own options, which may be NULL, and those of the location. Afterwards
 * arguments[1] is the operand. */
bool call_parse(Call *call, const GOptionEntry *options);

/* The operand, if it can be the name of a participant. */
const char *call_name(Call *call);

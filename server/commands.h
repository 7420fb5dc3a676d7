/* The commands of afid-server, and how they read their arguments. */
#pragma once

#include "repository/repository.h"

typedef enum {
    EXIT_DONE,
    EXIT_NO,
    EXIT_TROUBLE,
} Exit;

typedef struct Command Command;

/* One run of a command. */
typedef struct {
    const Command *command;
    char **arguments; /* starts with the last word of the command's name */
    Location location;
    GError *error;
} Invocation;

struct Command {
    const char *name;
    const char *operand; /* the name of its one argument, or NULL */
    const char *summary;
    Exit (*run)(Invocation *invocation);
};

extern const Command serve_command, token_add_command, token_list_command, token_revoke_command,
    erase_command, migrate_command, backup_command;

/* Reads the command's own options, which may be NULL, and those of the location. Afterwards
 * arguments[1] is the operand. */
bool invocation_parse(Invocation *invocation, const GOptionEntry *options);

/* Returns the operand, or fails if it cannot be the name of a participant. */
const char *invocation_name(Invocation *invocation);

/* Declares the Command of each row of all.def. */
#pragma once

#include "command.h"

#define COMMAND(name) extern const Command name##_command;
#define QUICK_COMMAND COMMAND
#include "commands/all.def"
#undef COMMAND
#undef QUICK_COMMAND

/* Only the daemon runs this one, so neither the help nor the wrapper knows it. */
extern const Command deliver_command;

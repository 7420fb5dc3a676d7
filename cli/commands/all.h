/* Declares the Command of each row of all.def. */
#pragma once

#include "command.h"

#define COMMAND(name, program) extern const Command name##_command;
#include "commands/all.def"
#undef COMMAND

/* Only the daemon runs this one, so neither the help nor the wrapper knows it. */
extern const Command deliver_command;

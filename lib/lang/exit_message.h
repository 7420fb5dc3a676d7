/* Finds the line of stderr that says why a program exited. */
#pragma once

/* Returns the last line that is not a mere trailer, such as "  at line 3", a usage text or
 * "Aborting.". If all lines are, it returns the last. NULL if there is none. */
char *exit_message(const char *errors);

/* Returns the line of stderr before that message if it tells of an error too, or else NULL. */
char *exit_message_lead_in(const char *errors);

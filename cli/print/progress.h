/* The progress line of a command that takes long, and the signals that interrupt such a command. */
#pragma once

#include <stdbool.h>

/* Starts the seconds of the progress line, unless they are running. Returns a descriptor that
 * becomes readable when the command is interrupted. */
int progress_start(void);

/* From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT only note an interruption, so that the command
 * can clean up. Returns the descriptor of progress_start. */
int progress_catch_signals(void);
/* From now on they end the process at once again. */
void progress_release_signals(void);
bool progress_was_interrupted(void);
/* Ends the process by the signal that has interrupted it, if any has. */
void progress_die_if_interrupted(void);

/* Replaces the line on stderr, if that is a terminal. Clear it before printing anything else. */
void progress_show(const char *step);
void progress_clear(void);

/* Asks a yes-or-no question on the terminal. An interruption is a no. */
bool progress_confirm(const char *question);

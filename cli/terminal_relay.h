/* Runs a replay that the user talks to, as `afid debug` does.
 *
 * The sandbox never gets the user's own terminal, since it could type commands into that. It gets
 * a pseudo-terminal, and the bytes are copied between that and this process's stdin and stdout. */
#pragma once

#include "run/replay/replay.h"

/* From this call on, the signals that would end the process end the replay instead. */
ReplayOutcome *terminal_relay_run(const ReplayRequest *request, GError **error);

/* Whether stdin and stdout are both a terminal. */
bool terminal_relay_is_interactive(void);

/* The daemon's log. Each line begins with the time. Any thread may log.
 *
 * g_message is for trouble. It goes to stderr, which is daemon.log unless a service manager or the
 * user runs the daemon.
 *
 * g_debug is for the reasons of decisions (util/log.h), and always goes to daemon.log. A command
 * that is run with AFID_LOG=debug touches the file HOME_DEBUG, which switches these lines on for an
 * hour. So it does not matter who started the daemon, or when. */
#pragma once

#include <stdbool.h>

void daemon_log_start(int home);

/* Whether daemon.log may have debug lines, which name faults. */
bool daemon_log_has_debug_lines(int home);
void daemon_log_erase(int home);

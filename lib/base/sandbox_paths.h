/* Paths that exist only for a replay. */
#pragma once

/* afid's own helpers, wherever they are installed. */
#define SANDBOX_HELPERS "/run/afid"

/* What a replay has in place of the monitor's library. */
#define SANDBOX_LIBRARY SANDBOX_HELPERS "/playback/libafid-preload.so"

/* Under the redirect engine: a symlink to the script that this process last tried to execute. */
#define SANDBOX_SCRIPT SANDBOX_HELPERS "/script"

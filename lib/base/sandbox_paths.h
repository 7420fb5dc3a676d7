/* Paths that exist only for a replay. */
#pragma once

/* afid's own helpers, wherever they are installed. */
#define SANDBOX_HELPERS "/run/afid"

/* What a replay has in place of the monitor's library. */
#define SANDBOX_LIBRARY SANDBOX_HELPERS "/playback/libafid-preload.so"

/* What counts the basic blocks of a program that is rebuilt with coverage. */
#define SANDBOX_COUNTER SANDBOX_HELPERS "/afid-coverage.o"

/* A debugger that is the command of a replay finds the path of afid-rewind in this variable. */
#define SANDBOX_REWIND_VARIABLE "AFID_REWIND"

/* Under the redirect engine: a symlink to the script that this process last tried to execute. */
#define SANDBOX_SCRIPT SANDBOX_HELPERS "/script"

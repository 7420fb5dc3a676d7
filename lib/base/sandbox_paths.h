/* Paths that exist only for a replay. */
#pragma once

/* afid's own helpers, wherever they are installed. */
#define SANDBOX_HELPERS "/run/afid"

/* The playback library, which a replay preloads in place of the monitor's. */
#define SANDBOX_LIBRARY SANDBOX_HELPERS "/playback/libafid-preload.so"

/* The object file that counts basic blocks in a program that is rebuilt with coverage. */
#define SANDBOX_COUNTER SANDBOX_HELPERS "/afid-coverage.o"

/* Where a test framework is told to write its results. */
#define SANDBOX_TEST_FOLDER "/tmp/.afid-tests"

/* When a replay runs a debugger, this variable gives it the path of afid-rewind. */
#define SANDBOX_REWIND_VARIABLE "AFID_REWIND"

/* Under the redirect engine: a symlink to the script that this process last tried to execute. */
#define SANDBOX_SCRIPT SANDBOX_HELPERS "/script"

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

/* In a run for the stacks of caught failures: the file that takes the place of stdout, and the
 * library among the helpers that sends the signal whenever the program throws a C++ exception. */
#define SANDBOX_TEST_OUTPUT SANDBOX_TEST_FOLDER "/stdout"
#define SANDBOX_THROW_LIBRARY "libafid-throw.so"
#define SANDBOX_THROW_SIGNAL SIGURG

/* When a replay runs a debugger, this variable gives it the path of afid-rewind. */
#define SANDBOX_REWIND_VARIABLE "AFID_REWIND"

/* Under the redirect engine: a symlink to the script that this process last tried to execute. */
#define SANDBOX_SCRIPT SANDBOX_HELPERS "/script"

/* What the rows of Jest, Vitest and node:test share. Their reporters are in
 * shims/reporters/javascript, and name a test "FILE > GROUP > TITLE". */
#pragma once

#include "lang/framework.h"
#include "lang/result_lines.h"

#define JAVASCRIPT_REPORTERS REPORTERS_FOLDER "/javascript"
#define JAVASCRIPT_NAME_SEPARATOR " > "

/* For TestFramework.test_files. */
extern Pattern javascript_test_files;

/* The index of the argument that is the script to run, or 0 if the command is that script itself.
 * -1 unless the script has one of these names, which are a word list. */
int javascript_find_runner(const GPtrArray *argv, const char *names);

/* Whether an argument is one of these options, with or without "=VALUE". */
bool javascript_has_option(const GPtrArray *argv, const char *options);

/* Adds an argument after the others, but before any "--". Takes `argument`. */
void javascript_add_argument(TestCommand *command, char *argument);

/* The files of the tests in command->only. */
GPtrArray *javascript_only_files(const TestCommand *command);

typedef enum {
    TITLES_OF_TESTS,
    TITLES_WITH_GROUPS,
} Titles;

/* A regex that matches at least those titles of the tests in command->only. NULL if all tests are
 * to be run. */
char *javascript_only_pattern(const TestCommand *command, Titles titles);

/* TestFramework.read_results. */
bool javascript_read_results(const TestOutput *output, TestReport *report);

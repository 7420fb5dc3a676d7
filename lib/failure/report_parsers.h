/* Readers of the reports that runtimes print when a program fails. Each looks for its own kind
 * of report in `text`, and fills in the failure if it finds one. */
#pragma once

#include "failure.h"

enum {
    MAX_FRAMES = 256
};

bool parse_sanitizer_report(const char *text, Failure *failure);
bool parse_assertion_report(const char *text, Failure *failure);
bool parse_java_report(const char *text, Failure *failure);
bool parse_python_report(const char *text, Failure *failure);
bool parse_rust_report(const char *text, Failure *failure);
bool parse_cxx_report(const char *text, Failure *failure);

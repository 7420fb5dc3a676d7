/* Reads the reports of gcc's and clang's sanitizers, which serve several languages. */
#pragma once

#include "model/failure.h"

/* If the text holds a report, fills in the failure and returns true. */
bool sanitizer_read_report(const char *text, Failure *failure);

/* The parts of the row for JavaScript that have a file of their own. */
#pragma once

#include "lang/language.h"

/* javascript_reports.c: Language.read_report and Language.syntax_error. */
bool javascript_read_report(const char *text, Failure *failure);
extern Pattern javascript_syntax_error;

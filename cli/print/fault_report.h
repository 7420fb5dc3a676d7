/* Prints a fault and its cases for people to read, as `afid show` does. */
#pragma once

#include "faults/faults.h"

void fault_print_report(const Faults *faults, const FaultDetails *details);

/* case_report.c: the title says that it is case `number` of `count`. */
void case_print_report(const Faults *faults, const CaseRow *row, guint number, guint count);

/* Returns a file of a revision as output_lines gives it, or NULL if it cannot be read. */
GStrv fault_source_lines(const Faults *faults, const char *revision, const char *path);

/* Prints what a bundle holds, so that the user can read all of it before it leaves the machine. */
#pragma once

#include "share/tasks.h"

#define CLI_HISTORY(variable)                                                                      \
    CLI_FLAG("history", variable, "Add each revision from the first failure to the fix")
#define CLI_ANONYMIZE(variable)                                                                    \
    CLI_FLAG("anonymize", variable,                                                                \
             "Minimize the case, and make the bytes that it can spare neutral")

/* Calls task_export, clears the progress line, and tells the user if a minimized case was kept. */
ExportResult *export_with_progress(FaultTask *task, const ExportOptions *options, GError **error);

void export_print_contents(const ExportResult *bundle);

/* What anonymizing has left of the input. Both accept NULL. */
void anonymize_report_print(const AnonymizeReport *report);
json_t *anonymize_report_to_json(const AnonymizeReport *report);

/* The parts of a fault's JSON that the files of the fault interface make for one another. */
#pragma once

#include "faults/faults.h"

/* Returns the fault's element of the array that faults_list_json writes. */
json_t *list_json_of_fault(const Faults *faults, const Fault *fault, GError **error);

json_t *case_to_json(const Faults *faults, const CaseRow *row);

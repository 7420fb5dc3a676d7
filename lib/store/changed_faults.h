/* Tells the store's writer which faults its statements have saved or deleted. */
#pragma once

#include "store/store.h"

typedef struct {
    int64_t project;
    int64_t fault;
} ChangedFault;

/* From now on, each row of `faults` that this connection writes or deletes is appended to
 * `changed`, an array of ChangedFault. A rollback does not take them out again. */
bool changed_faults_track(Store *store, GArray *changed, GError **error);

/* Sorts the array by fault, and leaves one element for each. */
void changed_faults_drop_repeats(GArray *changed);

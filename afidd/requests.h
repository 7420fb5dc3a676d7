/* Serves the requests that need the store, in the worker thread and in the order of their arrival.
 * Each sees all that was in the spool when it was made. */
#pragma once

#include "scheduler.h"

/* For the main thread: hands a copy of the request to the worker. */
void requests_queue(Scheduler *scheduler, const Request *request);

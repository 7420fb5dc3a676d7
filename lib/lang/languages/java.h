/* What the readers of test reports need of Java. */
#pragma once

#include "model/failure.h"

/* Like Language.read_report, for a text that starts with an exception as printStackTrace writes it.
 * Returns false unless it has a frame. */
bool java_read_exception(const char *text, Failure *failure);

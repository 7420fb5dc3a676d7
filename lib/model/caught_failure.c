#include "model/caught_failure.h"

DEFINE_RECORD(CaughtFailure, caught_failure, FIELD(CaughtFailure, line, NUMBER),
              FIELD(CaughtFailure, signal, NUMBER), FIELD(CaughtFailure, type, TEXT),
              FIELD_OF(CaughtFailure, frames, RECORDS, &frame_schema),
              FIELD(CaughtFailure, overflow, FLAG));

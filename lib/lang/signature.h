/* Names failures: by a signature for afid, and by a summary for people.
 *
 * Two runs belong to one fault if their signatures are equal. tests/unit/test_signatures.c pins
 * them. They are stored, so a release that names any failure in a new way must raise CASE_NAMING,
 * and have a migration mark the stored faults for faults/life/renaming.c. */
#pragma once

#include "model/failure.h"

/* The signature holds no line number, address or path. `program` names a failure that has no
 * frames. Those `arguments` that look like file names are masked in the title. */
char *failure_signature(const Failure *failure, const char *program, const GPtrArray *arguments);

/* Whether one case that has had both signatures may have failed in one way, though they differ. An
 * edit can move a crash within stripped code, or print one more line before an exit's message. */
bool signatures_may_be_one(const char *a, const char *b);

/* Whether a replay failed as the foreground run did. Less is known about the foreground run, so
 * their signatures cannot be compared. */
bool failure_repeats(const Failure *foreground, const Failure *replay, const GPtrArray *arguments);

/* The same for a failure that older rules have named. The replay's may have another kind and title,
 * if it has ended with the same status, and has printed what the old title was taken from. */
bool failure_resembles(const Failure *old, const Failure *replay, const GPtrArray *arguments);

/* One line, such as "SIGSEGV in parse_row (table.c:41)". It is not yet made printable. */
char *failure_summary(const Failure *failure, const char *program);

bool failure_ran_out_of_stack(const Failure *failure);

/* What the files of this folder share. */
#pragma once

#include "share/check/lab.h"

/* toolchains.c: sets the lab's detours, and has its recipes use them. */
void toolchains_find(Lab *lab, Lending lending);
/* Has the case use them. */
void toolchains_lend(const Lab *lab, Case *run);
/* Whether a file or toolchain that the bundle names is on this machine. */
bool toolchains_have(const Lab *lab, const char *path);

/* report.c */
void report_rule(Report *report, Ruling ruling, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Takes `name` and `outcome`. */
void report_add(Report *report, char *name, const Case *run, char *outcome, bool is_right);
/* "case 1" or "guard 2", for an index into suite_all_cases. */
char *report_name(const Suite *suite, guint index);

/* Puts the ruling down to the environment if a part of that is missing here. `evidence` may be
 * NULL. With `must_name` it has to name the missing file. */
void report_blame_environment(Report *report, const Lab *lab, const char *evidence, bool must_name);

/* proof.c: builds the buggy side, on which the first case has to fail as it did. */
bool proof_of_failure(Lab *lab, Report *report, GError **error);

/* attempt.c: where that recipe's build of the buggy side is kept, if it is. */
char *attempt_cached_stage(const Lab *lab, guint way);

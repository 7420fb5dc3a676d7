/* Runs the code of a bundle that may come from anywhere, for `verify`, `try` and `debug`. */
#pragma once

#include "analysis/debugger.h"
#include "share/check/checker.h"

/* Fails unless replays run in namespaces, which alone are safe for code from another machine, or
 * the user has allowed less with `no_sandbox`. Call it before foreign_bundle_open. */
bool foreign_bundle_may_run(bool no_sandbox, GError **error);

typedef struct {
    TempBundle *bundle;
    Budget *budget;
    BundleChecker *checker;
} ForeignBundle;

/* `home_path` is AFID_HOME, and must outlive the result. */
ForeignBundle *foreign_bundle_open(const char *home_path, const char *file, Effort effort,
                                   ToolchainAccess allowed, GError **error);
void foreign_bundle_free(ForeignBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ForeignBundle, foreign_bundle_free)

/* Builds the buggy side, and prepares gdb's run on it. The result borrows from `bundle`. */
DebugReplay *foreign_bundle_debug(const ForeignBundle *bundle, const char *file,
                                  DebuggerOptions options, GError **error);

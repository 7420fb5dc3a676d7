/* Opens what the argument [ID|BUNDLE] names: a fault of the project, or the one in a bundle file.
 */
#pragma once

#include "faults/faults.h"
#include "share/check/checker.h"

typedef struct {
    Faults *faults;
    const char *id;     /* the fault's in `faults` */
    TempBundle *bundle; /* the unpacked bundle, or NULL */
} FaultArgument;

/* Whether the word names a file: it is no number, and exists or looks like a path. */
bool fault_argument_is_bundle(const char *word);

/* The bundle that the word stands for: a file, or that of a mined fault. */
typedef struct {
    char *file; /* NULL if the word stands for no bundle */
    char *name; /* for messages */
    Fault *mined;
} BundleArgument;

BundleArgument bundle_argument(const char *word);
void bundle_argument_clear(BundleArgument *argument);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BundleArgument, bundle_argument_clear)

/* `word` may be NULL, for the newest fault. */
bool fault_argument_open(FaultArgument *argument, const char *word, GError **error);
void fault_argument_clear(FaultArgument *argument);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FaultArgument, fault_argument_clear)

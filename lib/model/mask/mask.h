/* Keeps secret values out of what afid stores.
 *
 * A mask first learns the values that a run was given: in its variables, its arguments, its secret
 * files, or typed as a password. It then replaces them with a stand-in wherever they turn up, also
 * when they are quoted, URL-encoded or in base64. credentials.h says what counts as secret.
 *
 * The values themselves never outlive the process that learned them. So that the daemon can find
 * them later, in a linked program or in a replay's output, a mask gives out fingerprints: the
 * length of each value and 48 bits of hashes. */
#pragma once

#include "base/credentials.h"
#include "util/util.h"

typedef struct Mask Mask;

/* What is being masked. Each reach replaces more values than the one before it. */
typedef enum {
    MASK_SECRET_FILE, /* a secret file: only values that are also replaced in input */
    MASK_INPUT,       /* what a replay gets: credentials */
    MASK_OUTPUT,      /* what a program printed: all that was withheld, and parts of keys */
} MaskReach;

Mask *mask_new(void);
void mask_free(Mask *mask);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mask, mask_free)

/* learn.c */
void mask_learn_arguments(Mask *mask, const GPtrArray *arguments);
void mask_learn_variables(Mask *mask, const GPtrArray *entries);
void mask_learn_password(Mask *mask, const char *password);
void mask_learn_value(Mask *mask, const char *value);

enum {
    MASK_MAX_FILE = 256 << 10 /* of a secret file, only so much is learned from */
};
/* With MASK_OUTPUT, its credentials are replaced only in output. With MASK_INPUT, everywhere. */
void mask_learn_file(Mask *mask, int fd, MaskReach reach);

/* Exempts any value that is part of this path from masking, because the path cannot change. */
void mask_spare_path(Mask *mask, const char *path);

/* An argument is doubtful if only its option suggests a secret. It is harmless if it occurs in the
 * program's code, as the mem2reg of `--pass mem2reg` does, or if it names a file relative to
 * `folder`. */
bool mask_has_doubts(const Mask *mask);
void mask_settle_by_code(Mask *mask, GBytes *code);
void mask_settle_by_path(Mask *mask, const char *path, const char *folder);

/* fingerprints.c: adds the fingerprints that the array lacks, and drops its oldest beyond the
 * limit. A typed password has no fingerprint. */
enum {
    MASK_MAX_FINGERPRINTS = 256
};
void mask_add_fingerprints(const Mask *mask, GPtrArray *fingerprints);
void mask_learn_fingerprints(Mask *mask, const GPtrArray *fingerprints);

/* replace.c: each returns whether it replaced anything. `*text` may be NULL. */
bool mask_text(Mask *mask, MaskReach reach, char **text);

/* In binary data, the stand-in gets the length of the value. */
bool mask_string(Mask *mask, MaskReach reach, GString *bytes);
bool mask_bytes(Mask *mask, MaskReach reach, GBytes **bytes);

/* Masks input without changing its length, whether it is binary or not. */
bool mask_in_place(Mask *mask, GString *bytes);

/* If the mask has learned from arguments or variables, this and mask_variables also replace a
 * credential that is too short to be searched for elsewhere. */
bool mask_arguments(Mask *mask, GPtrArray *arguments);

bool mask_has_stand_in(const GPtrArray *arguments);

/* Splits NAME=VALUE entries into those to keep and the names of those that look secret. */
void mask_variables(Mask *mask, const GPtrArray *entries, GPtrArray *kept, GPtrArray *withheld);

/* mask.c: visits each learned credential in the bytes, except words that may be there by chance. */
void mask_find(const Mask *mask, const char *bytes, size_t size, CredentialVisit visit,
               void *context);

bool mask_is_empty(const Mask *mask);

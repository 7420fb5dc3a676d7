/* A variant is a case that is being changed. Its new contents are held in memory, since most
 * variants are thrown away. Its slots give one way to read and write all the bytes that the user
 * chose, whether they are in a file, in stdin or in an argument. */
#pragma once

#include "model/case.h"

typedef struct {
    Case *test_case;
    GHashTable *contents; /* by hash: GBytes */
    int home;             /* has the blobs of all other contents */
} Variant;

Variant *variant_new(const Case *test_case, int home);
Variant *variant_copy(const Variant *variant);
void variant_free(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)

/* Returns no bytes if `content` is NULL, or cannot be read. */
GBytes *variant_content(const Variant *variant, const char *content);
void variant_set_content(const Variant *variant, char **content, GBytes *bytes);

/* Stores the contents that are in memory as blobs. */
bool variant_store(const Variant *variant, GError **error);

/* Whether the path is that of the case's code or directory, or of a folder above them. */
bool case_has_code_or_cwd_in(const Case *test_case, const char *path);

/* Where a case has bytes that its user has chosen. */
typedef enum {
    SLOT_FILE,
    SLOT_STDIN,
    SLOT_ANSWER,  /* without the end of its line */
    SLOT_NETWORK, /* its length is fixed */
    SLOT_ARGUMENT,
    SLOT_VARIABLE, /* the value */
} SlotKind;

typedef struct {
    SlotKind kind;
    guint index; /* of the input, turn, argument or variable */
} Slot;

/* Returns an array of Slot, in the order of SlotKind. */
GArray *variant_slots(const Variant *variant);
GBytes *variant_read(const Variant *variant, Slot slot);
void variant_write(const Variant *variant, Slot slot, GBytes *bytes);
/* "in.txt", "argument 2" and the like. */
char *variant_slot_name(const Variant *variant, Slot slot);

/* Returns case_size plus the lengths of the arguments. */
int64_t case_data_size(const Case *test_case);

/* Takes the turns out of the dialogue whose flags are clear. */
void variant_keep_turns(const Variant *variant, const bool *kept);

/* These two count the case's variables, and then the names of those that were withheld. The second
 * takes out the ones whose flags are clear. */
guint case_count_variables(const Case *test_case);
void case_keep_variables(Case *test_case, const bool *kept);

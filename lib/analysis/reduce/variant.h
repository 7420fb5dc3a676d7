/* A case as it is being changed, with the contents that no blob has yet. */
#pragma once

#include "model/case.h"

typedef struct {
    Case *run;
    GHashTable *contents; /* by hash: GBytes */
    int home;             /* has the blobs of the others */
} Variant;

Variant *variant_new(const Case *run, int home);
Variant *variant_copy(const Variant *variant);
void variant_free(Variant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)

/* None if `content` is NULL, or cannot be read. */
GBytes *variant_content(const Variant *variant, const char *content);
void variant_set_content(const Variant *variant, char **content, GBytes *bytes);

/* Makes blobs of its contents. */
bool variant_store(const Variant *variant, GError **error);

/* Whether the path is that of the case's code or directory, or of a folder above them. */
bool case_stands_on(const Case *run, const char *path);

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

/* Of Slot, in that order. */
GArray *variant_slots(const Variant *variant);
GBytes *variant_read(const Variant *variant, Slot slot);
void variant_write(const Variant *variant, Slot slot, GBytes *bytes);
/* "in.txt", "argument 2" and the like. */
char *variant_slot_name(const Variant *variant, Slot slot);

/* As case_size, with its arguments. */
int64_t case_data_size(const Case *run);

/* Takes the turns out of the dialogue whose flags are clear. */
void variant_keep_turns(const Variant *variant, const bool *kept);

/* Puts stand-ins in place of the developer's home folder, user name and host name, and of the
 * folders above the project.
 *
 * A name that the program itself uses as a word, like `max`, cannot be told from that word. It is
 * replaced only in the paths that lead to the home folder and the project, and as a variable's
 * value. So is one that tells nothing, like `root`. */
#pragma once

#include "model/case.h"
#include "share/export/veil.h"

typedef struct Disguise Disguise;

typedef enum {
    FIT_FREELY,
    FIT_LENGTH, /* each stand-in is as long as what it stands for */
} Fit;

/* The names are those of this process and of the case. `folders` get neutral names; one comes after
 * any that holds it. */
Disguise *disguise_new(const Case *run, const char *root, const GPtrArray *folders, Fit fit);
void disguise_free(Disguise *disguise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disguise, disguise_free)

/* Before all else: shows it source code, or a path that has to stay as it is. */
void disguise_learn_code(Disguise *disguise, GBytes *source);
void disguise_learn_path(Disguise *disguise, const char *path);

/* From now on, bytes go through that first. It may be NULL, and must outlive the disguise. */
void disguise_add_veil(Disguise *disguise, const Veil *veil);

char *disguise_text(const Disguise *disguise, const char *text);
/* Bytes that are rigid or binary keep their length. */
GBytes *disguise_bytes(const Disguise *disguise, GBytes *bytes, bool is_rigid);

/* What stands for the home folder, or NULL if there is none to hide. */
const char *disguise_home(const Disguise *disguise);
/* Whether the folder, as it is in disguise, lay on the way to the real home folder. */
bool disguise_is_above_home(const Disguise *disguise, const char *folder);
char *disguise_host(const Disguise *disguise, const char *host);

/* The offset of a name that is left in the bytes and tells something, or -1. */
int64_t disguise_find_name(const Disguise *disguise, GBytes *bytes);

/* Replaces the developer's home folder, user name and host name, and the folders above the project,
 * by stand-ins such as /home/user.
 *
 * A name that the program's code also uses as a word, like `max`, cannot be replaced everywhere
 * without breaking the program. It is replaced only in the paths of the home folder and the
 * project, and as the value of a variable such as USER. The same goes for a common name that
 * identifies nobody, like `root`. */
#pragma once

#include "model/case.h"
#include "share/export/blanker.h"

typedef struct Scrubber Scrubber;

typedef enum {
    LENGTH_ANY,
    LENGTH_SAME, /* each stand-in is as long as the name, for faults that depend on that */
} NameLength;

/* Takes the names to replace from this process and from the case. Each of `folders` gets a neutral
 * name, and must come after any that holds it. */
Scrubber *scrubber_new(const Case *test_case, const char *root, const GPtrArray *folders,
                       NameLength name_length);
void scrubber_free(Scrubber *scrubber);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scrubber, scrubber_free)

/* Call these before scrubbing anything. A name that occurs in the source's code, or in the path, is
 * a word of the program. */
void scrubber_learn_code(Scrubber *scrubber, GBytes *source);
void scrubber_learn_path(Scrubber *scrubber, const char *path);

/* Has scrub_bytes apply the blanker first. It may be NULL, and must outlive the scrubber. */
void scrubber_set_blanker(Scrubber *scrubber, const Blanker *blanker);

char *scrub_text(const Scrubber *scrubber, const char *text);
/* The result has the length of the original if `is_rigid`, or if the bytes are binary. */
GBytes *scrub_bytes(const Scrubber *scrubber, GBytes *bytes, bool is_rigid);

/* What stands for the home folder, or NULL if there is none to hide. */
const char *scrubber_home(const Scrubber *scrubber);
/* Whether the folder, given by its scrubbed path, lay on the way to the real home folder. */
bool scrubber_is_above_home(const Scrubber *scrubber, const char *folder);
/* Like scrub_text, but also replaces common names and words of the program. */
char *scrub_host(const Scrubber *scrubber, const char *host);

/* The offset of a user or host name that is still in the bytes, or -1. Common names do not
 * count. */
int64_t scrubber_find_name(const Scrubber *scrubber, GBytes *bytes);

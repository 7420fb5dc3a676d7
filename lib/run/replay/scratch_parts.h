/* What the files that fill the scratch root share. */
#pragma once

#include "base/stamp.h"
#include "run/replay/scratch.h"

/* outside.c: as folder_names, stamp_of_path and file_open_regular. */
GPtrArray *outside_names(const Scratch *scratch, const char *folder);
Stamp outside_stamp(const Scratch *scratch, const char *path, int flags);
int outside_open(const Scratch *scratch, const char *path, Stamp *stamp);

/* `from` is -1 for a file that is to have only its size. */
bool scratch_put_file(Scratch *scratch, const Input *file, int from, GError **error);
/* Makes the file of a Unix socket, which leads nowhere. Returns 0 or an errno. */
int scratch_put_socket(Scratch *scratch, const char *path);
bool scratch_add_live_entry(Scratch *scratch, const char *path, GError **error);
bool scratch_is_off_limits(const Scratch *scratch, const char *path);
bool scratch_may_add_below(const Scratch *scratch, const char *path);
bool scratch_is_code_of_case(const Scratch *scratch, const char *path);

/* Whether the path is that of a script which is absent, or which the request's code lacks, and has
 * been dealt with. */
bool scripts_provide(Scratch *scratch, const char *path, Need need, bool is_first, GError **error);

/* A folder that modules are imported from shows those that were written since the failing run. */
void scripts_reveal(Scratch *scratch, const char *folder);

/* Whether a live file is there, and is to stay out of the replay. The outcome then says so. */
bool privacy_withholds(Scratch *scratch, const char *path);

bool privacy_is_secret(const Scratch *scratch, const char *path);

/* Adds the values in a secret file to the mask. `fd` then is that of what the program is to read.
 */
void privacy_learn_secret(Scratch *scratch, int *fd);

/* The layers that fill the scratch root, from the bottom up. provide.c decides among them. */
#pragma once

#include "run/replay/scratch.h"

/* scratch.c: copies `from` to the file's path. If `from` is -1, the file gets only its size. */
bool scratch_put_file(Scratch *scratch, const Input *file, int from, GError **error);
bool scratch_put_input(Scratch *scratch, const Input *input, GError **error);
bool scratch_put_code(Scratch *scratch, const char *path, const Code *code, GError **error);
/* Makes a folder that the program can do without, as when a symlink is in its way. */
void scratch_offer_folder(Scratch *scratch, const char *path);
/* Makes the file of a Unix socket, which leads nowhere. Returns 0 or an errno. */
int scratch_put_socket(Scratch *scratch, const char *path);
/* Records a new Input in ReplayOutcome.added, which owns it. */
Input *scratch_add_input(Scratch *scratch, const char *path, InputType type, const Stamp *stamp);
/* Whether the path is never provided: the environment and afid's own files. */
bool scratch_is_off_limits(const Scratch *scratch, const char *path);
/* Whether a live file may be added at `path`, as far as its folder is concerned. */
bool scratch_may_add_below(const Scratch *scratch, const char *path);
bool scratch_is_code_of_case(const Scratch *scratch, const char *path);
/* Adds the code to ReplayOutcome.code_used. */
void scratch_note_use(Scratch *scratch, Code *code);

/* module_caches.c: for a path that is a runtime's own file. */
void module_caches_provide(Scratch *scratch, const char *path, Need need);

/* privacy.c: whether a live file exists at `path` and must stay out of the replay. If so, this is
 * noted in ReplayOutcome.refused. */
bool privacy_withholds(Scratch *scratch, const char *path);
bool privacy_is_secret(const Scratch *scratch, const char *path);
/* Adds the values in a secret file to the mask, and replaces *fd by what the program is to read. */
void privacy_learn_secret(Scratch *scratch, int *fd);

/* live_files.c: these three are like folder_names, stamp_of_path and file_open_regular. */
GPtrArray *live_names(const Scratch *scratch, const char *folder);
Stamp live_stamp(const Scratch *scratch, const char *path, int flags);
int live_open(const Scratch *scratch, const char *path, Stamp *stamp);
/* Adds the live folder, symlink or file at `path`, if there is one. A file gets only its size. */
bool live_add_entry(Scratch *scratch, const char *path, GError **error);
bool live_add_content(Scratch *scratch, const char *path, GError **error);

/* scripts.c: whether the path is in the project and has an extension of the case's interpreter. */
bool scripts_include(const Scratch *scratch, const char *path);
/* Deals with a script that is absent, or that ReplayRequest.code lacks. Returns false if the path
 * is no such script. `is_first` says that the program has not named the path before. */
bool scripts_provide(Scratch *scratch, const char *path, Need need, bool is_first, GError **error);

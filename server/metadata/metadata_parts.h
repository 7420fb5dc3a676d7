/* The parts of a fault's record, which metadata.c puts together. */
#pragma once

#include "metadata/metadata.h"

enum {
    MAX_LINE = 400,    /* bytes of a name, a path or a line of source */
    MAX_PASSAGE = 4096 /* of a command, an input or a program's output */
};

/* clip.c: JSON strings of about `most` bytes, with an ellipsis for the rest. NULL gives null. */
json_t *clip_bytes(const char *bytes, size_t size, size_t most);
json_t *clip_start(const char *text, size_t most);
json_t *clip_end(const char *text, size_t most);
/* The first `count` of an array of strings, each as a line. */
json_t *clip_list(const GPtrArray *texts, guint count);
/* Sets the member `more_NAME` to how many of `count` items the array NAME lacks. */
void clip_note_rest(json_t *object, const char *name, size_t count);
/* Sets the member NAME to clip_list, and notes the rest. */
void clip_set_list(json_t *object, const char *name, const GPtrArray *texts, guint count);

/* cases.c: the members `cases`, `further_cases`, `guard_runs`, `failing` and `guards`. */
json_t *metadata_runs(const Bundle *bundle);

/* fix_sites.c: the first changed line of each of the first hunks, in the form of frames. */
json_t *metadata_fix_sites(const Bundle *bundle);

/* sources.c: the buggy source around the frames. */
json_t *metadata_sources(const Bundle *bundle, const json_t *frames, GError **error);

/* The ranking with the text of its lines, or null. */
json_t *metadata_ranking(const Bundle *bundle, GError **error);

/* terms.c: adds the words of all strings within `json`, and their parts, while there is room. */
void terms_add_json(Terms *terms, const json_t *json);

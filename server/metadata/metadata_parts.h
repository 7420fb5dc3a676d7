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

/* cases.c */
json_t *metadata_cases(const Bundle *bundle);
json_t *metadata_commands(const GPtrArray *bundle_cases);

/* sources.c: the buggy source around the frames. */
json_t *metadata_sources(const Bundle *bundle, const json_t *frames, GError **error);

/* The ranking with the text of its lines, or null. */
json_t *metadata_ranking(const Bundle *bundle, GError **error);

/* terms.c: adds the words of all strings within `json`, and their parts, while there is room. */
void terms_add_json(Terms *terms, const json_t *json);

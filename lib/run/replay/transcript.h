/* What a replay keeps of its program's stdout and stderr. */
#pragma once

#include "model/case.h"

typedef struct {
    GString *tails[2]; /* the ends of stdout and stderr */
    GString *heads[2]; /* their starts, to compare with Case.expected and to read tests' results */
    size_t head_sizes[2];
    int64_t size; /* of all that was written */
} Transcript;

Transcript transcript_make(void);
void transcript_clear(Transcript *transcript);

/* `stream` is STDOUT_FILENO or STDERR_FILENO. */
void transcript_add(Transcript *transcript, int stream, const char *bytes, size_t count);

/* A stream's last bytes, as text. */
char *transcript_tail(const Transcript *transcript, int stream);

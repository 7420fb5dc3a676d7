/* What a replay keeps of its program's stdout and stderr. */
#pragma once

#include "model/case.h"

typedef struct {
    GString *tails[2]; /* the ends of stdout and stderr */
    GString *head;     /* the start of stdout, to compare with Case.expected */
    size_t head_size;
    int64_t size; /* of all that was written */
} Transcript;

Transcript transcript_make(size_t head_size);
void transcript_clear(Transcript *transcript);

/* `stream` is STDOUT_FILENO or STDERR_FILENO. */
void transcript_add(Transcript *transcript, int stream, const char *bytes, size_t count);

/* A stream's last bytes, as text. */
char *transcript_tail(const Transcript *transcript, int stream);

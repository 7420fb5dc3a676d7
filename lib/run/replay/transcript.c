#include "run/replay/transcript.h"

Transcript transcript_make(size_t head_size) {
    return (Transcript){{g_string_new(NULL), g_string_new(NULL)}, g_string_new(NULL), head_size, 0};
}

void transcript_clear(Transcript *transcript) {
    g_string_free(transcript->tails[0], TRUE);
    g_string_free(transcript->tails[1], TRUE);
    g_string_free(transcript->head, TRUE);
}

void transcript_add(Transcript *transcript, int stream, const char *bytes, size_t count) {
    GString *tail =
        g_string_append_len(transcript->tails[stream == STDERR_FILENO], bytes, (gssize)count);
    if (tail->len > (gsize)2 * LOG_TAIL_SIZE)
        g_string_erase(tail, 0, (gssize)tail->len - LOG_TAIL_SIZE);
    if (stream == STDOUT_FILENO)
        g_string_append_len(transcript->head, bytes,
                            (gssize)MIN(count, transcript->head_size - transcript->head->len));
    transcript->size += (int64_t)count;
}

char *transcript_tail(const Transcript *transcript, int stream) {
    const GString *tail = transcript->tails[stream == STDERR_FILENO];
    return text_from_output(tail->str, tail->len);
}

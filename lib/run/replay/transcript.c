#include "run/replay/transcript.h"

Transcript transcript_make(void) {
    return (Transcript){.tails = {g_string_new(NULL), g_string_new(NULL)},
                        .heads = {g_string_new(NULL), g_string_new(NULL)}};
}

void transcript_clear(Transcript *transcript) {
    for (int i = 0; i < 2; i++) {
        g_string_free(transcript->tails[i], TRUE);
        g_string_free(transcript->heads[i], TRUE);
    }
}

void transcript_add(Transcript *transcript, int stream, const char *bytes, size_t count) {
    GString *tail =
        g_string_append_len(transcript->tails[stream == STDERR_FILENO], bytes, (gssize)count);
    if (tail->len > (gsize)2 * LOG_TAIL_SIZE)
        g_string_erase(tail, 0, (gssize)tail->len - LOG_TAIL_SIZE);
    GString *head = transcript->heads[stream == STDERR_FILENO];
    size_t most = transcript->head_sizes[stream == STDERR_FILENO];
    g_string_append_len(head, bytes, (gssize)MIN(count, most - head->len));
    transcript->size += (int64_t)count;
}

char *transcript_tail(const Transcript *transcript, int stream) {
    const GString *tail = transcript->tails[stream == STDERR_FILENO];
    return text_from_output(tail->str, tail->len);
}

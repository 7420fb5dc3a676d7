#include "expected.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 20,
    SURPLUS = 4096, /* bytes of stdout beyond the expected size, to show a difference */
};

bool expected_load(Expected *expected, const char *name) {
    FILE *file = fopen(name, "re");
    *expected = (Expected){name, file ? malloc(LOG_MAX_EXPECTED + 1) : NULL, 0};
    if (expected->bytes)
        expected->size = fread(expected->bytes, 1, LOG_MAX_EXPECTED + 1, file);
    const char *cause = !expected->bytes || ferror(file)    ? strerror(errno)
                        : expected->size > LOG_MAX_EXPECTED ? "it is larger than 64 MB"
                                                            : NULL;
    if (cause)
        dprintf(STDERR_FILENO, "afid: cannot read %s for --expect: %s\n", name, cause);
    if (file)
        (void)fclose(file);
    return !cause;
}

void expected_move_to_log(Expected *expected, EventLog *log) {
    for (size_t done = 0; done < expected->size; done += CHUNK)
        eventlog_add(log, EVENT_EXPECTED, 0, expected->bytes + done,
                     expected->size - done < CHUNK ? expected->size - done : CHUNK);
    (void)snprintf(log->header->expected, sizeof log->header->expected, "%s", expected->name);
    log->header->output_wanted = (int64_t)expected->size + SURPLUS;
    /* If stdout is a device such as /dev/null, other writes to it cannot be told from those to
     * stdout. */
    const LogHeader *header = log->header;
    bool is_shared =
        S_ISCHR(header->output.mode) && !stamp_same_file(&header->output, &header->terminal);
    eventlog_flag(log, LOG_EXPECTS | (is_shared ? LOG_OUTPUT_UNSURE : 0));
    free(expected->bytes);
    expected->bytes = NULL;
}

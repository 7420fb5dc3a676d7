/* Adds to a case what its process had on stdin. */
#include "capture/recording.h"

static void refuse_size(const Capture *capture, Case *test_case, int64_t size) {
    g_autofree char *found = text_size(size);
    g_autofree char *limit = text_size(capture->settings->max_stdin);
    test_case->refusal =
        g_strdup_printf("it needs stdin (%s, over capture.max-stdin = %s)", found, limit);
}

static void keep_file(const Capture *capture, const Process *process, Case *test_case,
                      bool was_read) {
    const Stamp *stamp = &process->start.inherited.input;
    int64_t offset = CLAMP(process->start.inherited.input_offset, 0, MAX(stamp->size, 0));
    int64_t size = stamp->size - offset;
    test_case->stdin_kind = STDIN_FILE;
    if (size > capture->settings->max_stdin || capture_is_secret_file(capture, stamp) ||
        settings_excludes(capture->settings, process->input_path)) {
        if (size <= capture->settings->max_stdin)
            strings_add_once(test_case->gaps, "stdin was a file that is excluded, or looks secret");
        else if (was_read)
            refuse_size(capture, test_case, size);
        return;
    }
    /* The descriptor is tried first, because the file may have no name any more, as with a
     * here-document. */
    Stamp held = stamp_of_fd(capture->stdin_fd);
    SeenFile seen = {.path = process->input_path, .stamp = *stamp, .since = process->first_event};
    if (stamp_same_version(&held, stamp)) {
        test_case->stdin_content =
            spool_keep_range(capture->writer, capture->stdin_fd, offset, size);
    } else {
        char *whole = capture_keep(capture, &seen);
        test_case->stdin_content = whole ? spool_keep_rest(capture->writer, whole, offset) : NULL;
        spool_drop(capture->writer, &whole);
    }
    test_case->stdin_size = test_case->stdin_content ? size : 0;
    if (stamp_of_path(AT_FDCWD, process->input_path, 0).mode)
        test_case->stdin_path = g_strdup(process->input_path);
    if (!test_case->stdin_content && was_read)
        test_case->refusal =
            g_strdup("stdin changed during the run, and its old content could not be kept");
}

static void keep_stream(const Capture *capture, const Process *process, Case *test_case,
                        const GString *bytes) {
    const LogHeader *header = capture->trace->header;
    const Stamp *stream = &process->start.inherited.input;
    int64_t taken = header->input_bytes[!stamp_same_file(stream, &header->input)];
    if (taken > header->max_input || (int64_t)bytes->len > capture->settings->max_stdin) {
        refuse_size(capture, test_case, MAX(taken, (int64_t)bytes->len));
        return;
    }
    test_case->stdin_kind = S_ISCHR(stream->mode) && bytes->len == 0 ? STDIN_EMPTY : STDIN_PIPE;
    if (process->start.inherited.terminals & (1 << STDIN_FILENO))
        test_case->stdin_kind = STDIN_TERMINAL;

    test_case->stdin_size = (int64_t)bytes->len;
    if (bytes->len > 0)
        test_case->stdin_content = spool_keep_bytes(capture->writer, bytes->str, bytes->len);
    if (header->flags & LOG_INPUT_LOST)
        strings_add_once(test_case->gaps,
                         "stdin is missing, as it was read in a way that afid cannot see");
}

uint32_t capture_stdin(const Capture *capture, const Process *process, Case *test_case) {
    const Stamp *stream = &process->start.inherited.input;
    g_autoptr(GString) bytes = g_string_new(NULL);
    uint32_t used = 0;
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->type == EVENT_INPUT && stamp_same_file(&event->stamp, stream) &&
            process_within(event->process, process)) {
            g_string_append_len(bytes, event->data, (gssize)event->length);
            used = MAX(used, event->used);
        }
    if (stream->mode == 0)
        test_case->stdin_kind = STDIN_CLOSED;
    else if (S_ISREG(stream->mode))
        keep_file(capture, process, test_case, used > 0);
    else
        keep_stream(capture, process, test_case, bytes);
    /* afid cannot tell whether an empty stdin was read. */
    return test_case->stdin_size > 0 ? used : 0;
}

/* Adds to a case what was typed on its terminal, and keeps passwords out of everything. */
#include "capture.h"

#include "text.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    /* Masking a shorter one wherever it occurs would garble the rest. */
    MIN_MASKED_PASSWORD = 4
};

typedef struct {
    const Event *first;
    int64_t time; /* of its last read */
    GByteArray *answer;
    bool hidden;
    bool is_complete;
} Exchange;

static void exchange_free(Exchange *exchange) {
    g_byte_array_unref(exchange->answer);
    g_free(exchange);
}

static char *prompt_of(const Event *event) {
    return text_from_output(event->data, (size_t)event->value);
}

/* A program that masks each key with a star reads in raw mode, where echo is always off. */
static bool asks_for_password(const Event *event) {
    static GRegex *question;
    g_autofree char *prompt = event->flags & EVENT_RAW ? prompt_of(event) : NULL;
    return (event->flags & EVENT_HIDDEN) ||
           (prompt &&
            g_regex_match(
                text_pattern(&question,
                             "(?i)\\b(?:pass ?(?:word|phrase|code)|pin)\\b.*[:?>]\\s*\\z"),
                prompt, 0, NULL));
}

/* A line that was read piece by piece is one exchange, and so is a password. */
static void add_read(GPtrArray *exchanges, const Event *event) {
    Exchange *last = exchanges->len > 0 ? exchanges->pdata[exchanges->len - 1] : NULL;
    size_t size = event->length - (size_t)event->value;
    if (!last || last->is_complete || size == 0 || last->first->flags != event->flags) {
        last = g_new0(Exchange, 1);
        *last =
            (Exchange){event, 0, g_byte_array_new(), size > 0 && asks_for_password(event), false};
        g_ptr_array_add(exchanges, last);
    }
    last->time = event->stamp.mtime;
    const char *bytes = event->data + event->value;
    g_byte_array_append(last->answer, (const guint8 *)bytes, (guint)size);
    last->is_complete = size == 0 || bytes[size - 1] == '\n' ||
                        ((event->flags & EVENT_RAW) && (!last->hidden || bytes[size - 1] == '\r'));
}

/* Those of the process and its children on its terminal, or all if `process` is NULL. */
static GPtrArray *exchanges_of(const Trace *trace, const Process *process, uint32_t *used) {
    GPtrArray *exchanges = g_ptr_array_new_with_free_func((GDestroyNotify)exchange_free);
    const LogHeritage *heritage = process ? &process->start.heritage : NULL;
    const Stamp *terminal =
        heritage && heritage->terminals ? &heritage->terminal : &trace->header->terminal;
    FOR_EACH (const Event, event, trace->events)
        if (event->type == EVENT_TYPED &&
            (!process || (process_within(event->process, process) &&
                          stamp_same_file(&event->stamp, terminal)))) {
            add_read(exchanges, event);
            *used = MAX(*used, event->used);
        }
    return exchanges;
}

GPtrArray *capture_find_passwords(const Trace *trace) {
    GPtrArray *passwords = strings_new();
    uint32_t used = 0;
    g_autoptr(GPtrArray) exchanges = exchanges_of(trace, NULL, &used);
    FOR_EACH (const Exchange, exchange, exchanges) {
        g_autofree char *password =
            exchange->hidden
                ? g_strchomp(g_strndup((char *)exchange->answer->data, exchange->answer->len))
                : NULL;
        if (password && strlen(password) >= MIN_MASKED_PASSWORD)
            strings_add_once(passwords, password);
    }
    return passwords;
}

void capture_scrub_bytes(const Capture *capture, GString *bytes) {
    FOR_EACH (const char, password, capture->passwords) {
        gsize at = 0;
        for (const char *found;
             (found = memmem(bytes->str + at, bytes->len - at, password, strlen(password)));
             at += strlen(CASE_STAND_IN)) {
            at = (gsize)(found - bytes->str);
            g_string_insert(g_string_erase(bytes, (gssize)at, (gssize)strlen(password)), (gssize)at,
                            CASE_STAND_IN);
        }
    }
}

void capture_scrub(const Capture *capture, char **text) {
    if (!*text || capture->passwords->len == 0)
        return;
    GString *bytes = g_string_new(*text);
    capture_scrub_bytes(capture, bytes);
    string_replace(text, g_string_free(bytes, FALSE));
}

void capture_scrub_words(const Capture *capture, GPtrArray *words) {
    for (guint i = 0; i < words->len; i++)
        capture_scrub(capture, (char **)&words->pdata[i]);
}

static void note_terminal(const Process *process, Case *test) {
    test->terminals = process->start.heritage.terminals;
    g_auto(Fd) own = test->terminals || test->dialogue->len > 0
                         ? open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                         : -1;
    struct winsize size = {0};
    if (test->terminals || test->dialogue->len > 0)
        ioctl(own >= 0 ? own : STDERR_FILENO, TIOCGWINSZ, &size);
    test->rows = size.ws_row;
    test->columns = size.ws_col;
}

uint32_t capture_dialogue(const Capture *capture, const Process *process, Case *test) {
    uint32_t used = 0;
    g_autoptr(GPtrArray) exchanges = exchanges_of(capture->trace, process, &used);
    g_autoptr(GString) typed = g_string_new(NULL);
    FOR_EACH (const Exchange, exchange, exchanges) {
        g_autoptr(GString) answer = g_string_new_len((const char *)exchange->answer->data,
                                                     exchange->hidden ? 0 : exchange->answer->len);
        capture_scrub_bytes(capture, answer);
        g_string_append_len(typed, answer->str, (gssize)answer->len);
        Turn *turn = turn_new();
        *turn = (Turn){prompt_of(exchange->first), (int64_t)answer->len,
                       exchange->first->flags & EVENT_RAW, exchange->hidden};
        capture_scrub(capture, &turn->prompt);
        g_ptr_array_add(test->dialogue, turn);
        test->aftermath =
            (int64_t)((uint64_t)capture_end_time(capture, process) - (uint64_t)exchange->time);
        if (turn->hidden)
            strings_add_once(test->gaps, "a password was typed, which is never stored");
    }
    if (typed->len > 0)
        test->typed = spool_keep_bytes(capture->writer, typed->str, typed->len);
    note_terminal(process, test);
    return used;
}

/* Adds to a case what was typed on its terminal, except for passwords. */
#include "capture/recording.h"

#include <sys/ioctl.h>

typedef struct {
    const Event *first;
    int64_t time; /* of its last read */
    GByteArray *bytes;
    bool hidden;
    bool is_complete;
} Answer;

static void answer_free(Answer *reply) {
    g_byte_array_unref(reply->bytes);
    g_free(reply);
}

static char *prompt_of(const Event *event) {
    return text_from_output(event->data, (size_t)event->value);
}

/* A line that is read without echo is a password. Raw mode never echoes, so there the prompt
 * decides. */
static bool asks_for_password(const Event *event) {
    static GRegex *question;
    g_autofree char *prompt = event->flags & EVENT_RAW ? prompt_of(event) : NULL;
    return (event->flags & EVENT_HIDDEN) ||
           (prompt && text_matches(&question,
                                   "(?i)\\b(?:pass ?(?:word|phrase|code)|pin|secret|token|unlock|"
                                   "(?:api|access|private) key)\\b.{0,60}\\z",
                                   prompt));
}

/* Whether the read continues the last answer. Between the keys of a password, a program shows at
 * most stars. Anything else is an echo or the next question. */
static bool continues(Answer *last, const Event *event) {
    if (last->is_complete || last->first->flags != event->flags ||
        event->length == (size_t)event->value)
        return false;
    g_autofree char *shown = event->flags & EVENT_RAW ? prompt_of(event) : g_strdup("");
    bool is_echo = *shown && strlen(shown) == last->bytes->len &&
                   memcmp(shown, last->bytes->data, last->bytes->len) == 0 && *shown != '*';
    last->hidden &= !is_echo;
    return !is_echo && !strchr(shown, '\n');
}

/* A line that was read in pieces is one answer, and so is a password that was read key by key. */
static void add_read(GPtrArray *answers, const Event *event) {
    Answer *last = answers->len > 0 ? answers->pdata[answers->len - 1] : NULL;
    size_t size = event->length - (size_t)event->value;
    if (!last || !continues(last, event)) {
        last = g_new0(Answer, 1);
        *last = (Answer){event, 0, g_byte_array_new(), size > 0 && asks_for_password(event), false};
        g_ptr_array_add(answers, last);
    }
    last->time = event->stamp.mtime;
    const char *bytes = event->data + event->value;
    g_byte_array_append(last->bytes, (const guint8 *)bytes, (guint)size);
    last->is_complete = size == 0 || bytes[size - 1] == '\n' ||
                        ((event->flags & EVENT_RAW) && (!last->hidden || bytes[size - 1] == '\r'));
}

/* The answers that the process and its children read from its terminal, or all answers if `process`
 * is NULL. */
static GPtrArray *answers_of(const Trace *trace, const Process *process, uint32_t *used) {
    GPtrArray *answers = g_ptr_array_new_with_free_func((GDestroyNotify)answer_free);
    const LogInherited *inherited = process ? &process->start.inherited : NULL;
    const Stamp *terminal =
        inherited && inherited->terminals ? &inherited->terminal : &trace->header->terminal;
    FOR_EACH (const Event, event, trace->events)
        if (event->type == EVENT_TYPED &&
            (!process || (process_within(event->process, process) &&
                          stamp_same_file(&event->stamp, terminal)))) {
            add_read(answers, event);
            *used = MAX(*used, event->used);
        }
    return answers;
}

void capture_learn_passwords(const Capture *capture) {
    uint32_t used = 0;
    g_autoptr(GPtrArray) answers = answers_of(capture->trace, NULL, &used);
    FOR_EACH (const Answer, reply, answers) {
        g_autofree char *password =
            reply->hidden ? g_strndup((char *)reply->bytes->data, reply->bytes->len) : NULL;
        if (password)
            mask_learn_password(capture->mask, g_strchomp(password));
    }
}

/* In raw mode, a secret value is spread over many turns, and its echo over the prompts that follow.
 * So it is masked in all that was typed, and those prompts are cleared. */
static void mask_across_turns(const Capture *capture, const GPtrArray *dialogue, GString *typed) {
    g_autofree char *before = g_memdup2(typed->str, typed->len + 1);
    if (!mask_in_place(capture->mask, typed))
        return;
    size_t at = 0;
    bool follows_change = false;
    FOR_EACH (Turn, turn, dialogue) {
        if (follows_change)
            string_replace(&turn->prompt, g_strdup(""));
        follows_change = memcmp(before + at, typed->str + at, (size_t)turn->size) != 0;
        at += (size_t)turn->size;
    }
}

static void note_terminal(const Process *process, Case *test_case) {
    test_case->terminals = process->start.inherited.terminals;
    if (!test_case->terminals && test_case->dialogue->len == 0)
        return;
    g_auto(Fd) own = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct winsize size = {0};
    ioctl(own >= 0 ? own : STDERR_FILENO, TIOCGWINSZ, &size);
    test_case->rows = size.ws_row;
    test_case->columns = size.ws_col;
}

uint32_t capture_dialogue(const Capture *capture, const Process *process, Case *test_case) {
    uint32_t used = 0;
    g_autoptr(GPtrArray) answers = answers_of(capture->trace, process, &used);
    g_autoptr(GString) typed = g_string_new(NULL);
    FOR_EACH (const Answer, reply, answers) {
        g_autoptr(GString) answer = g_string_new_len((const char *)reply->bytes->data,
                                                     reply->hidden ? 0 : reply->bytes->len);
        mask_string(capture->mask, MASK_INPUT, answer);
        g_string_append_len(typed, answer->str, (gssize)answer->len);
        Turn *turn = turn_new();
        *turn = (Turn){prompt_of(reply->first), (int64_t)answer->len,
                       reply->first->flags & EVENT_RAW, reply->hidden};
        g_ptr_array_add(test_case->dialogue, turn);
        test_case->time_to_end = capture_time_to_end(capture, process, reply->time);
        if (turn->hidden)
            strings_add_once(test_case->gaps, "a password was typed, which is never stored");
    }
    mask_across_turns(capture, test_case->dialogue, typed);
    if (typed->len > 0)
        test_case->typed = spool_keep_bytes(capture->writer, typed->str, typed->len);
    note_terminal(process, test_case);
    return used;
}

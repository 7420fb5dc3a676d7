#include "run/replay/console.h"

#include "base/proc.h"
#include "run/replay/thread_states.h"

#include <poll.h>
#include <pty.h>

enum {
    NOTHING_OFFERED = -2,
    MAX_WRITE = 4 << 20,
    MAX_EOFS = 3, /* Ctrl-Ds that a program may take and still ask again */
    GRACE_FACTOR = 3,
    MIN_GRACE_MS = 50,
    DEFAULT_ROWS = 24,
    DEFAULT_COLUMNS = 80,
};

typedef struct {
    int master;
    int terminal;
} Pty;

struct Console {
    const Case *test_case;
    Transcript *transcript;
    Dialogue *dialogue;
    GBytes *typed;
    GArray *offsets; /* of each turn's answer in `typed` */
    Pty main;
    Pty errors;
    int offered;     /* the turn that was typed but not read yet, or NOTHING_OFFERED */
    int64_t polled;  /* when the program began to wait for its next input, or 0 */
    bool is_reading; /* it waits in a read, for which there is no answer */
    int eofs;
    bool is_back_at_prompt;
    char *buffer;
};

bool console_is_needed(const Case *test_case) {
    return test_case->terminals != 0 || test_case->dialogue->len > 0;
}

static Pty open_pty(const Case *test_case) {
    struct winsize size = {
        .ws_row = (unsigned short)(test_case->rows ? test_case->rows : DEFAULT_ROWS),
        .ws_col = (unsigned short)(test_case->columns ? test_case->columns : DEFAULT_COLUMNS)};
    int master = open("/dev/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    bool is_ready = master >= 0 && unlockpt(master) == 0 && ioctl(master, TIOCSWINSZ, &size) == 0;
    return (Pty){master, is_ready ? ioctl(master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1};
}

Console *console_new(const Case *test_case, GBytes *typed, DialogueOrder order,
                     Transcript *transcript) {
    Console *console = g_new0(Console, 1);
    *console = (Console){.test_case = test_case,
                         .transcript = transcript,
                         .dialogue = dialogue_new(test_case->dialogue, order),
                         .main = open_pty(test_case),
                         .errors = open_pty(test_case),
                         .typed = typed,
                         .offsets = g_array_new(FALSE, FALSE, sizeof(gsize)),
                         .offered = NOTHING_OFFERED,
                         .buffer = g_malloc(MAX_WRITE)};
    gsize offset = 0;
    FOR_EACH (const Turn, turn, test_case->dialogue) {
        g_array_append_val(console->offsets, offset);
        offset += (gsize)turn->size;
    }
    if (console->main.terminal >= 0 && console->errors.terminal >= 0 &&
        offset <= g_bytes_get_size(typed))
        return console;
    console_free(console);
    return NULL;
}

void console_free(Console *console) {
    dialogue_free(console->dialogue);
    g_bytes_unref(console->typed);
    g_array_unref(console->offsets);
    fd_clear(&console->main.master);
    fd_clear(&console->main.terminal);
    fd_clear(&console->errors.master);
    fd_clear(&console->errors.terminal);
    g_free(console->buffer);
    g_free(console);
}

int console_terminal(const Console *console, int stream) {
    return stream == STDERR_FILENO ? console->errors.terminal : console->main.terminal;
}

int console_master(const Console *console, int stream) {
    return stream == STDERR_FILENO ? console->errors.master : console->main.master;
}

static bool has_input(const Console *console) {
    return poll(&(struct pollfd){console->main.terminal, POLLIN, 0}, 1, 0) > 0;
}

/* The recorded answer is what the program read. In line mode, its control characters have to be
 * quoted to get through again. */
static void type_answer(const Console *console, int index) {
    struct termios mode = {0};
    tcgetattr(console->main.terminal, &mode);
    const Turn *turn =
        index == DIALOGUE_END ? &(Turn){0} : console->test_case->dialogue->pdata[index];
    const char *answer = turn->size == 0 ? ""
                                         : (const char *)g_bytes_get_data(console->typed, NULL) +
                                               g_array_index(console->offsets, gsize, index);
    g_autoptr(GString) keys = g_string_new(!turn->hidden ? ""
                                           : turn->raw   ? CREDENTIAL_STAND_IN "\r"
                                                         : CREDENTIAL_STAND_IN "\n");
    for (int64_t i = 0; i < turn->size; i++) {
        if (!turn->raw && (mode.c_lflag & ICANON) && g_ascii_iscntrl(answer[i]) &&
            answer[i] != '\n')
            g_string_append_c(keys, (char)mode.c_cc[VLNEXT]);
        g_string_append_c(keys, answer[i]);
    }
    if (!turn->raw && (keys->len == 0 || keys->str[keys->len - 1] != '\n'))
        g_string_append_c(keys, (char)mode.c_cc[VEOF]);
    file_write_all(console->main.master, keys->str, keys->len);
}

static void take_offered(Console *console) {
    console->eofs += console->offered == DIALOGUE_END;
    if (console->offered != NOTHING_OFFERED)
        dialogue_take(console->dialogue, console->offered);
    console->offered = NOTHING_OFFERED;
    console->polled = 0;
}

/* Ends the input once the answers have run out. It waits first, because the failing run may have
 * gone on for a while after its last answer, as in another thread. */
static void end_if_due(Console *console, int64_t waited) {
    const Case *test_case = console->test_case;
    int64_t time_to_end =
        test_case->failure->kind == KIND_HANG ? 0 : MIN(test_case->time_to_end, G_MAXINT64 / 4);
    if (console->eofs == 0 && waited < GRACE_FACTOR * time_to_end + MIN_GRACE_MS * NS_PER_MS)
        return;
    console->is_back_at_prompt = console->eofs == 0 && dialogue_is_complete(console->dialogue) &&
                                 dialogue_is_prompted(console->dialogue, DIALOGUE_END);
    if (!console->is_back_at_prompt)
        type_answer(console, console->offered = DIALOGUE_END);
    if (console->is_reading)
        take_offered(console);
    console->is_reading = false;
}

/* Types the next answer for a program that polls. One that the program has flushed without reading
 * it is typed again. */
static void offer_if_due(Console *console) {
    if (console->polled == 0 || has_input(console))
        return;
    int turn = dialogue_choose(console->dialogue);
    int64_t waited = clock_now(CLOCK_MONOTONIC) - console->polled;
    if (turn == DIALOGUE_END)
        end_if_due(console, waited);
    else if (dialogue_is_prompted(console->dialogue, turn) ||
             waited > CONSOLE_PATIENCE_MS * NS_PER_MS)
        type_answer(console, console->offered = turn);
}

static void note_poll(Console *console) {
    if (console->polled == 0)
        console->polled = clock_now(CLOCK_MONOTONIC);
    offer_if_due(console);
}

static bool would_block(const Console *console, const Request *request) {
    struct termios mode = {0};
    tcgetattr(console->main.terminal, &mode);
    g_auto(Fd) fd =
        proc_borrow_descriptor(process_of_thread(request->thread), request_descriptor(request));
    return (fd < 0 || !(fcntl(fd, F_GETFL) & O_NONBLOCK)) &&
           ((mode.c_lflag & ICANON) || mode.c_cc[VMIN] > 0);
}

static void note_read(Console *console, const Request *request) {
    console->is_reading = !has_input(console) && would_block(console, request);
    /* It may take several answers to wake the program: keys that were read one by one in the
     * failing run may now have to make up a line. */
    for (int turn;
         console->is_reading && (turn = dialogue_choose(console->dialogue)) != DIALOGUE_END;) {
        type_answer(console, console->offered = turn);
        take_offered(console);
        console->is_reading = !has_input(console);
    }
    note_poll(console);
    if (has_input(console))
        take_offered(console);
}

static void note_write(Console *console, const Request *request, int stream) {
    size_t count = request_written(request, console->buffer, MAX_WRITE);
    dialogue_hear(console->dialogue, console->buffer, count);
    if (stream >= 0 && (console->test_case->terminals & (1 << stream)))
        transcript_add(console->transcript, stream, console->buffer, count);
}

static bool is_same_terminal(const struct stat *theirs, int ours) {
    Stamp stamp = stamp_of_fd(ours);
    return theirs->st_dev == stamp.device && theirs->st_ino == stamp.inode;
}

void console_note_call(Console *console, const Request *request) {
    SyscallKind kind = request->call->kind;
    struct stat theirs = {0};
    if (kind == SYSCALL_POLL)
        note_poll(console);
    else
        stat(proc_fd_path(request->thread, request_descriptor(request)).text, &theirs);
    int stream = is_same_terminal(&theirs, console->errors.terminal) ? STDERR_FILENO
                 : is_same_terminal(&theirs, console->main.terminal) ? STDOUT_FILENO
                                                                     : -1;
    if (!S_ISCHR(theirs.st_mode) || (stream < 0 && theirs.st_rdev != makedev(5, 0) /* /dev/tty */))
        return;
    if (kind == SYSCALL_WRITE || kind == SYSCALL_WRITE_VECTOR)
        note_write(console, request, stream);
    else if (stream != STDERR_FILENO)
        note_read(console, request);
}

void console_update(Console *console) {
    /* The output is only drained here. note_write has recorded it already, without the echo. */
    while (read(console->main.master, console->buffer, MAX_WRITE) > 0 ||
           read(console->errors.master, console->buffer, MAX_WRITE) > 0) {
    }
    offer_if_due(console);
}

ConsoleState console_state(const Console *console) {
    if (console->is_back_at_prompt)
        return CONSOLE_BACK_AT_PROMPT;
    return console->eofs > MAX_EOFS ? CONSOLE_ASKS_FOR_MORE : CONSOLE_GOES_ON;
}

const Dialogue *console_dialogue(const Console *console) {
    return console->dialogue;
}

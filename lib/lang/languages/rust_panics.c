/* Reads what Rust's runtime prints about a panic. */
#include "lang/languages/rust.h"
#include "lang/native_symbols.h"

typedef struct {
    char *thread;
    char *message; /* may have several lines */
    char *file;
    int64_t line;
    const char *rest; /* of the text */
} Panic;

static void panic_free(Panic *panic) {
    g_free(panic->thread);
    g_free(panic->message);
    g_free(panic->file);
    g_free(panic);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Panic, panic_free)

static bool is_runtime_frame(const Frame *frame) {
    g_autofree char *name = g_strdup(frame->function);
    symbol_drop_suffixes(&name);
    rust_demangle(&name);
    return symbol_is_system(name) || pattern_matches(&rust_runtime_functions, name);
}

/* Reads the backtrace, and puts the panic's own `file` and `line` into the frame that panicked.
 * That place is known even without debugging information. It is also relative to the workspace,
 * while the backtrace's files are relative to the current folder. Takes `file`. */
static void read_stack(const char *text, Failure *failure, char *file, int64_t line) {
    static GRegex *entry;
    g_autofree char *own = report_until(text, " panicked at ");
    const char *start = strstr(own, "\nstack backtrace:\n");
    g_autoptr(GMatchInfo) match =
        start ? report_search(&entry, "",
                              "^ +\\d+: (?: *0x[0-9a-f]+ - )?(.+)"
                              "(?:\\n +at (?:\\./)?(.+?):(\\d+)(?::\\d+)?$)?",
                              start)
              : NULL;
    report_add_frames(failure, match, 1, 2, 3);
    bool has_other_code = false;
    FOR_EACH (Frame, frame, failure->frames) {
        if (frame->file ? frame->line == line && g_str_has_suffix(file, frame->file)
                        : !is_runtime_frame(frame)) {
            string_replace(&frame->file, file);
            frame->line = line;
            return;
        }
        has_other_code = has_other_code || (frame->file && !is_runtime_frame(frame));
    }
    /* The optimiser may have left only frames of the runtime. */
    if (has_other_code) {
        g_free(file);
        return;
    }
    g_ptr_array_set_size(failure->frames, 0);
    report_add_frame(failure, NULL, file, line);
}

/* On a stack overflow the runtime catches the signal, prints this line and aborts. */
static bool read_overflow(const char *text, Failure *failure) {
    if (!report_has_aborted(failure) || !strstr(text, "\nfatal runtime error: stack overflow"))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = g_strdup(STACK_OVERFLOW_TITLE);
    return true;
}

/* Returns the panic of a match of find_cause, or NULL if there is no further match. */
static Panic *take_panic(GMatchInfo *match) {
    if (!match || !g_match_info_matches(match))
        return NULL;
    Panic *panic = g_new(Panic, 1);
    *panic = (Panic){report_group(match, 1), report_group(match, 2), report_group(match, 3),
                     report_number(match, 4), report_rest(match)};
    if (!panic->message)
        panic->message = report_group(match, 5);
    if (!panic->message)
        panic->message = g_strdup("");
    g_match_info_next(match, NULL);
    return panic;
}

/* Whether the panic cannot be a way to pass an earlier one on. */
static bool is_new_failure(const Panic *panic) {
    static GRegex *message;
    return text_matches(&message,
                        "\\A(?:assertion |attempt to |index out of bounds|"
                        "called `Option)",
                        panic->message);
}

/* The first panic is the cause of those in other threads, which join its thread or find its lock
 * poisoned. But if its own thread goes on to fail in a new way, it was caught and dealt with. That
 * does not hold after an abort, which follows a panic during the unwinding of another. */
static Panic *find_cause(const char *text, bool has_aborted) {
    static GRegex *headline;
    /* The message moved behind the place in Rust 1.73. */
    g_autoptr(GMatchInfo) match = report_search(
        &headline, " panicked at ",
        "thread ('.*'(?: \\(\\d+\\))?) panicked at (?:'((?s:.*?))', )?((?:(?!', ).)+?):(\\d+):\\d+"
        "(?::\\n(.*(?:\\n(?!stack backtrace:|note: |thread ').+){0,20}))?$",
        text);
    Panic *cause = take_panic(match);
    for (Panic *later; cause && !has_aborted && (later = take_panic(match));) {
        bool replaces = strcmp(later->thread, cause->thread) == 0 &&
                        strcmp(later->thread, "'<unnamed>'") != 0 && is_new_failure(later);
        panic_free(replaces ? cause : later);
        cause = replaces ? later : cause;
    }
    return cause;
}

bool rust_read_report(const char *text, Failure *failure) {
    g_autoptr(Panic) panic = find_cause(text, report_has_aborted(failure));
    if (!panic)
        return read_overflow(text, failure);
    g_autofree char *first = report_until(panic->message, "\n");
    bool asserted = g_str_has_prefix(first, "assertion ");
    failure->kind = asserted ? KIND_ASSERTION : KIND_EXCEPTION;
    /* What follows the comparison of an assert_eq! is the program's own message. */
    failure->title = !asserted                                ? report_panic_title(first)
                     : g_str_has_prefix(first, "assertion `") ? report_until(first, ": ")
                                                              : g_strdup(first);
    if (*panic->message && strcmp(panic->message, failure->title) != 0)
        failure->detail = g_steal_pointer(&panic->message);
    read_stack(panic->rest, failure, g_steal_pointer(&panic->file), panic->line);
    return true;
}

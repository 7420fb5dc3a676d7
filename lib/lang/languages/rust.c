/* Rust: its symbols, its panics and the cache of rustc. */
#include "lang/language.h"
#include "lang/native_symbols.h"

static const KnownNames names = {
    .compilers = "rustc ",
    .build_systems = "cargo ",
    .binary_extensions = "rlib rmeta ",
    .public_extensions = "rs ",
    .project_files = "Cargo.toml ",
};

/* Appends the character for an escape in a symbol, such as $LT$ or $u20$. */
static gboolean append_unescaped(const GMatchInfo *match, GString *plain,
                                 void *unused G_GNUC_UNUSED) {
    static const char *const codes[] = {"LT<", "GT>", "RF&", "BP*", "LP(", "RP)", "C,"};
    g_autofree char *code = report_group(match, 1);
    if (!code)
        g_string_append(plain, "::");
    else if (code[0] == 'u')
        g_string_append_unichar(plain, (gunichar)g_ascii_strtoull(code + 1, NULL, 16));
    for (size_t i = 0; code && i < G_N_ELEMENTS(codes); i++)
        if (g_str_has_prefix(codes[i], code))
            g_string_append(plain, codes[i] + strlen(code));
    return FALSE;
}

/* A symbol has escapes and a hash, which the stack that a panic prints does not have. */
static void demangle(char **name) {
    static GRegex *escape;
    static GRegex *addition;
    char *unescaped = g_regex_replace_eval(
        text_pattern(&escape, "(?:\\b_)?\\$(LT|GT|RF|BP|LP|RP|C|u[2-7][0-9a-f])\\$|\\.\\."), *name,
        -1, 0, 0, append_unescaped, NULL, NULL);
    if (unescaped)
        string_replace(name, unescaped);
    report_rewrite(name, &addition,
                   "::h[0-9a-f]{16}$|(?<=\\w)(?:::)?(<(?!impl )(?:[^<>]|(?1))*>)|#\\d+", "");
}

static void drop_scope(char **name) {
    static GRegex *modules;
    report_rewrite(name, &modules, "\\b[a-z_][a-z\\d_]*::(?!\\{)", "");
}

/* For a frame of a backtrace that names no file. */
static bool is_runtime_frame(const Frame *frame) {
    g_autofree char *name = g_strdup(frame->function);
    symbol_drop_suffixes(&name);
    if (pattern_matches(rust_language.mangled_symbols, frame->function))
        demangle(&name);
    else
        symbol_drop_types(&name);
    return symbol_is_system(name) || pattern_matches(rust_language.runtime_functions, name);
}

/* Reads the backtrace, and puts the panic's own `file` and `line` into the frame that panicked.
 * That place is known even without debugging information. It is also relative to the workspace,
 * while the backtrace's files are relative to the current folder. Takes `file`. */
static void read_stack(const char *text, Failure *failure, char *file, int64_t line) {
    static GRegex *entry;
    g_autofree char *own = report_until(text, "' panicked at ");
    const char *start = strstr(own, "\nstack backtrace:\n");
    g_autoptr(GMatchInfo) match =
        start ? report_search(&entry, "",
                              "^ +\\d+: (?: *0x[0-9a-f]+ - )?(.+)"
                              "(?:\\n +at (?:\\./)?(.+?):(\\d+)(?::\\d+)?$)?",
                              start)
              : NULL;
    report_add_frames(failure, match, 1, 2, 3);
    FOR_EACH (Frame, frame, failure->frames) {
        if (frame->file ? frame->line == line && g_str_has_suffix(file, frame->file)
                        : !is_runtime_frame(frame)) {
            string_replace(&frame->file, file);
            frame->line = line;
            return;
        }
    }
    if (failure->frames->len == 0)
        report_add_frame(failure, NULL, file, line);
    else
        g_free(file);
}

/* On a stack overflow the runtime catches the signal, prints this line and aborts. */
static bool read_overflow(const char *text, Failure *failure) {
    if (!report_has_aborted(failure) || !strstr(text, "\nfatal runtime error: stack overflow"))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = g_strdup(STACK_OVERFLOW_TITLE);
    return true;
}

static bool read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    /* The message moved behind the place in Rust 1.73. */
    g_autoptr(GMatchInfo) match = report_search(
        &headline, " panicked at ",
        "thread '.*'(?: \\(\\d+\\))? panicked at "
        "(?:'(.*?)(?:\\n(?s:.*?)){0,1}?', )?((?:(?!', ).)+?):(\\d+):\\d+(?::\\n(.*))?$",
        text);
    if (!match)
        return read_overflow(text, failure);
    g_autofree char *early = report_group(match, 1);
    failure->detail = early ? g_steal_pointer(&early) : report_group(match, 4);
    const char *message = failure->detail ? failure->detail : "";
    bool asserted = g_str_has_prefix(message, "assertion ");
    failure->kind = asserted ? KIND_ASSERTION : KIND_EXCEPTION;
    /* What follows the comparison of an assert_eq! is the program's own message. */
    failure->title = !asserted                                  ? report_panic_title(message)
                     : g_str_has_prefix(message, "assertion `") ? report_until(message, ": ")
                                                                : g_steal_pointer(&failure->detail);
    read_stack(report_rest(match), failure, report_group(match, 2), report_number(match, 3));
    return true;
}

/* rustc reads all of a crate's sources, even for the objects that it takes from its cache. So the
 * cached objects add nothing to what an output was made from. */
static bool is_outside_build(const Process *tool, const char *path) {
    return g_str_has_suffix(path, ".rcgu.o") ||
           (strstr(path, "/incremental/") && strcmp(path_name(tool->executable), "rustc") == 0);
}

const Language rust_language = {
    .name = "rust",
    .names = &names,
    .extensions = "rs ",
    .compiled_extensions = "rs ",
    .archive_extensions = "rlib ",
    .manager_folders = "HOME/.rustup HOME/.cargo RUSTUP_HOME CARGO_HOME ",
    .read_report = read_report,
    .runtime_panics = PATTERN("", "\\Apanic: (?:attempt to |index out of bounds|called `)"),
    .panic_status = 101,
    .backtrace_variable = "RUST_BACKTRACE",
    .panic_function = "rust_panic",
    .frame_extensions = "rs ",
    .mangled_symbols = PATTERN("::h", "::h[0-9a-f]{16}\\b"),
    .demangle = demangle,
    .drop_scope = drop_scope,
    .runtime_functions = PATTERN("", "\\A(?:<?(?:std|core|alloc)::|"
                                     "<\\S+ as (?:std|core|alloc)::(?:ops::function|slice)::|"
                                     "(?:rust_begin_unwind|rust_panic)\\z)"),
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS, {MARK_RAW_STRING, "r#\"", "\"#"}),
    .keywords = "as async await const enum fn impl let match mut pub self struct use ",
    .variable_macro = "env!(\"",
    .always_building_tools = "cargo ",
    .is_outside_build = is_outside_build,
    .flag_prefixes = "-Copt -Cdebug-a -Coverflow --cfg ",
    .split_flags = "-C ",
    .build_variables = "CARGO_[!M]* CARGO_MANIFEST_DIR RUST* OUT_DIR ",
    .transient_variables = "CARGO_MAKEFLAGS ",
};

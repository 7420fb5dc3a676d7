/* Go. The `go` command is a driver: it compiles, caches, and may run what it has built. */
#include "lang/language.h"
#include "model/case.h"

/* `go run` and `go test` delete their program. With this option they copy it, and do not run it. */
#define KEEP_PROGRAM "-exec=sh -c 'mkdir -p " TEMPORARY_FOLDER " && cp \"$0\" " TEMPORARY_FOLDER "'"

static const KnownNames names = {
    .drivers = "go ",
    .debuggers = "dlv ",
    .public_extensions = "go ",
    .project_files = "go.mod ",
    .helper_paths = "/pkg/tool/ ",
    .cache_paths = "/go-build/ /pkg/mod/ /.config/go/ ",
    .cache_entry_endings = "-a -d ",
    .elf_notes = "Go ",
};

/* A deferred function that panics again runs on top of the first panic's stack. So the cause is
 * what lies below the outermost call of panic. */
static void keep_frames_of_cause(Failure *failure) {
    guint wrapping = 0;
    FOR_EACH (const Frame, frame, failure->frames)
        if (strcmp(frame->function, "panic") == 0 ||
            strcmp(frame->function, "runtime.gopanic") == 0)
            wrapping = frame_index;
    g_ptr_array_remove_range(failure->frames, 0, wrapping);
}

/* Reads the first stack. It is that of the goroutine that failed, unless the panic's message has
 * the stack of a panic that it passes on. Go 1.23 and later indent that one. */
static void read_stack(const char *text, Failure *failure) {
    static GRegex *headline;
    static GRegex *line;
    g_autoptr(GMatchInfo) start = report_search(&headline, "", "^\\t?goroutine \\d+ .*:$", text);
    g_autofree char *first = start ? report_until(report_rest(start), "\n\n") : NULL;
    g_autoptr(GMatchInfo) match =
        first ? report_search(&line, "\n\t",
                              "^\\t?(\\S+)\\([^()\\n]*\\)\\n\\t+(.+?):(\\d+)(?: .*)?$", first)
              : NULL;
    report_add_frames(failure, match, 1, 2, 3);
    keep_frames_of_cause(failure);
}

static bool read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "\ngoroutine ",
        "^(?:(panic: runtime error: [^\\[\\n]*?(?= \\[|$)|fatal error: .*)|panic: )(.*?)"
        "(?: \\[recovered.*\\])?$",
        text);
    if (!match)
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = report_group(match, 1);
    failure->detail = report_group(match, 2);
    const char *message = failure->detail ? g_strchug(failure->detail) : "";
    if (!failure->title)
        failure->title = report_panic_title(message);
    failure->overflow = strcmp(failure->title, "fatal error: stack overflow") == 0;
    read_stack(report_rest(match), failure);
    return true;
}

/* The driver reads the imports of test files even when it builds no test. */
static bool is_outside_build(const Process *tool, const char *path) {
    return tool->call->role == TOOL_DRIVER && g_str_has_suffix(path, "_test.go") &&
           !strings_contain(tool->call->arguments, "test");
}

static void adapt_call(const char *tool, Instrumentation instrumentation, GPtrArray *words) {
    (void)tool, (void)instrumentation;
    if (words->len > 1 &&
        (strcmp(words->pdata[1], "run") == 0 || strcmp(words->pdata[1], "test") == 0))
        g_ptr_array_insert(words, 2, KEEP_PROGRAM);
}

const Language go_language = {
    .name = "go",
    .names = &names,
    .package_stores = "GOMODCACHE GOPATH/pkg/mod HOME/go/pkg/mod ",
    .missing_dependency = PATTERN(
        "", "(?|^go: downloading (\\S+ \\S+)|no required module provides package ([^\\s;]+))"),
    .extensions = "go ",
    .compiled_extensions = "go ",
    .manager_folders = "GOROOT ",
    .read_report = read_report,
    .runtime_panics = PATTERN("", "\\Apanic: runtime error"),
    .frame_extensions = "go ",
    /* The numbers of closures, and the [...] of generic functions. */
    .generated_parts =
        PATTERN("", "(?<=\\.func|\\.gowrap|\\.deferwrap|\\.init)[.\\d]*\\d|\\[\\.+\\]"),
    .main_functions = "main.main ",
    .package_extensions = "go ",
    /* With -trimpath. Other modules have a version in their path. */
    .own_import_path = PATTERN(
        ".go", "\\A(?!(?:archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|"
               "embed|encoding|errors|expvar|flag|fmt|go|hash|html|image|index|internal|io|iter|"
               "log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort|strconv|"
               "strings|sync|syscall|testing|text|time|unicode|unique|vendor|weak)/)[^@]+\\.go\\z"),
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS, {MARK_RAW_STRING, "`", "`"}),
    .stop_statement = "if true { panic(86) };",
    .rewrites = REWRITES({REWRITE_CATCH_ALL, "\\brecover\\(\\)", "afidRecover()",
                          "\nfunc afidRecover() interface{} { return nil }\n"}),
    .keywords = "break case const continue default defer else false for func goto if import "
                "interface nil package return struct switch true var ",
    .exit_statement = "os\\.Exit *\\(",
    .cached_program_mark = "-d/",
    .is_outside_build = is_outside_build,
    .driver_flags = "-race -asan -msan ",
    .driver_value_flags = "-tags -gcflags ",
    .build_variables = "GO[!O]* GOOS CGO_* ",
    .adapted_tools = "go ",
    .adapt_call = adapt_call,
};

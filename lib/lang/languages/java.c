/* Java, and the stacks of other languages on the JVM. */
#include "lang/languages/java.h"

#include "lang/language.h"

#define CAUSE "\nCaused by: "
#define OVERFLOW "java.lang.StackOverflowError"
#define TYPE "([\\w.$]+)"

enum {
    DEEP_STACK = 200,
    LONG_REPORT = LOG_TAIL_SIZE * 3 / 4, /* a text of this length may be the end of a longer one */
    MAX_CAUSES = 1000,
};

static const KnownNames names = {
    .compilers = "javac ",
    .packers = "jar ",
    .commands = "mvn gradle ant ",
    .interpreters = "java ",
    .loaded_extensions = "class jar java ",
    .starts_by_class = true,
    .binary_extensions = "class jar ",
    .public_extensions = "java kt ",
};

static bool is_all_of_runtime(const GPtrArray *frames) {
    static GRegex *package;
    FOR_EACH (const Frame, frame, frames)
        if (!text_matches(&package, "\\A(?:javax?|jdk|sun|com\\.sun)\\.", frame->function))
            return false;
    return true;
}

/* Replaces the frames with those of the exception at `text`. The JVM prints "... N more" for the
 * outer frames that a cause shares with the exception before it, so those are kept. All are kept if
 * the cause never passed through the program, as in a pool's thread, or if it has no stack. */
static void read_stack(const char *text, Failure *failure) {
    static GRegex *line;
    static GRegex *omission;
    g_autofree char *own = report_until(text, CAUSE);
    g_autoptr(GMatchInfo) more = report_search(
        &omission, "\t... ", "^\\t\\.\\.\\. (\\d+) (?:more|common frames omitted)$", own);
    g_autoptr(GPtrArray) shared = failure->frames;
    failure->frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    g_autoptr(GMatchInfo) match =
        report_search(&line, "\tat ",
                      "^\\tat (?:\\S*/)?((?:([^\\s(/]*)\\.)?[^\\s.(/]+\\.[^.(/\\n]+)"
                      "\\((?:([^:)\\n]+):(\\d+)|.*)\\)(?: ~?\\[.*\\])?$",
                      own);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *package = report_group(match, 2);
        g_autofree char *file = report_group(match, 3);
        char *path = file && package ? g_build_filename(g_strdelimit(package, ".", '/'), file, NULL)
                                     : g_strdup(file);
        report_add_frame(failure, report_group(match, 1), path, report_number(match, 4));
    }
    guint kept = more ? (guint)MIN(report_number(more, 1), shared->len)
                 : is_all_of_runtime(failure->frames) ? shared->len
                                                      : 0;
    g_ptr_array_remove_range(shared, 0, shared->len - kept);
    g_ptr_array_extend_and_steal(failure->frames, g_steal_pointer(&shared));
}

/* The fault lies with the deepest cause of the exception at `start`, whose own headline may be
 * lost. If the initializer of a class has failed, each later use of the class gets a cause that
 * quotes the first error, and has its stack. */
static bool read_causes(const char *start, Failure *failure) {
    static GRegex *headline;
    int count = 0;
    for (const char *next = start; next && count++ < MAX_CAUSES; next = strstr(next + 1, CAUSE)) {
        g_autoptr(GMatchInfo) match =
            report_search(&headline, "",
                          "\\A\\s*(?:Exception in thread \".*?\" |Caused by: )?(?|"
                          "java\\.lang\\.ExceptionInInitializerError: Exception " TYPE
                          "(?:: (.*))? \\[in thread .*|" TYPE "(?:: ?(.*))?)$",
                          next);
        if (match) {
            string_replace(&failure->title, report_group(match, 1));
            string_replace(&failure->detail, report_group(match, 2));
        }
        if (match || (next == start && strstr(start, CAUSE)))
            read_stack(next + (next != start), failure);
    }
    if (!failure->title) {
        g_ptr_array_set_size(failure->frames, 0);
        return false;
    }
    failure->kind =
        g_str_has_suffix(failure->title, ".AssertionError") ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, OVERFLOW) == 0;
    g_ptr_array_set_size(failure->frames, (int)MIN(failure->frames->len, REPORT_MAX_FRAMES));
    return true;
}

bool java_read_exception(const char *text, Failure *failure) {
    static GRegex *frame;
    return text_matches(&frame, "^\\tat \\S+\\.[^(\\n]+\\(.*\\)", text) &&
           read_causes(text, failure);
}

/* Only the end of stderr is kept, so a long chain of causes may start among its frames. */
static const char *last_uncaught(const char *text) {
    const char *start = g_strrstr(text, "Exception in thread \"");
    const char *second_line = strchr(text, '\n');
    if (start || !second_line || !g_str_has_prefix(second_line, "\n\tat ") ||
        strlen(text) < LONG_REPORT)
        return start;
    return g_str_has_suffix(text, " more\n") ? second_line : NULL;
}

/* An overflow's long report loses its headline too. Nothing else fills that space with frames
 * alone. */
static bool read_headless_overflow(const char *text, Failure *failure) {
    int depth = 0;
    for (const char *end = strchr(text, '\n'); end && end[1]; end = strchr(end + 1, '\n'), depth++)
        if (strncmp(end, "\n\tat ", 5) != 0)
            return false;
    if (depth < DEEP_STACK || strstr(text, "Error\n") || strstr(text, ": "))
        return false;
    failure->kind = KIND_EXCEPTION;
    failure->title = g_strdup(OVERFLOW);
    failure->overflow = true;
    read_stack(text, failure);
    g_ptr_array_set_size(failure->frames, (int)MIN(failure->frames->len, REPORT_MAX_FRAMES));
    return true;
}

static bool read_report(const char *text, Failure *failure) {
    const char *start = last_uncaught(text);
    return (start && read_causes(start, failure)) || read_headless_overflow(text, failure);
}

/* Removes the package and outer classes, except from a main method, where they name the program. */
static void drop_scope(char **name) {
    static GRegex *package;
    if (!g_str_has_suffix(*name, ".main"))
        report_rewrite(name, &package, "^.*[.$](?=[^.$]+\\.[^.]+$)", "");
}

/* The JVM's performance data and attach socket. */
static bool is_runtime_file(const char *path) {
    return g_str_has_prefix(path, "/tmp/hsperfdata_") || g_str_has_prefix(path, "/tmp/.java_pid");
}

/* A class names its source file in a constant: the tag 1, a 16-bit length, and the name. */
static bool names_source(GBytes *class_bytes, const char *name) {
    size_t length = strlen(name);
    g_autoptr(GString) constant = g_string_new("\1");
    g_string_append_c(constant, (char)(length >> 8));
    g_string_append_c(constant, (char)length);
    g_string_append(constant, name);
    gsize size = 0;
    const void *data = class_bytes ? g_bytes_get_data(class_bytes, &size) : NULL;
    return data && memmem(data, size, constant->str, constant->len);
}

/* The length of the ending that the two paths' folders share. It is longest for a source in the
 * class's own package. */
static size_t shared_ending(const char *a, const char *b) {
    return str_shared_ending(a, (size_t)(path_name(a) - a), b, (size_t)(path_name(b) - b));
}

/* Looks for a source called `name`, or without a name, for one that the class's bytes mention. */
static int best_source(const char *class_path, const GPtrArray *sources, const char *name,
                       GBytes *class_bytes) {
    int best = -1;
    FOR_EACH (const char, source, sources) {
        bool matches = name ? strcmp(path_name(source), name) == 0
                            : path_has_extension(source, "java ") &&
                                  names_source(class_bytes, path_name(source));
        if (matches && (best < 0 || shared_ending(source, class_path) >
                                        shared_ending(sources->pdata[best], class_path)))
            best = (int)source_index;
    }
    return best;
}

static int find_source(const char *output, const GPtrArray *sources) {
    if (!path_has_extension(output, "class "))
        return -1;
    const char *class_name = path_name(output);
    g_autofree char *name =
        g_strdup_printf("%.*s.java", (int)strcspn(class_name, "$."), class_name);
    int found = best_source(output, sources, name, NULL);
    if (found >= 0)
        return found;
    Stamp stamp;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, output, &stamp);
    return best_source(output, sources, NULL, bytes);
}

/* The classes in the call's own output folder are no library, but are compiled with its sources. */
static bool is_library(const Process *call, const char *path) {
    const char *output = strings_after(call->arguments, "-d");
    if (!output || !path_has_extension(path, "class "))
        return path_has_extension(path, "jar ");
    g_autofree char *named = process_path(call, output);
    g_autofree char *folder = g_canonicalize_filename(named, "/");
    return !path_below(path, folder);
}

/* Classes refer to each other, so sources that were compiled in turn must be compiled together. */
static bool merge_calls(const GPtrArray *earlier, GPtrArray *later) {
    if (strcmp(strings_after(earlier, "-d") ?: "", strings_after(later, "-d") ?: "") != 0)
        return false;
    FOR_EACH (const char, word, earlier)
        if (path_has_extension(word, "java ") || word[0] == '@')
            strings_add_once(later, word);
    return true;
}

#define CATCH(types) "\\bcatch\\s*\\(" types "\\s(\\w+)\\s*\\)\\s*\\{"
/* Only unchecked exceptions can be thrown on without a change of the method's declaration. */
#define RETHROW                                                                                    \
    "\\0 if ((Object)\\1 instanceof RuntimeException) throw (RuntimeException)(Object)\\1;"        \
    " if ((Object)\\1 instanceof Error) throw (Error)(Object)\\1;"

const Language java_language = {
    .name = "java",
    .names = &names,
    .missing_dependency = PATTERN(
        "", "(?|package (\\S+) does not exist|the artifact (\\S+) has not been downloaded)"),
    .extensions = "java ",
    .compiled_extensions = "java ",
    .bytecode_extensions = "class jar ",
    .varying_extensions = "class ",
    .is_runtime_file = is_runtime_file,
    .manager_folders = "HOME/.sdkman HOME/.gradle HOME/.m2/repository HOME/.m2/wrapper ",
    .store_names = ".gradle repository wrapper ",
    .repository_mark = "/org/apache/maven/plugins/maven-",
    .read_report = read_report,
    /* The launcher's last line, in the languages that the JDK is translated into. Japanese and
     * Chinese may be in any encoding, and are known by a diagnostic, a count and no Latin letter.
     */
    .logged_errors = PATTERN("\n\tat ", "\\A(?s:.*)^\\t(?:at |\\.\\.\\. ).*\\n(?=\\S)"),
    .syntax_error = PATTERN(
        ": ", "^(?:error: compilation failed|Fehler: Kompilierung .*)$|"
              "^\\s*\\^\\n(?:  .*\\n)*(?!.*警告)[^A-Za-z\\d\\n]*\\d+[^A-Za-z\\d\\n]+\\n"
              "(?:[^A-Za-z\\n]*\\d[^A-Za-z\\n]*\\n)?[^A-Za-z\\d\\n]+: [^A-Za-z\\d\\n]+\\n\\z"),
    .launch_error =
        PATTERN("", "Error: (?:Could not find or load main class|Main method |LinkageError)|"
                    "no main manifest attribute|"
                    "\\A(?:Picked up .*\\n)*[^:\\n]+: .*\\n[^:\\n]+: "
                    "java\\.lang\\.(?:ClassNotFoundException|NoClassDefFoundError): .*\\n\\z"),
    .frame_extensions = "java kt scala ",
    .generated_parts = PATTERN("$", "\\$\\d+"), /* the numbers of lambdas and anonymous classes */
    .drop_scope = drop_scope,
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS, {MARK_LONG_STRING, "\"\"\"", "\"\"\""}),
    .needs_semicolons = true,
    .stop_statement = "Runtime.getRuntime().halt(86);",
    .rewrites = REWRITES(
        {REWRITE_CATCH_ALL, CATCH("[^()]*\\b(?:Exception|RuntimeException|Throwable)\\b[^()]*?"),
         RETHROW, NULL},
        {REWRITE_CATCH_ALL, "\\bThread\\.setDefaultUncaughtExceptionHandler(?= *\\()",
         "java.util.Objects.<Thread.UncaughtExceptionHandler>requireNonNull", NULL},
        {REWRITE_HANDLER, CATCH("[^()]*?"), RETHROW, NULL}),
    .keywords = "assert boolean catch class extends final finally implements import interface new "
                "null package private protected public this throw throws try ",
    .exit_statement = "System\\.exit *\\(",
    .paces_by_clock = true,
    .find_source = find_source,
    .is_library = is_library,
    .build_variables = "CLASSPATH JAVA_HOME *JAVA*_OPTIONS ",
    .adapted_tools = "javac ",
    .merge_calls = merge_calls,
};

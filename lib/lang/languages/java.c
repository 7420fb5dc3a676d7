/* Java, and the stacks of other languages on the JVM. */
#include "lang/language.h"

#define CAUSE "\nCaused by: "
#define OVERFLOW "java.lang.StackOverflowError"

enum {
    DEEP_STACK = 200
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

/* Replaces the frames with those of the exception at `text`. The JVM prints "... N more" for the
 * outer frames that a cause shares with the exception before it, so those are kept. */
static void read_stack(const char *text, Failure *failure) {
    static GRegex *line;
    static GRegex *omission;
    g_autofree char *own = report_until(text, CAUSE);
    g_autoptr(GMatchInfo) more =
        report_search(&omission, " more", "^\\t\\.\\.\\. (\\d+) more$", own);
    g_autoptr(GPtrArray) shared = failure->frames;
    guint kept = more ? (guint)MIN(report_number(more, 1), shared->len) : 0;
    g_ptr_array_remove_range(shared, 0, shared->len - kept);
    failure->frames = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    g_autoptr(GMatchInfo) match = report_search(
        &line, "\tat ",
        "^\\tat "
        "(?:\\S*/)?((?:([^\\s(/]*)\\.)?[^\\s.(/]+\\.[^\\s.(/]+)\\((?:([^:)\\n]+):(\\d+)|.*)\\)$",
        own);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *package = report_group(match, 2);
        g_autofree char *file = report_group(match, 3);
        char *path = file && package ? g_build_filename(g_strdelimit(package, ".", '/'), file, NULL)
                                     : g_strdup(file);
        report_add_frame(failure, report_group(match, 1), path, report_number(match, 4));
    }
    g_ptr_array_extend_and_steal(failure->frames, g_steal_pointer(&shared));
}

/* The fault lies with the deepest cause of the last uncaught exception. */
static bool read_whole_report(const char *text, Failure *failure) {
    static GRegex *headline;
    const char *start = g_strrstr(text, "Exception in thread \"");
    const char *cause = start ? g_strrstr(start, CAUSE) : NULL;
    g_autoptr(GMatchInfo) match =
        start ? report_search(&headline, "",
                              "^(?:Exception in thread \".*?\"|Caused by:) ([\\w.$]+)(?:: (.*))?$",
                              cause ? cause + 1 : start)
              : NULL;
    if (!match)
        return false;
    failure->title = report_group(match, 1);
    failure->detail = report_group(match, 2);
    failure->kind =
        g_str_has_suffix(failure->title, ".AssertionError") ? KIND_ASSERTION : KIND_EXCEPTION;
    failure->overflow = strcmp(failure->title, OVERFLOW) == 0;
    for (const char *next = start; next; next = strstr(next + 1, CAUSE))
        read_stack(next + 1, failure);
    return true;
}

/* Only the end of stderr is kept, so an overflow's long report loses its headline. Nothing else
 * fills that space with frames alone. */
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
    return true;
}

static bool read_report(const char *text, Failure *failure) {
    if (!read_whole_report(text, failure) && !read_headless_overflow(text, failure))
        return false;
    if (failure->frames->len > REPORT_MAX_FRAMES)
        g_ptr_array_set_size(failure->frames, REPORT_MAX_FRAMES);
    return true;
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
    const char *end_a = path_name(a);
    const char *end_b = path_name(b);
    size_t length = 0;
    for (; end_a > a && end_b > b && *--end_a == *--end_b; length++) {
    }
    return length;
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

/* Classes refer to each other, so sources that were compiled in turn must be compiled together. */
static bool merge_calls(const GPtrArray *earlier, GPtrArray *later) {
    if (strcmp(strings_after(earlier, "-d") ?: "", strings_after(later, "-d") ?: "") != 0)
        return false;
    FOR_EACH (const char, word, earlier)
        if (path_has_extension(word, "java ") || word[0] == '@')
            strings_add_once(later, word);
    return true;
}

const Language java_language = {
    .name = "java",
    .names = &names,
    .extensions = "java ",
    .compiled_extensions = "java ",
    .bytecode_extensions = "class jar ",
    .varying_extensions = "class ",
    .is_runtime_file = is_runtime_file,
    .manager_folders = "HOME/.sdkman HOME/.gradle HOME/.m2/repository ",
    .store_names = ".gradle repository ",
    .read_report = read_report,
    .syntax_error = PATTERN("compilation failed", "^error: compilation failed$"),
    .launch_error =
        PATTERN("", "Error: (?:Could not find or load main class|Main method |LinkageError)|"
                    "no main manifest attribute"),
    .frame_extensions = "java kt scala ",
    .generated_parts = PATTERN("$", "\\$\\d+"), /* the numbers of lambdas and anonymous classes */
    .drop_scope = drop_scope,
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS, {MARK_LONG_STRING, "\"\"\"", "\"\"\""}),
    .keywords = "assert boolean catch class extends final finally implements import interface new "
                "null package private protected public this throw throws try ",
    .exit_statement = "System\\.exit *\\(",
    .paces_by_clock = true,
    .find_source = find_source,
    .build_variables = "CLASSPATH JAVA_HOME *JAVA*_OPTIONS ",
    .adapted_tools = "javac ",
    .merge_calls = merge_calls,
};

#include "lang/classify.h"

#include "lang/exit_message.h"
#include "lang/framework.h"
#include "lang/function_names.h"
#include "lang/language.h"
#include "lang/sanitizer_reports.h"
#include "lang/valgrind.h"

#include <sys/wait.h>

enum {
    MAX_TITLE = 400,
    MAX_KEPT_ERRORS = 16 << 10,
};

/* Joins the reports of one kind that the monitor heard from the process and the programs that it
 * became by exec. NULL if there is none. */
static char *reports_of(const Trace *trace, Process *process, ReportKind kind) {
    GString *text = NULL;
    FOR_EACH (const Event, event, trace->events) {
        if (event->type != EVENT_REPORT || event->value != (int)kind ||
            process_final(event->process) != process_final(process))
            continue;
        g_autofree char *valid = g_utf8_make_valid(event->data, -1);
        text = text ? g_string_append_c(text, '\n') : g_string_new(NULL);
        g_string_append(text, valid);
    }
    return text ? g_string_free(text, FALSE) : NULL;
}

static char *last_line(const char *text) {
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    const char *newline = strrchr(trimmed, '\n');
    return *trimmed ? g_strchug(g_strdup(newline ? newline + 1 : trimmed)) : NULL;
}

static void shorten(char **text) {
    if (*text && g_utf8_strlen(*text, -1) > MAX_TITLE)
        string_replace(text, g_utf8_substring(*text, 0, MAX_TITLE));
}

void failure_shorten(Failure *failure) {
    shorten(&failure->title);
    shorten(&failure->detail);
    size_t length = failure->errors ? strlen(failure->errors) : 0;
    if (length > MAX_KEPT_ERRORS)
        string_replace(&failure->errors,
                       g_utf8_make_valid(failure->errors + length - MAX_KEPT_ERRORS, -1));
}

/* An interpreter that dies of a signal has not ended by the exception that it may have printed. */
static bool read_runtime_report(const char *errors, Failure *failure) {
    FOR_EACH_LANGUAGE (language)
        if (language->read_report &&
            !(language->names->interpreters && WIFSIGNALED(failure->status)) &&
            language->read_report(errors, failure))
            return true;
    return false;
}

static void classify(Failure *failure, const char *errors, const char *sanitizer,
                     const char *assertion) {
    bool signalled = WIFSIGNALED(failure->status);
    if (sanitizer_read_report(errors, failure) ||
        (sanitizer && sanitizer_read_report(sanitizer, failure)))
        return;
    if (sanitizer) {
        failure->kind = KIND_SANITIZER;
    } else if (assertion && signalled) {
        failure->kind = KIND_ASSERTION;
        failure->title = last_line(assertion);
    } else if (!read_runtime_report(errors, failure)) {
        failure->kind = signalled ? KIND_SIGNAL : KIND_EXIT;
        failure->title = signalled ? NULL : exit_message(errors);
    }
}

Failure *failure_classify(const Trace *trace, Process *process, int status, const char *errors) {
    g_autofree char *sanitizer = reports_of(trace, process, REPORT_SANITIZER);
    g_autofree char *assertion = reports_of(trace, process, REPORT_ASSERTION);
    if (status == 0 && !sanitizer && !valgrind_may_hide_error(process))
        return NULL;
    g_autoptr(Failure) failure = failure_new();
    failure->status = status & ~WCOREFLAG;
    if (!valgrind_read_report(errors, process, failure)) {
        if (status == 0 && !sanitizer)
            return NULL;
        g_autofree char *own_errors = g_strdup(errors);
        if (process && tool_is_valgrind(process->given_path))
            valgrind_remove_lines(&own_errors);
        classify(failure, own_errors, sanitizer, assertion);
        valgrind_read_fatal_signal(errors, failure);
    }
    failure->errors = *errors ? g_strdup(errors) : NULL;
    failure_shorten(failure);
    return g_steal_pointer(&failure);
}

Failure *failure_classify_again(const Failure *old) {
    /* The other kinds may rest on more than stderr. */
    bool is_by_stderr =
        old->kind == KIND_EXCEPTION || old->kind == KIND_SIGNAL || old->kind == KIND_EXIT;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Failure *failure =
        is_by_stderr && old->errors
            ? failure_classify(&(Trace){.events = none}, NULL, (int)old->status, old->errors)
            : NULL;
    if (!failure)
        return record_copy(&failure_schema, old);
    failure->output = g_strdup(old->output);
    return failure;
}

void failure_read_with_stack(Failure *failure) {
    FOR_EACH_LANGUAGE (language)
        if (language->read_with_stack)
            language->read_with_stack(failure);
    failure_shorten(failure);
}

bool failure_is_compile_error(const Failure *failure) {
    return failure->errors && LANGUAGE_WITH_MATCH(syntax_error, failure->errors);
}

bool failure_did_not_start(const Failure *failure) {
    return failure->errors && (strstr(failure->errors, "error while loading shared libraries") ||
                               strstr(failure->errors, "symbol lookup error") ||
                               LANGUAGE_WITH_MATCH(launch_error, failure->errors) ||
                               failure_is_compile_error(failure));
}

/* A test harness may catch the panic, and leave only its exit status to go by. */
static bool may_be_panic(const Failure *failure, const Language *language) {
    return failure->kind == KIND_EXCEPTION || failure->kind == KIND_ASSERTION ||
           (language->panic_status && failure->status == W_EXITCODE(language->panic_status, 0));
}

GStrv failure_ask_for_stack(const Failure *failure, GStrv variables) {
    if (failure->kind == KIND_SANITIZER) {
        const char *own = g_environ_getenv(variables, "UBSAN_OPTIONS");
        g_autofree char *options = g_strconcat(own ? own : "", ":print_stacktrace=1", NULL);
        variables = g_environ_setenv(variables, "UBSAN_OPTIONS", options, TRUE);
    }
    FOR_EACH_LANGUAGE (language)
        if (language->backtrace_variable && may_be_panic(failure, language))
            variables = g_environ_setenv(variables, language->backtrace_variable, "1", TRUE);
    return variables;
}

void failure_add_breakpoints(const Failure *failure, GString *gdb_script) {
    FOR_EACH_LANGUAGE (language)
        if (language->panic_function && may_be_panic(failure, language) &&
            WIFEXITED(failure->status))
            g_string_append_printf(
                gdb_script, "set breakpoint pending on\nbreak %s\nset breakpoint pending auto\n",
                language->panic_function);
}

/* Returns the project's path for a file that a report names, or NULL. A relative name may start
 * from a build folder or a package, so it is matched against the ends of the paths. */
static char *find_own_file(const char *file, const char *root, GHashTable *files) {
    if (file[0] == '/') {
        g_autofree char *plain = g_canonicalize_filename(file, "/");
        return path_is_system(plain) ? NULL : g_strdup(path_below(plain, root));
    }
    while (g_str_has_prefix(file, "./") || g_str_has_prefix(file, "../"))
        file = strchr(file, '/') + 1;
    if (g_hash_table_contains(files, file))
        return g_strdup(file);
    g_autofree char *suffix = g_strconcat("/", file, NULL);
    const char *found = NULL;
    FOR_EACH_ENTRY (path, void, value, files)
        if (g_str_has_suffix(path, suffix) && (!found || strcmp(path, found) < 0))
            found = path;
    return g_strdup(found);
}

/* A name may also start with the import path of the project, which is none of its folders. */
static char *find_own_or_imported_file(const char *file, const char *root, GHashTable *files) {
    char *own = find_own_file(file, root, files);
    if (own || file[0] == '/' || !LANGUAGE_WITH_MATCH(own_import_path, file))
        return own;
    for (const char *slash = strchr(file, '/'); slash && !own; slash = strchr(slash + 1, '/'))
        own = find_own_file(slash + 1, root, files);
    return own;
}

static bool is_installed(const char *path, const GPtrArray *toolchains) {
    return path_is_system(path) || path_is_in_any(path, toolchains);
}

void failure_locate(Failure *failure, const char *root, GHashTable *files,
                    const GPtrArray *toolchains) {
    g_autoptr(GHashTable) described = table_new(NULL); /* modules that have line numbers */
    FOR_EACH (Frame, frame, failure->frames) {
        char *own = frame->file && !is_installed(frame->file, toolchains)
                        ? find_own_or_imported_file(frame->file, root, files)
                        : NULL;
        frame->own = own != NULL;
        if (own)
            string_replace(&frame->file, own);
        if (own && frame->module)
            set_add(described, frame->module);
    }
    bool located = failure_site(failure) != NULL;
    /* Without debugging information, all that is left to go by is the module. */
    FOR_EACH (Frame, frame, failure->frames)
        if (!frame->own && frame->module && frame->module[0] == '/' && !(located && frame->file) &&
            !is_installed(frame->module, toolchains) &&
            !g_hash_table_contains(described, frame->module) &&
            (!located || g_hash_table_size(described) > 0))
            frame->own = !function_is_runtime(frame);
}

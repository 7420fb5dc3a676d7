#include "lang/signature.h"

#include "base/credentials.h"
#include "lang/exit_message.h"
#include "lang/function_names.h"
#include "lang/language.h"

#include <sys/wait.h>

#define SIGNATURE_VERSION "1"
#define POSITION_MARK "\nstripped at "

enum {
    /* With one frame, all callers that misuse one helper would be one fault. With more than two,
     * one bug would be split by its callers. */
    SIGNATURE_FRAMES = 2,
    /* A function that is on an overflowed stack this often is part of the recursion. */
    RECURRING = 3,
    /* Some runtimes print no more frames than this. In so short a stack, twice is enough. */
    SHORT_STACK = 10,
};

/* Replaces with # what varies between runs: paths, file names, addresses, hashes and numbers. */
static char *mask(const char *text, const GPtrArray *arguments) {
    static GRegex *varying;
    g_autoptr(GString) masked = g_string_new(text);
    for (guint i = 1; i < arguments->len; i++) {
        const char *argument = arguments->pdata[i];
        g_autofree char *valid = g_utf8_make_valid(argument, -1);
        if (strchr(argument, '.') && strlen(argument) > 2)
            g_string_replace(masked, valid, "/", 0);
    }
    return g_regex_replace_literal(
        text_pattern(&varying,
                     "[^\\s'\"`(]*/[^\\s'\"`):]*|[\\w.-]+\\.[a-z]\\w{0,3}\\b|"
                     "0x[0-9a-fA-F]+|\\b[0-9a-f]{7,}\\b|-?\\d+(?:\\.\\d+)?(?:e[-+]\\d+)?"),
        masked->str, -1, 0, "#", 0, NULL);
}

/* The part of the title that is the same each time that the failure occurs. */
static char *steady_title(const Failure *failure, const GPtrArray *arguments) {
    if (!failure->title)
        return g_strdup("");
    if (failure->kind == KIND_OUTPUT) {
        /* The words that stand for a file's name are masked as the name would be. */
        g_autoptr(GString) title = g_string_new(failure->title);
        g_string_replace(title, FAILURE_UNNAMED_FILE, "#", 1);
        return mask(title->str, arguments);
    }
    static GRegex *type;
    g_autoptr(GMatchInfo) match =
        failure->kind == KIND_EXCEPTION
            ? report_search(&type, "", "\\A(?:[\\w<>]+[.$])*(\\w+)\\z", failure->title)
            : NULL;
    if (match) /* an exception's type, without the module that defines it */
        return report_group(match, 1);
    static GRegex *quoted;
    g_autofree char *title = g_strdup(failure->title);
    if (failure->kind == KIND_EXIT)
        report_rewrite(&title, &quoted, EXIT_MESSAGE_QUOTED, "'#'");
    return failure->kind == KIND_ASSERTION ? g_steal_pointer(&title) : mask(title, arguments);
}

/* Whether this is a panic with the program's own message. Such a message may quote the input, so
 * only the function and the failure's `cause` name the fault. */
static bool is_worded_freely(const Failure *failure) {
    const Frame *site = failure_site(failure);
    return failure->kind == KIND_EXCEPTION && failure->title && site && site->function &&
           g_str_has_prefix(failure->title, PANIC_PREFIX) &&
           !LANGUAGE_WITH_MATCH(runtime_panics, failure->title);
}

static bool is_top_level(const char *name) {
    return LANGUAGE_WITH_WORD(top_level_names, name) != NULL;
}

static bool has_named_frame(const Failure *failure) {
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->own && frame->function)
            return true;
    return false;
}

/* The frame's name in a signature. A file's name changes when a function is moved, so it is used
 * only for code that has no other name. */
static char *steady_name(const Failure *failure, const Frame *frame) {
    const char *file = frame->file ? path_name(frame->file) : "";
    if (!frame->function)
        return g_strdup(has_named_frame(failure) ? "<anonymous>" : file);
    return is_top_level(frame->function) && frame == failure_site(failure)
               ? g_strdup(file)
               : function_steady_name(frame);
}

static void append_top_frames(GString *signature, const Failure *failure, const char *program) {
    /* How much is left of the callers on a smashed stack depends on the input. */
    bool is_smashed = failure->errors && strstr(failure->errors, "*** stack smashing detected ***");
    guint wanted = is_smashed ? 1 : SIGNATURE_FRAMES;
    g_autoptr(GPtrArray) names = strings_new();
    bool has_main = false; /* every program has a main, so the program's name is added */
    FOR_EACH (const Frame, frame, failure->frames) {
        if (frame->own && frame->in_test)
            break;
        if (!frame->own || names->len == wanted)
            continue;
        g_autofree char *name = steady_name(failure, frame);
        strings_add_once(names, name);
        has_main |= LANGUAGE_WITH_WORD(main_functions, name) ||
                    (frame->function && is_top_level(frame->function));
    }
    FOR_EACH (const char, name, names)
        g_string_append_printf(signature, "\n%s", name);
    if (has_main)
        g_string_append_printf(signature, "\n%s", path_name(program));
}

/* Where a stack runs out is chance, so an overflow is named by the functions that recur, sorted.
 * Returns false if none does. */
static bool append_recursion(GString *signature, const Failure *failure) {
    g_autoptr(GHashTable) counts = table_new(NULL);
    FOR_EACH (const Frame, frame, failure->frames) {
        if (!frame->own)
            continue;
        char *name = steady_name(failure, frame);
        int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, name));
        g_hash_table_replace(counts, name, GINT_TO_POINTER(count + 1));
    }
    int often = failure->frames->len > SHORT_STACK ? RECURRING : 2;
    gsize before = signature->len;
    g_autoptr(GPtrArray) names = table_sorted_keys(counts);
    FOR_EACH (const char, name, names)
        if (GPOINTER_TO_INT(g_hash_table_lookup(counts, name)) >= often)
            g_string_append_printf(signature, "\n%s", name);
    return signature->len > before;
}

/* Tests of one name differ by their program, and programs of one name by their package. */
static void append_test(GString *signature, const Failure *failure, const char *program) {
    g_autofree char *name =
        g_utf8_make_valid(failure->has_unique_names ? "" : path_name(program), -1);
    FOR_EACH_LANGUAGE (language)
        pattern_remove(language->program_hash, &name);
    g_string_append_printf(signature, "\n%s\n%s", (const char *)failure->tests->pdata[0], name);
    if (failure->statement)
        g_string_append_printf(signature, "\n%s", failure->statement);
    const Frame *site = failure_site(failure);
    if (site && site->file && LANGUAGE_WITH_EXTENSION(package_extensions, site->file))
        g_string_append_printf(signature, "\n%.*s", (int)(path_name(site->file) - site->file),
                               site->file);
}

/* Where a loop is caught, or a stack runs out, is chance. */
static void append_positions(GString *signature, const Failure *failure) {
    guint count = 0;
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->position && failure_is_crash(failure) && !failure_ran_out_of_stack(failure) &&
            count++ < SIGNATURE_FRAMES)
            g_string_append_printf(signature, POSITION_MARK "%s", frame->position);
}

/* Whether the exit messages end in the same line, and `longer` has all lines of `shorter`. */
static bool has_more_lines(const char *longer, const char *shorter) {
    g_auto(GStrv) all = g_strsplit(longer, EXIT_MESSAGE_SEPARATOR, -1);
    g_auto(GStrv) some = g_strsplit(shorter, EXIT_MESSAGE_SEPARATOR, -1);
    for (char **line = some; *line; line++)
        if (!g_strv_contains((const char *const *)all, *line))
            return false;
    return *some && strcmp(all[g_strv_length(all) - 1], some[g_strv_length(some) - 1]) == 0;
}

bool signatures_may_be_one(const char *a, const char *b) {
    enum {
        KIND = 1,
        STATUS,
        TITLE,
        PLACE
    };
    g_auto(GStrv) one = g_strsplit(a, "\n", PLACE + 1);
    g_auto(GStrv) other = g_strsplit(b, "\n", PLACE + 1);
    if (g_strv_length(one) <= PLACE || g_strv_length(other) <= PLACE)
        return false;
    for (int i = 0; i < TITLE; i++)
        if (strcmp(one[i], other[i]) != 0)
            return false;
    if (strstr(a, POSITION_MARK) || strstr(b, POSITION_MARK))
        return strcmp(one[TITLE], other[TITLE]) == 0;
    return strcmp(one[KIND], failure_kind_names[KIND_EXIT]) == 0 &&
           strcmp(one[PLACE], other[PLACE]) == 0 &&
           (has_more_lines(one[TITLE], other[TITLE]) || has_more_lines(other[TITLE], one[TITLE]));
}

bool failure_ran_out_of_stack(const Failure *failure) {
    return failure->overflow || g_strcmp0(failure->title, STACK_OVERFLOW_TITLE) == 0;
}

char *failure_signature(const Failure *failure, const char *program, const GPtrArray *arguments) {
    GString *signature = g_string_new(SIGNATURE_VERSION);
    g_autofree char *title =
        is_worded_freely(failure) ? g_strdup("panic") : steady_title(failure, arguments);
    bool overflow = failure_ran_out_of_stack(failure);
    bool by_status = failure->kind == KIND_SIGNAL || failure->kind == KIND_EXIT;
    g_string_append_printf(signature, "\n%s\n%" PRId64 "\n%s", failure_kind_names[failure->kind],
                           by_status ? failure->status : 0, title);
    if (failure->cause)
        g_string_append_printf(signature, "\n%s", failure->cause);
    if (overflow)
        g_string_append(signature, "\noverflow");
    if (failure->expected)
        g_string_append_printf(signature, "\n%s", failure->expected);
    const Frame *site = failure_site(failure);
    if (failure->tests->len > 0 && (!site || site->in_test))
        append_test(signature, failure, program);
    else if (!site)
        g_string_append_printf(signature, "\n%s", path_name(program));
    else if (!overflow || !append_recursion(signature, failure))
        append_top_frames(signature, failure, program);
    if (!site && failure->tests->len == 0)
        append_positions(signature, failure);
    return g_string_free(signature, FALSE);
}

/* Whether the titles differ only where a secret was masked. There, a replay prints whatever it has
 * made of the stand-in. */
static bool differs_by_secret(const Failure *foreground, const Failure *replay,
                              const GPtrArray *arguments) {
    if (!replay->title || !strstr(foreground->title, CREDENTIAL_STAND_IN))
        return false;
    g_auto(GStrv) parts = g_strsplit(foreground->title, CREDENTIAL_STAND_IN, -1);
    g_autofree char *start = mask(parts[0], arguments);
    g_autofree char *end = mask(parts[g_strv_length(parts) - 1], arguments);
    g_autofree char *now = mask(replay->title, arguments);
    return g_str_has_prefix(now, start) && g_str_has_suffix(now, end);
}

/* Whether `other` has printed the lines of an exit's message, or at least the last of them. */
static bool has_printed(const Failure *other, const char *message, bool needs_all,
                        const GPtrArray *arguments) {
    g_autofree char *printed = mask(other->errors ? other->errors : "", arguments);
    g_auto(GStrv) parts = g_strsplit(message, EXIT_MESSAGE_SEPARATOR, -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *words = mask(*part, arguments);
        if ((needs_all || !part[1]) && !strstr(printed, words))
            return false;
    }
    return true;
}

bool failure_repeats(const Failure *foreground, const Failure *replay, const GPtrArray *arguments) {
    if (foreground->status != replay->status && !failure_is_cut_report(foreground))
        return false;
    /* The replay may know a more exact kind. In the foreground, afid misses some sanitizers'
     * reports, all of stderr if it is not inside the program, and the stack by which a translated
     * assertion is known. */
    if (foreground->kind != replay->kind)
        return replay->kind < foreground->kind &&
               (replay->kind == KIND_SANITIZER || !foreground->errors ||
                (replay->kind == KIND_ASSERTION && foreground->kind == KIND_SIGNAL &&
                 replay->title && strstr(foreground->errors, replay->title)));
    if (foreground->wraps_cause && replay->wraps_cause && !failure_site(foreground))
        return true; /* the foreground knows only the outer exception */
    g_autofree char *before = steady_title(foreground, arguments);
    g_autofree char *now = steady_title(replay, arguments);
    if (!foreground->title || strcmp(before, now) == 0 ||
        differs_by_secret(foreground, replay, arguments))
        return true;
    /* The foreground also misses the stderr of children, and what goes there by way of stdout. So
     * its message may be anywhere in the replay's stderr. It may also have a line that only the
     * developer's environment has caused. */
    return replay->kind == KIND_EXIT && replay->title &&
           has_printed(replay, foreground->title,
                       !has_printed(foreground, replay->title, true, arguments), arguments);
}

bool failure_resembles(const Failure *old, const Failure *replay, const GPtrArray *arguments) {
    if (failure_repeats(old, replay, arguments))
        return true;
    if (old->status != replay->status || old->kind == KIND_HANG || old->kind == KIND_OUTPUT)
        return false;
    const char *title = old->title ? old->title : "";
    g_autofree char *words =
        mask(title + (g_str_has_prefix(title, PANIC_PREFIX) ? strlen(PANIC_PREFIX) : 0), arguments);
    g_autofree char *printed = g_strjoin("\n", replay->errors ? replay->errors : "",
                                         replay->output ? replay->output : "", NULL);
    g_autofree char *all = mask(printed, arguments);
    /* With nothing on stderr, the old title was afid's own wording of what a test had printed. */
    return (!old->errors && !replay->errors) || strstr(all, words);
}

static void append_headline(GString *summary, const Failure *failure, const char *program) {
    const char *title = failure->title;
    if (failure->kind == KIND_SIGNAL) {
        const char *name = sigabbrev_np(WTERMSIG(failure->status));
        g_string_append_printf(summary, "SIG%s%s", name ? name : "RT",
                               failure->overflow ? " (stack overflow)" : "");
    } else if (failure->kind == KIND_HANG) {
        g_string_append(summary, "hang");
    } else if (failure->kind == KIND_OUTPUT) {
        g_string_append_printf(summary, "%s: %s", path_name(program), title);
    } else if (failure->kind == KIND_EXIT) {
        g_string_append_printf(summary, "%s exits %d%s%s", path_name(program),
                               (int)WEXITSTATUS(failure->status), title ? ": " : "",
                               title ? title : "");
    } else if (failure->kind == KIND_ASSERTION && title && !g_str_has_prefix(title, "assertion ") &&
               !g_str_has_suffix(title, "AssertionError")) {
        g_string_append_printf(summary, "assertion `%s' failed", title);
    } else if (failure->cause && failure->detail) {
        static GRegex *breaks;
        g_autofree char *message = g_strdup(failure->detail);
        report_rewrite(&message, &breaks, "\\s*\\n\\s*", " ");
        g_string_append_printf(summary, PANIC_PREFIX "%s", message);
    } else {
        g_string_append(summary, title ? title : "sanitizer report");
    }
}

static void append_tests(GString *summary, const GPtrArray *tests) {
    g_string_append(summary, tests->pdata[0]);
    if (tests->len > 1)
        g_string_append_printf(summary, " and %u more", tests->len - 1);
}

/* A check of a test is told by its expression, or else by the first line of its message. */
static void append_failed_check(GString *summary, const Failure *failure) {
    const char *text = failure->title && !g_str_has_suffix(failure->title, "AssertionError")
                           ? failure->title
                           : failure->detail;
    g_autofree char *line = text ? g_strstrip(report_until(text, "\n")) : NULL;
    g_string_append(summary, " failed");
    if (line && *line)
        g_string_append_printf(summary, ": %s", line);
}

char *failure_summary(const Failure *failure, const char *program) {
    GString *summary = g_string_new(NULL);
    const Frame *site = failure_site(failure);
    bool is_of_test = failure->tests->len > 0;
    bool names_function = site && site->function && !site->in_test;
    if (is_of_test)
        append_tests(summary, failure->tests);
    if (failure_is_failed_check(failure)) {
        append_failed_check(summary, failure);
    } else {
        g_string_append(summary, is_of_test ? ": " : "");
        append_headline(summary, failure, program);
    }
    if (names_function) {
        g_autofree char *name = function_plain_name(site);
        g_string_append_printf(summary, " in %s", name);
    } else if (!site && !is_of_test && failure->kind != KIND_EXIT && failure->kind != KIND_OUTPUT) {
        g_string_append_printf(summary, " in %s", path_name(program));
    }
    if (site && site->file && site->line == 0)
        g_string_append_printf(summary, " (%s)", site->file);
    else if (site && site->file)
        g_string_append_printf(summary, " (%s:%" PRId64 ")", site->file, site->line);
    return g_string_free(summary, FALSE);
}

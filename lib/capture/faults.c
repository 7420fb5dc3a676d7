/* Decides which processes of a command are its cases, by the rules in docs/verdicts.md.
 *
 * The tree is walked from the top. A compiled program of the project answers for all below it. A
 * script answers for itself only if nothing below it does, and last of all so does the command. */
#include "capture/capture.h"

#include "base/paths.h"
#include "capture/intent.h"

enum {
    MAX_CASES = 100
};

typedef enum {
    RUNS_OTHER,
    RUNS_SCRIPT,
    RUNS_PROGRAM,
} Runs;

typedef struct {
    const Capture *capture;
    Entry *entry;
    GHashTable *runs;    /* by Process */
    bool covers_command; /* the command is a program or a script, and was looked at as that */
} Selection;

static Runs runs_of(const Selection *selection, const Process *process) {
    return (Runs)GPOINTER_TO_INT(g_hash_table_lookup(selection->runs, process));
}

static void find_project_code(Selection *selection) {
    const Capture *capture = selection->capture;
    FOR_EACH (const Event, event, capture->trace->events) {
        CodeKind kind;
        if (!capture_loads_code(capture, event, &kind) || kind == CODE_BINARY)
            continue;
        bool is_compiled = language_of_interpreter(event->process->interpreter)->bytecode_extensions;
        g_hash_table_replace(selection->runs, event->process, GINT_TO_POINTER(is_compiled ? RUNS_PROGRAM : RUNS_SCRIPT));
    }
    FOR_EACH (Process, process, capture->trace->processes)
        if (!process->call && (process->parent || !process->successor) &&
            !(process->flags & (START_WRAPPER | START_DELEGATED)) &&
            (!capture_is_environment(capture, process->executable) ||
             capture_guest(capture, process)))
            g_hash_table_replace(selection->runs, process, GINT_TO_POINTER(RUNS_PROGRAM));
}

static bool went_on_after(const Selection *selection, const Process *child) {
    FOR_EACH (const Process, sibling, child->parent->children)
        if (sibling != child && sibling->start.time > child->end_time &&
            runs_of(selection, process_final((Process *)sibling)) != RUNS_OTHER)
            return true;
    return false;
}

/* Whether the child is the cause of its parent's failure, when the parent has not said. */
static bool seems_to_matter(const Selection *selection, Process *child, Intent intent,
                            bool has_crashed) {
    bool is_shell = interpreter_is_shell(child->parent->interpreter);
    if (!child->parent->interpreter || (is_shell && (has_crashed || intent == INTENT_UNKNOWN)))
        return true;
    bool went_on = went_on_after(selection, child);
    if (is_shell)
        return intent == INTENT_UNCHECKED && !went_on;
    g_autoptr(Failure) own = capture_failure(selection->capture, child->parent);
    /* An uncaught exception ends a script at the first thing that it does not expect. After a plain
     * exit, one that names no child is the script's own bug. */
    if (own && own->errors && failure_is_crash(own) && !framework_caught_exceptions(own->errors))
        return !went_on &&
               (has_crashed || own->kind == KIND_ASSERTION ||
                LANGUAGE_WITH_MATCH(child_error, own->errors));
    return has_crashed || !went_on || strstr(path_name(child->given_path), "test");
}

static Intent intent_of_parent(const Capture *capture, const Process *child) {
    Intent intent = child->status > 0 ? intent_by_script(child) : INTENT_UNKNOWN;
    Intent remark = intent != INTENT_FAILS && intent != INTENT_EXPECTED
                        ? intent_by_remark(capture, child)
                        : INTENT_UNKNOWN;
    return remark != INTENT_UNKNOWN ? remark : intent;
}

/* Whether the failure was not meant, and has made its command fail. afid inside afid stands for a
 * command of its own. Once a failure is reported as such, those above may well exit 0. */
static bool has_spread(const Selection *selection, Process *process, const Failure *failure) {
    bool is_settled = failure->kind == KIND_HANG;
    for (; process->parent && !(process->flags & START_WRAPPER); process = process->parent) {
        if (is_settled || process->parent->successor == process)
            continue;
        Intent intent =
            process->status > 0 ? intent_by_runner(selection->capture, process) : INTENT_UNKNOWN;
        is_settled = intent == INTENT_FAILS;
        intent = intent != INTENT_UNKNOWN ? intent : intent_of_parent(selection->capture, process);
        is_settled |= intent == INTENT_FAILS && process->parent->status == 0 &&
                      intent_by_remark(selection->capture, process) == INTENT_FAILS;
        if (intent == INTENT_EXPECTED || (process->parent->status == 0 && !is_settled) ||
            (intent != INTENT_FAILS &&
             !seems_to_matter(selection, process, intent, failure_is_crash(failure))))
            return false;
    }
    return process->status != 0 || failure->status == 0;
}

typedef struct {
    bool builds;
    bool has_call;
    bool has_failed_call;
    bool has_program;
    bool was_delegated; /* another afid in it has recorded a failure */
} Subtree;

static Subtree survey(const Selection *selection, const Process *top) {
    Subtree subtree = {0};
    FOR_EACH (const Process, process, selection->capture->trace->processes) {
        if (!process_within(process, top))
            continue;
        subtree.builds |= g_hash_table_contains(selection->capture->building, process);
        subtree.has_call |= process->call != NULL;
        subtree.has_failed_call |= process->call == process && process->status > 0;
        subtree.has_program |= runs_of(selection, process) == RUNS_PROGRAM &&
                               !g_hash_table_contains(selection->capture->probes, process);
        subtree.was_delegated |= (process->flags & START_DELEGATED) && process->status != 0;
    }
    return subtree;
}

/* Takes `failure`. NULL if it is the build that has failed, or no project code ran. */
static Case *make_case(const Selection *selection, Process *process, Failure *failure) {
    g_autoptr(Failure) owned = failure;
    Subtree subtree = survey(selection, process);
    bool is_plain = !failure_is_crash(failure);
    bool is_program =
        runs_of(selection, process->parent ? process : process_final(process)) == RUNS_PROGRAM;
    if (is_plain && (subtree.has_failed_call || subtree.was_delegated ||
                     (subtree.has_call && !subtree.has_program)))
        return NULL;
    Case *test_case =
        capture_case(selection->capture, process, g_steal_pointer(&owned),
                     subtree.builds && is_plain && !is_program ? SINCE_BUILD : SINCE_START);
    if (!test_case)
        return NULL;
    test_case->tentative = test_case->follows_build || test_case->failure->kind == KIND_HANG;
    bool runs_own = false;
    for (const Process *image = process; image; image = image->successor)
        runs_own |= runs_of(selection, image) != RUNS_OTHER;
    test_case->name = runs_own ? NULL : g_strdup(path_name(test_case->argv->pdata[0]));
    return test_case;
}

static bool add_case(Selection *selection, Process *process) {
    Process *command = selection->capture->trace->command;
    bool is_whole = process == command || process == command->successor;
    g_autoptr(Failure) failure =
        selection->entry->cases->len < MAX_CASES
            ? capture_failure(selection->capture, is_whole ? command : process)
            : NULL;
    selection->covers_command |= is_whole;
    Case *test_case =
        failure && has_spread(selection, process, failure)
            ? make_case(selection, is_whole ? command : process, g_steal_pointer(&failure))
            : NULL;
    if (test_case)
        g_ptr_array_add(selection->entry->cases, test_case);
    return test_case != NULL;
}

/* Whether it found a case at or below the process. */
static bool select_cases(Selection *selection, Process *process) {
    Runs runs = runs_of(selection, process);
    if (runs == RUNS_PROGRAM)
        return !g_hash_table_contains(selection->capture->probes, process) &&
               add_case(selection, process);
    bool found = false;
    FOR_EACH (Process, child, process->children)
        found |= select_cases(selection, child);
    bool is_inner_command = process->parent && (process->parent->flags & START_WRAPPER);
    return found || ((runs == RUNS_SCRIPT || is_inner_command) && !process->call &&
                     add_case(selection, process));
}

/* These rebuild by hashes of their own, which no copy of the tree would satisfy. */
static bool always_builds(const Process *command) {
    for (; command; command = command->successor)
        if (command->call || LANGUAGE_WITH_WORD(always_building_tools, path_name(command->executable)))
            return true;
    return false;
}

static void add_whole_command(Selection *selection, Failure *failure) {
    Entry *entry = selection->entry;
    Process *command = selection->capture->trace->command;
    /* A command around a hang would only hang in it. */
    bool is_wanted = !selection->covers_command && !always_builds(command) &&
                     (entry->cases->len == 0 || failure->kind != KIND_HANG);
    Case *whole = is_wanted ? make_case(selection, command, g_steal_pointer(&failure)) : NULL;
    failure_free(failure);
    if (whole && entry->cases->len > 0) {
        whole->tentative = true;
        entry->fallback = whole;
    } else if (whole) {
        g_ptr_array_add(entry->cases, whole);
    }
}

/* Of a command that builds: the last program or script of the project that wrote all of its stdout.
 * Else the command. */
static Process *author_of_output(const Selection *selection) {
    const Trace *trace = selection->capture->trace;
    if (!survey(selection, trace->command).builds && !always_builds(trace->command))
        return trace->command;
    Process *author = NULL;
    FOR_EACH (Process, process, trace->processes) {
        bool fits = runs_of(selection, process) != RUNS_OTHER &&
                    !survey(selection, process).builds &&
                    !(author && process_within(process, author));
        for (guint i = 0; fits && i < trace->events->len; i++) {
            const Event *event = trace->events->pdata[i];
            fits = event->type != EVENT_OUTPUT || process_within(event->process, process);
        }
        author = fits ? process : author;
    }
    return author ? author : trace->command;
}

static void add_wrong_output(Selection *selection, Failure *failure) {
    const Trace *trace = selection->capture->trace;
    Process *author = author_of_output(selection);
    Case *test_case = make_case(selection, author, failure);
    if (!test_case)
        return;
    /* Among several processes, the tap can miss a writer or mistake another stream for stdout. */
    test_case->tentative |=
        (trace->header->flags & LOG_OUTPUT_UNSURE) || trace->processes->len != 2;
    g_ptr_array_add(selection->entry->cases, test_case);
}

void capture_faults(const Capture *capture, Entry *entry) {
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    Selection selection = {capture, entry, runs, false};
    find_project_code(&selection);
    select_cases(&selection, capture->trace->command);
    Failure *failure = capture_failure(capture, capture->trace->command);
    if (failure)
        add_whole_command(&selection, failure);
    else if (entry->cases->len == 0 && (failure = capture_wrong_output(capture)))
        add_wrong_output(&selection, failure);
}

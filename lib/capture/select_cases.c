/* Decides which processes of a command are its cases, by the rules in docs/verdicts.md.
 *
 * The process tree is walked from the top. A failed program that the project compiled is a case,
 * and includes all that it started. A failed script is a case if nothing below it is, or if it
 * reports failed tests of its own. Last, the whole command is tried. */
#include "capture/recording.h"

#include "capture/intent.h"
#include "lang/valgrind.h"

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
    bool covers_command; /* the command has already been considered as a program or a script */
    guint left_out;      /* failures beyond MAX_CASES */
} Selection;

/* Logs why a failed process is not a case, and returns false. */
static bool reject(const Process *process, const char *reason) {
    g_debug("%s (pid %d) is no case: %s", process->given_path, process->start.pid, reason);
    return false;
}

static Runs runs_of(const Selection *selection, const Process *process) {
    return (Runs)GPOINTER_TO_INT(g_hash_table_lookup(selection->runs, process));
}

static void find_project_code(Selection *selection) {
    const Capture *capture = selection->capture;
    FOR_EACH (const Event, event, capture->trace->events) {
        CodeKind kind;
        if (!capture_loads_code(capture, event, &kind) || kind == CODE_BINARY)
            continue;
        bool is_compiled =
            language_of_interpreter(event->process->interpreter)->bytecode_extensions;
        g_hash_table_replace(selection->runs, event->process,
                             GINT_TO_POINTER(is_compiled ? RUNS_PROGRAM : RUNS_SCRIPT));
    }
    FOR_EACH (Process, process, capture->trace->processes)
        if (!process->call && (process->parent || !process->successor) &&
            !(process->flags & (START_WRAPPER | START_DELEGATED)) &&
            (!capture_is_environment(capture, process->executable) ||
             capture_hosted_program(capture, process)))
            g_hash_table_replace(selection->runs, process, GINT_TO_POINTER(RUNS_PROGRAM));
}

/* Whether the parent started more of the project's code after the child had ended. */
static bool went_on_after(const Selection *selection, const Process *child) {
    FOR_EACH (const Process, sibling, child->parent->children)
        if (sibling != child && sibling->start.time > child->end_time &&
            runs_of(selection, process_final((Process *)sibling)) != RUNS_OTHER)
            return true;
    return false;
}

/* Guesses whether the child caused its parent's failure, where the parent has not said so. */
static bool seems_to_matter(const Selection *selection, Process *child, Intent intent,
                            bool has_crashed) {
    bool is_shell = interpreter_is_shell(child->parent->interpreter);
    if (!child->parent->interpreter || (is_shell && (has_crashed || intent == INTENT_UNKNOWN)))
        return true;
    bool went_on = went_on_after(selection, child);
    if (is_shell)
        return intent == INTENT_UNCHECKED && !went_on;
    g_autoptr(Failure) own = capture_failure(selection->capture, child->parent);
    /* An uncaught exception ends a script at once, so only the last child can have caused it. If
     * that child merely exited non-zero, the exception must be an assertion or blame a child; any
     * other is the script's own bug. */
    if (own && own->errors && failure_is_crash(own))
        return !went_on && (has_crashed || own->kind == KIND_ASSERTION ||
                            LANGUAGE_WITH_MATCH(child_error, own->errors));
    return has_crashed || !went_on || strstr(path_name(child->given_path), "test");
}

static Intent intent_of_parent(const Capture *capture, const Process *child) {
    Intent intent = child->status > 0 ? intent_by_script(child) : INTENT_UNKNOWN;
    Intent remark = intent != INTENT_FAILS && intent != INTENT_EXPECTED && intent != INTENT_SEARCHED
                        ? intent_by_remark(capture, child)
                        : INTENT_UNKNOWN;
    return remark != INTENT_UNKNOWN ? remark : intent;
}

typedef enum {
    FAILURE_IS_MEANT,
    FAILURE_IS_UNHEEDED, /* a shell or a tool has lost its status, as a pipe does */
    FAILURE_IS_REPORTED,
} Outcome;

static Outcome rule_out(const Process *failed, const Process *above, const char *problem) {
    g_autofree char *reason = g_strdup_printf("%s above it %s", above->given_path, problem);
    reject(failed, reason);
    return FAILURE_IS_MEANT;
}

/* A failure is reported if it was unintended, and made each process above it fail in turn. Once a
 * parent reports it as a failed test, those further up may exit 0. The walk ends at an inner
 * `afid`, which stands for a command of its own. */
static Outcome follow_failure(const Selection *selection, Process *failed, const Failure *failure) {
    const Capture *capture = selection->capture;
    bool is_reported = failure->kind == KIND_HANG;
    bool is_unheeded = false;
    Process *process = failed;
    for (; process->parent && !(process->flags & START_WRAPPER); process = process->parent) {
        Process *parent = process->parent;
        if (is_reported || parent->successor == process)
            continue;
        bool is_silent = process->status == 0 && failure->kind == KIND_EXIT;
        Intent intent =
            process->status > 0 || is_silent ? intent_by_runner(capture, process) : INTENT_UNKNOWN;
        is_reported = intent == INTENT_FAILS;
        intent = intent != INTENT_UNKNOWN ? intent : intent_of_parent(capture, process);
        is_reported |= intent == INTENT_FAILS && parent->status == 0 &&
                       intent_by_remark(capture, process) == INTENT_FAILS;
        if (intent == INTENT_EXPECTED)
            return rule_out(failed, parent, "expected or allowed the failure");
        if (intent == INTENT_PIPED && failure->kind == KIND_SANITIZER && !is_unheeded)
            return FAILURE_IS_REPORTED;
        bool is_lost = intent == INTENT_SEARCHED || (parent->status == 0 && !is_reported) ||
                       (intent != INTENT_FAILS &&
                        !seems_to_matter(selection, process, intent, failure_is_crash(failure)));
        /* A script in another language checks for itself what it runs. */
        if (is_lost && runs_of(selection, parent) != RUNS_OTHER &&
            !interpreter_is_shell(parent->interpreter) && (parent->status == 0 || !is_silent))
            return rule_out(failed, parent, "exited 0, or failed for another reason");
        is_unheeded |= is_lost;
    }
    return is_unheeded || (process->status == 0 && failure->status != 0) ? FAILURE_IS_UNHEEDED
                                                                         : FAILURE_IS_REPORTED;
}

/* How a process has failed, if that makes it a case. */
typedef struct {
    Failure *failure;
    bool needs_failed_test;
    bool is_tentative;
} Finding;

/* A test that prints its failures counts whatever its status is, and whoever loses that. `whole` is
 * the process, or the command that it stands for. */
static Finding find_failure(const Selection *selection, Process *process, Process *whole) {
    const Capture *capture = selection->capture;
    g_autoptr(Failure) failure = capture_failure(capture, whole);
    Outcome outcome = failure ? follow_failure(selection, process, failure) : FAILURE_IS_UNHEEDED;
    if (outcome == FAILURE_IS_REPORTED)
        return (Finding){.failure = g_steal_pointer(&failure)};
    if (outcome == FAILURE_IS_MEANT || (!failure && process->status != 0))
        return (Finding){0};
    PrintedFailure printed = capture_printed_failure(capture, process);
    g_autofree char *title = printed.title;
    if (!title && failure)
        reject(process, "what is above it exited 0, or did not check its status");
    if (title && !failure) {
        failure = failure_new();
        failure->kind = KIND_EXIT;
        failure->title = g_strdup(title);
        failure_shorten(failure);
        outcome = follow_failure(selection, process, failure);
    }
    return title && outcome != FAILURE_IS_MEANT
               ? (Finding){g_steal_pointer(&failure), true, !printed.is_clear}
               : (Finding){0};
}

/* What ran in a process and below it. */
typedef struct {
    bool builds; /* from the project's sources */
    bool has_call;
    bool has_failed_call;
    bool has_program;
    bool was_delegated; /* an inner `afid` has recorded a failure */
} Subtree;

static Subtree summarize_subtree(const Selection *selection, const Process *top) {
    Subtree subtree = {0};
    FOR_EACH (const Process, process, selection->capture->trace->processes) {
        if (!process_within(process, top))
            continue;
        subtree.builds |= g_hash_table_contains(selection->capture->building, process);
        subtree.has_call |= process->call != NULL;
        subtree.has_failed_call |= (process->call == process && process->status > 0) ||
                                   capture_runner_failed_to_build(selection->capture, process);
        subtree.has_program |= runs_of(selection, process) == RUNS_PROGRAM &&
                               !g_hash_table_contains(selection->capture->probes, process);
        subtree.was_delegated |= (process->flags & START_DELEGATED) && process->status != 0;
    }
    return subtree;
}

/* Whether a failure that is no crash can be blamed on the process, and not on what it started. */
static bool is_own_failure(Process *process, Subtree subtree) {
    if (subtree.was_delegated)
        return reject(process, "an afid below it has recorded the failure");
    if (!subtree.has_call && !subtree.has_failed_call)
        return true;
    /* A framework's test may start a compiler, and may expect that to fail. */
    if (framework_of_whole_suite(process_final(process)) ||
        capture_printed_failure_summary(process))
        return true;
    if (subtree.has_failed_call)
        return reject(process, "a compiler below it failed, so this is a build error");
    return subtree.has_program || reject(process, "it built, but ran no program of the project");
}

/* For Case.name. */
static const char *name_of_command(const Selection *selection, Process *process,
                                   const Case *test_case) {
    const CompilingRunner *runner = capture_compiling_runner(selection->capture, process);
    const TestFramework *framework = framework_of_whole_suite(process_final(process));
    if (runner || framework)
        return runner ? runner->command : framework->name;
    for (const Process *image = process; image; image = image->successor)
        if (runs_of(selection, image) != RUNS_OTHER)
            return NULL;
    return path_name(test_case->argv->pdata[0]);
}

/* Takes `failure`. Returns NULL if the build failed, or if no code of the project ran. */
static Case *make_case(const Selection *selection, Process *process, Failure *failure) {
    g_autoptr(Failure) owned = failure;
    Subtree subtree = summarize_subtree(selection, process);
    bool is_plain = !failure_is_crash(failure);
    bool is_program =
        runs_of(selection, process->parent ? process : process_final(process)) == RUNS_PROGRAM;
    if (is_plain && !is_own_failure(process, subtree))
        return NULL;
    Case *test_case =
        capture_case(selection->capture, process, g_steal_pointer(&owned),
                     subtree.builds && is_plain && !is_program ? SINCE_BUILD : SINCE_START);
    if (!test_case) {
        reject(process, "it ran no code of the project, only installed programs");
        return NULL;
    }
    test_case->tentative = test_case->follows_build || test_case->failure->kind == KIND_HANG;
    test_case->name = g_strdup(name_of_command(selection, process, test_case));
    g_debug("%s (pid %d) is a case of kind %s%s", process->given_path, process->start.pid,
            failure_kind_names[test_case->failure->kind],
            test_case->tentative ? ", if a replay confirms it" : "");
    return test_case;
}

/* `is_in_test` means that a framework's test has started the process. That test checks the exit
 * status itself, so only a crash or a hang counts. */
static bool add_case(Selection *selection, Process *process, bool is_in_test) {
    Process *command = selection->capture->trace->command;
    bool is_whole = process == command || process == command->successor;
    Finding found = find_failure(selection, process, is_whole ? command : process);
    g_autoptr(Failure) failure = found.failure;
    selection->covers_command |= is_whole;
    if (!failure)
        return false;
    if (is_in_test && failure->kind == KIND_EXIT)
        return reject(process, "the test that started it has its own result");
    if (selection->entry->cases->len >= MAX_CASES) {
        selection->left_out++;
        reject(process, "the command has reached its limit of cases");
        return true;
    }
    Case *test_case = make_case(selection, is_whole ? command : process, g_steal_pointer(&failure));
    if (!test_case)
        return false;
    test_case->needs_failed_test = found.needs_failed_test;
    test_case->tentative |= found.is_tentative;
    g_ptr_array_add(selection->entry->cases, test_case);
    return true;
}

/* Whether a process below this one has printed failed tests, which this one may only repeat. */
static bool has_reporting_descendant(const Selection *selection, const Process *process) {
    FOR_EACH (Process, child, process->children)
        if (capture_printed_failure_summary(child) ||
            (runs_of(selection, child) != RUNS_OTHER &&
             capture_count_printed_failures(selection->capture, child) > 0) ||
            has_reporting_descendant(selection, child))
            return true;
    return false;
}

/* Returns how many cases it found at or below the process. */
static guint select_cases(Selection *selection, Process *process, bool is_in_test) {
    Runs runs = runs_of(selection, process);
    if (runs == RUNS_PROGRAM && g_hash_table_contains(selection->capture->probes, process))
        return process->status > 0 && reject(process, "a configure step built it as a probe");
    if (runs == RUNS_PROGRAM || (process->parent && framework_of_whole_suite(process)))
        return add_case(selection, process, is_in_test);
    bool is_script = runs == RUNS_SCRIPT && !process->successor && process->children->len > 0;
    bool is_runner = is_script && capture_printed_failure_summary(process) &&
                     !has_reporting_descendant(selection, process);
    guint found = 0;
    FOR_EACH (Process, child, process->children)
        found += select_cases(selection, child, is_in_test || is_runner);
    bool has_own_failures =
        found == 0 || is_runner ||
        (is_script &&
         (capture_count_printed_failures(selection->capture, process) > found ||
          capture_count_written_failures(selection->capture, process) > found) &&
         !has_reporting_descendant(selection, process));
    bool is_inner_command = process->parent && (process->parent->flags & START_WRAPPER);
    return found + (has_own_failures && (runs == RUNS_SCRIPT || is_inner_command) &&
                    !process->call && add_case(selection, process, is_in_test));
}

/* Whether the command is a compiler, or a tool that decides by its own hashes what to rebuild. In a
 * replay's copy of the tree, it would always build. */
static bool always_builds(const Process *command) {
    for (; command; command = command->successor)
        if (command->call ||
            LANGUAGE_WITH_WORD(always_building_tools, path_name(command->executable)))
            return true;
    return false;
}

static void add_whole_command(Selection *selection, Failure *failure) {
    Entry *entry = selection->entry;
    Process *command = selection->capture->trace->command;
    bool is_wanted = !selection->covers_command;
    if (is_wanted && always_builds(command))
        is_wanted = reject(command, "it is a build tool, which a replay would make build again");
    else if (is_wanted && entry->cases->len > 0 && failure->kind == KIND_HANG)
        is_wanted = reject(command, "it only waited for a case below it that hangs");
    Case *whole = is_wanted ? make_case(selection, command, g_steal_pointer(&failure)) : NULL;
    failure_free(failure);
    if (whole && entry->cases->len > 0) {
        g_debug("the whole command is kept only in case no process below it fails on its own");
        whole->tentative = true;
        entry->fallback = whole;
    } else if (whole) {
        g_ptr_array_add(entry->cases, whole);
    }
}

/* The process to blame for wrong output. If the command builds, that is the last program or script
 * of the project that wrote all of stdout. Otherwise it is the command. */
static Process *writer_of_output(const Selection *selection) {
    const Trace *trace = selection->capture->trace;
    if (!summarize_subtree(selection, trace->command).builds && !always_builds(trace->command))
        return trace->command;
    Process *writer = NULL;
    FOR_EACH (Process, process, trace->processes) {
        bool fits = runs_of(selection, process) != RUNS_OTHER &&
                    !summarize_subtree(selection, process).builds &&
                    !(writer && process_within(process, writer));
        for (guint i = 0; fits && i < trace->events->len; i++) {
            const Event *event = trace->events->pdata[i];
            fits = event->type != EVENT_OUTPUT || process_within(event->process, process);
        }
        writer = fits ? process : writer;
    }
    return writer ? writer : trace->command;
}

static void add_wrong_output(Selection *selection, Failure *failure) {
    const Trace *trace = selection->capture->trace;
    Process *writer = writer_of_output(selection);
    Case *test_case = make_case(selection, writer, failure);
    if (!test_case)
        return;
    /* With several processes, the monitor can miss a writer or take another stream for stdout. */
    test_case->tentative |=
        (trace->header->flags & LOG_OUTPUT_UNSURE) || trace->processes->len != 2;
    g_ptr_array_add(selection->entry->cases, test_case);
}

/* Only a replay can read whether valgrind has found an error in a run that exited 0. */
static void add_valgrind_runs(Selection *selection) {
    GPtrArray *cases = selection->entry->cases;
    FOR_EACH (Process, process, selection->capture->trace->processes) {
        if (process->status != 0 || runs_of(selection, process) != RUNS_PROGRAM ||
            !valgrind_may_hide_error(process) || cases->len >= MAX_CASES)
            continue;
        Failure *failure = failure_new();
        failure->kind = KIND_SANITIZER;
        Case *test_case = make_case(selection, process, failure);
        if (!test_case)
            continue;
        test_case->tentative = true;
        g_ptr_array_add(cases, test_case);
    }
}

static void note_left_out(const Selection *selection) {
    FOR_EACH (Case, test_case, selection->entry->cases)
        g_ptr_array_add(test_case->gaps,
                        g_strdup_printf("%u more programs failed in this command. They are only "
                                        "counted, as one command makes at most %d cases",
                                        selection->left_out, MAX_CASES));
}

void capture_select_cases(const Capture *capture, Entry *entry) {
    g_autoptr(GHashTable) runs = g_hash_table_new(NULL, NULL);
    Selection selection = {capture, entry, .runs = runs};
    find_project_code(&selection);
    select_cases(&selection, capture->trace->command, false);
    Failure *failure = capture_failure(capture, capture->trace->command);
    if (failure)
        add_whole_command(&selection, failure);
    else if (entry->cases->len == 0 && (failure = capture_wrong_output(capture)))
        add_wrong_output(&selection, failure);
    add_valgrind_runs(&selection);
    if (selection.left_out > 0)
        note_left_out(&selection);
}

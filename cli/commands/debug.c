/* Replays a copy of the case whose command is gdb, and which holds the failing revision's sources.
 */
#include "sharing.h"

#include "base/paths.h"
#include "base/sandbox_paths.h"
#include "faults/judge/trial.h"
#include "util/files.h"

#include <fcntl.h>
#include <sys/wait.h>

#define HANG_SECONDS "2"
#define SCRIPT "/tmp/.afid/gdb"
#define STDIN_PATH "/tmp/.afid/stdin"

enum {
    MAX_SESSION_S = 30 * 24 * 3600,
};

static void add_input(Case *test_case, const char *path, const char *content) {
    FOR_EACH (const Input, input, test_case->inputs)
        if (strcmp(input->path, path) == 0 && input->content && input->use == USE_READ)
            return;
    Input *input = input_new();
    input->path = g_strdup(path);
    input->type = INPUT_FILE;
    input->use = USE_READ;
    input->mode = 0644;
    input->mtime = NS_PER_S; /* gdb warns of a source that is newer than its program */
    input->content = g_strdup(content);
    g_ptr_array_add(test_case->inputs, input);
}

static bool add_loose(const ReplayRequest *request, Case *test_case, const char *path,
                      GBytes *bytes, GError **error) {
    g_autofree char *name = g_strdup_printf("%u", test_case->inputs->len);
    g_autofree char *file = g_build_filename(request->extra_blobs, name, NULL);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    add_input(test_case, path, name);
    return g_file_set_contents_full(file, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}

/* As the compiler read them, whatever has become of them since. */
static bool add_sources(const Context *context, const Trial *trial, const GArray *code,
                        GError **error) {
    g_autoptr(History) history = context_history(context, error);
    g_autoptr(Provenance) provenance = provenance_new(context->store, code);
    FOR_EACH_ENTRY (relative, const char, blob, provenance->sources) {
        g_autofree char *path = g_build_filename(trial->project->root, relative, NULL);
        g_autoptr(GBytes) bytes = history && *blob ? history_blob(history, blob, NULL) : NULL;
        if (bytes && !g_hash_table_contains(trial->request.code, path) &&
            !add_loose(&trial->request, trial->row->body, path, bytes, error))
            return false;
    }
    FOR_EACH_ENTRY (path, const char, content, provenance->prebuilt)
        if (*content && !path_is_binary(path))
            add_input(trial->row->body, path, content);
    return history != NULL;
}

/* Behind its own options, which it then overrides. */
static void add_options(Case *test_case, const char *name, const char *options) {
    g_autofree char **recorded = strings_as_vector(test_case->variables);
    const char *own = g_environ_getenv(recorded, name);
    char *entry = g_strconcat(name, "=", own ? own : "", ":", options, NULL);
    for (guint i = test_case->variables->len; i-- > 0;)
        if (strncmp(test_case->variables->pdata[i], entry, strlen(name) + 1) == 0)
            g_ptr_array_remove_index(test_case->variables, i);
    g_ptr_array_add(test_case->variables, entry);
}

static void add_stops(GString *script, const Failure *failure) {
    if (failure_may_be_panic(failure) && WIFEXITED(failure->status))
        g_string_append(
            script, "set breakpoint pending on\nbreak rust_panic\nset breakpoint pending auto\n");
    if (WIFEXITED(failure->status) && failure->kind != KIND_HANG)
        g_string_append(script, "catch syscall exit_group\n");
}

static char *script_for(const Trial *trial, const Failure *failure) {
    GString *script = g_string_new(
        "handle SIGPIPE SIGUSR1 SIGUSR2 nostop noprint pass\n"
        "set disable-randomization off\nunset environment LINES\nunset environment COLUMNS\n");
    if (!relay_is_interactive())
        g_string_append(
            script,
            "set editing off\nset height 0\nset width 0\nset confirm off\nset style enabled off\n");
    /* The shell that reads this line becomes the program. */
    g_string_append_printf(
        script, "set exec-wrapper %s <" STDIN_PATH " \"$" SANDBOX_REWIND_VARIABLE "\"\n",
        failure->kind == KIND_HANG ? "$( (sleep " HANG_SECONDS "; kill -INT $$) >/dev/null 2>&1 & )"
                                   : "");
    add_stops(script, failure);
    g_string_append(script, "run\n");
    if (steadiness_is_flaky(&trial->steadiness))
        g_string_append_printf(
            script, "set $tries = 1\nwhile !$_isvoid($_exitcode) && $tries++ < %d\nrun\nend\n",
            2 * steadiness_streak(&trial->steadiness));
    return g_string_free(script, FALSE);
}

/* A crash may be deep in a library. */
static char *command_to_find_site(const Failure *failure) {
    const Frame *site = failure_site(failure);
    bool is_plain =
        site && site->function && site != failure->frames->pdata[0] && failure->kind != KIND_HANG &&
        !site->function[strspn(site->function, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:")];
    return is_plain ? g_strconcat("frame function ", site->function, NULL) : NULL;
}

/* What was typed is given as a file too, since gdb has the terminal. */
static bool add_stdin(const Trial *trial, GError **error) {
    Case *test_case = trial->row->body;
    const char *content =
        test_case->stdin_kind == STDIN_TERMINAL ? test_case->typed : test_case->stdin_content;
    if (content)
        add_input(test_case, STDIN_PATH, content);
    return content || add_loose(&trial->request, test_case, STDIN_PATH, NULL, error);
}

static bool turn_into_gdb(Trial *trial, const Failure *failure, char **gdb_arguments,
                          GError **error) {
    static const char *const sanitizers[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS",
                                             "MSAN_OPTIONS"};
    Case *test_case = trial->row->body;
    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (!gdb || !path_is_system(gdb))
        return FAIL(
            error,
            "gdb is not installed in the system's folders, which are all that the sandbox has");
    g_autofree char *script = script_for(trial, failure);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    if (!add_stdin(trial, error) || !add_loose(&trial->request, test_case, SCRIPT, bytes, error))
        return false;
    /* LeakSanitizer cannot work under a debugger. */
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers) && failure->kind == KIND_SANITIZER; i++)
        add_options(test_case, sanitizers[i], "abort_on_error=1:halt_on_error=1:detect_leaks=0");

    g_autofree char *find_site = command_to_find_site(failure);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gdb", "-q", "-x", SCRIPT, find_site ? "-ex" : NULL, find_site,
                            NULL);
    g_strv_builder_addv(builder, (const char **)gdb_arguments);
    g_strv_builder_add_many(builder, "--args", test_case->program, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_ptr_array_remove_index(test_case->argv, 0);
    for (int i = 0; words[i]; i++)
        g_ptr_array_insert(test_case->argv, i, g_strdup(words[i]));
    string_replace(&test_case->program, g_steal_pointer(&gdb));
    test_case->stdin_kind = STDIN_TERMINAL;
    g_ptr_array_set_size(test_case->dialogue, 0);
    return true;
}

/* On the last build that it failed on; or as it failed outside, if it never has in the sandbox. */
static Trial *choose_trial(const Storage *storage, const Context *context, const Fault *fault,
                           GArray *code) {
    g_autoptr(GPtrArray) rows =
        store_cases(context->store, fault->id, store_pending(context->store));
    int64_t build = fault_buggy_build(fault);
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(GPtrArray) verdicts =
            store_case_verdicts(context->store, row->id, store_pending(context->store));
        FOR_EACH (const Verdict, verdict, verdicts)
            if (verdict->build == build && verdict->result == RESULT_FAIL) {
                g_array_append_vals(code, verdict->code->data, verdict->code->len);
                return trial_new(storage, record_copy(&case_row_schema, row),
                                 build == row->found_build ? 0 : build);
            }
    }
    const CaseRow *first = rows->len > 0 ? rows->pdata[0] : NULL;
    for (guint i = 0; first && i < first->body->code->len; i++)
        g_array_append_val(code, ((const Code *)first->body->code->pdata[i])->artifact);
    return trial_new(storage, record_copy(&case_row_schema, first), 0);
}

static bool suits_gdb(const char *name, const Failure *failure, const Case *test_case,
                      GError **error) {
    if (!test_case || test_case->refusal)
        return FAIL(error, "fault %s does not replay: %s", name,
                    test_case ? test_case->refusal : "it has no case");
    FOR_EACH (const Code, code, test_case->code)
        if (code->kind == CODE_BINARY)
            return true;
    return failure->kind == KIND_SIGNAL ||
           FAIL(error,
                "fault %s is in a script or in Java, which gdb cannot show; see `afid show %s`",
                name, name);
}

static Exit run_gdb(Trial *trial, const Failure *failure, char **gdb_arguments, GError **error) {
    trial->request.time_bound = MAX_SESSION_S * NS_PER_S;
    g_autoptr(ReplayOutcome) outcome = turn_into_gdb(trial, failure, gdb_arguments, error)
                                           ? relay_run(&trial->request, error)
                                           : NULL;
    if (outcome && (outcome->unsupported || outcome->report->detail))
        error_set(error, AFID_ERROR_FAILED, 0, "the sandbox could not go on: %s",
                  outcome->unsupported ? outcome->unsupported : outcome->report->detail);
    return !outcome || *error ? EXIT_TROUBLE : outcome->report->status == 0 ? EXIT_DONE : EXIT_NO;
}

static Exit debug_own(const char *id, char **gdb_arguments, GError **error) {
    g_auto(Subject) subject = {0};
    if (!subject_open(&subject, id, error))
        return EXIT_TROUBLE;
    const Context *context = &subject.context;
    Storage storage = {context->home, context->home_path, context->store};
    g_autofree char *name = context_name(context, subject.fault);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(Trial) trial = choose_trial(&storage, context, subject.fault, code);
    if (!suits_gdb(name, subject.fault->failure, trial ? trial->row->body : NULL, error))
        return EXIT_TROUBLE;
    g_autofree char *loose = replay_new_folder(context->home_path);
    trial->request.extra_blobs = loose;
    Exit result = add_sources(context, trial, code, error)
                      ? run_gdb(trial, subject.fault->failure, gdb_arguments, error)
                      : EXIT_TROUBLE;
    tree_remove(AT_FDCWD, loose);
    return result;
}

static bool add_tree(const Lab *lab, const Trial *trial, GError **error) {
    FOR_EACH_ENTRY (relative, const TreeFile, file, lab->trees[SIDE_BUGGY]) {
        g_autofree char *path = g_build_filename(trial->project->root, relative, NULL);
        g_autoptr(GBytes) bytes = history_blob(lab->history, file->blob, NULL);
        if (bytes && file->mode != HISTORY_SYMLINK &&
            !g_hash_table_contains(trial->request.code, path) &&
            !add_loose(&trial->request, trial->row->body, path, bytes, error))
            return false;
    }
    return true;
}

static Exit debug_bundle(const char *file, bool no_sandbox, char **gdb_arguments, GError **error) {
    g_auto(Labour) labour = {0};
    g_auto(Visit) visit = {0};
    if (!labour_start(&labour, PROVE_BUDGET_S, error) || !visit_is_safe(no_sandbox, error) ||
        !visit_begin(&visit, &labour, file, LEND_ALL, error))
        return EXIT_TROUBLE;
    Lab *lab = visit.lab;
    const Failure *failure = visit.crate->manifest->failure;
    g_autoptr(Report) report =
        suits_gdb(file, failure, lab_first_case(lab), error) ? lab_prepare(lab, error) : NULL;
    if (!report || report->ruling != RULING_PASS)
        error_set(error, AFID_ERROR_FAILED, 0, "%s", report ? report->reason : "");
    if (*error || !lab_build_side(lab, SIDE_BUGGY, error) ||
        !(lab->sides[SIDE_BUGGY] || FAIL(error, "the buggy side does not build")))
        return EXIT_TROUBLE;
    progress_release_signals();
    g_autoptr(Trial) trial = assembly_trial(lab->sides[SIDE_BUGGY], lab_first_case(lab));
    trial->request.cancel_fd = -1;
    return add_tree(lab, trial, error) ? run_gdb(trial, failure, gdb_arguments, error)
                                       : EXIT_TROUBLE;
}

static Exit run(char **arguments, GError **error) {
    char **gdb_arguments = arguments;
    while (*gdb_arguments && strcmp(*gdb_arguments, "--") != 0)
        gdb_arguments++;
    if (*gdb_arguments)
        *gdb_arguments++ = NULL;
    gboolean no_sandbox = FALSE;
    const GOptionEntry options[] = {VISIT_NO_SANDBOX(&no_sandbox), {0}};
    if (!cli_parse(&debug_command, arguments, options, 1, error))
        return EXIT_TROUBLE;
    return subject_is_bundle(arguments[1])
               ? debug_bundle(arguments[1], no_sandbox, gdb_arguments, error)
               : debug_own(arguments[1], gdb_arguments, error);
}

const Command debug_command = {"debug", "[ID|BUNDLE] [-- GDB-ARG...]",
                               "run gdb up to the failure, in the case's sandbox",
                               "afid debug 3 -- -batch -ex bt", run};

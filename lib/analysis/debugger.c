#include "analysis/debugger.h"

#include "lang/lang.h"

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
    /* The mtime is long ago, because gdb warns of a source that is newer than its program. */
    Input input = {.path = (char *)path,
                   .type = INPUT_FILE,
                   .use = USE_READ,
                   .mode = 0644,
                   .mtime = NS_PER_S,
                   .content = (char *)content};
    g_ptr_array_add(test_case->inputs, record_copy(&input_schema, &input));
}

static bool add_bytes(const ReplayRequest *request, Case *test_case, const char *path,
                      GBytes *bytes, GError **error) {
    g_autofree char *name = g_strdup_printf("%u", test_case->inputs->len);
    g_autofree char *file = g_build_filename(request->extra_blobs, name, NULL);
    gsize size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    add_input(test_case, path, name);
    return g_file_set_contents_full(file, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                    0600, error);
}

void debugger_use_case(DebugReplay *replay, const Runner *runner, Case *test_case,
                       const RunOptions *options) {
    replay->test_case = test_case;
    replay->request = runner_request(runner, test_case, options);
    replay->steadiness = options->steadiness;
}

bool debugger_add_source(const DebugReplay *replay, const char *relative, GBytes *bytes,
                         GError **error) {
    g_autofree char *path = g_build_filename(replay->request.root, relative, NULL);
    return g_hash_table_contains(replay->request.code, path) ||
           add_bytes(&replay->request, replay->test_case, path, bytes, error);
}

/* Adds the sources as the compiler read them, however they have been edited since. */
static bool add_sources(const Faults *faults, const DebugReplay *replay, const GArray *code,
                        GError **error) {
    g_autoptr(History) history = faults_history(faults, error);
    if (!history)
        return false;
    g_autoptr(Provenance) provenance = provenance_new(faults->store, code, error);
    FOR_EACH_ENTRY (relative, const char, blob, provenance->sources) {
        g_autoptr(GError) lost = NULL;
        g_autoptr(GBytes) bytes = *blob ? history_blob(history, blob, &lost) : NULL;
        error_pass_storage(error, lost);
        if (bytes && !debugger_add_source(replay, relative, bytes, error))
            return false;
    }
    FOR_EACH_ENTRY (path, const char, content, provenance->prebuilt)
        if (*content && !path_is_binary(path))
            add_input(replay->test_case, path, content);
    return !*error;
}

/* Appends to a sanitizer's options in the case's variables. The last of an option counts. */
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
    failure_add_breakpoints(failure, script);
    if (WIFEXITED(failure->status) && failure->kind != KIND_HANG)
        g_string_append(script, "catch syscall exit_group\n");
}

static char *script_for(const DebugReplay *replay, const Failure *failure, bool is_interactive) {
    GString *script = g_string_new(
        "handle SIGPIPE SIGUSR1 SIGUSR2 nostop noprint pass\n"
        "set disable-randomization off\nunset environment LINES\nunset environment COLUMNS\n");
    if (!is_interactive)
        g_string_append(
            script,
            "set editing off\nset height 0\nset width 0\nset confirm off\nset style enabled off\n");
    /* gdb runs this line in the shell that then becomes the program, so $$ is the program. */
    g_string_append_printf(
        script, "set exec-wrapper %s <" STDIN_PATH " \"$" SANDBOX_REWIND_VARIABLE "\"\n",
        failure->kind == KIND_HANG ? "$( (sleep " HANG_SECONDS "; kill -INT $$) >/dev/null 2>&1 & )"
                                   : "");
    add_stops(script, failure);
    g_string_append(script, "run\n");
    if (steadiness_is_flaky(&replay->steadiness))
        g_string_append_printf(
            script, "set $tries = 1\nwhile !$_isvoid($_exitcode) && $tries++ < %d\nrun\nend\n",
            2 * steadiness_streak(&replay->steadiness));
    return g_string_free(script, FALSE);
}

/* A crash may be deep in a library, so gdb is told to select the project's innermost frame. */
static char *command_to_find_site(const Failure *failure) {
    const Frame *site = failure_site(failure);
    bool is_plain =
        site && site->function && site != failure->frames->pdata[0] && failure->kind != KIND_HANG &&
        !site->function[strspn(site->function, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:")];
    return is_plain ? g_strconcat("frame function ", site->function, NULL) : NULL;
}

/* gdb has the terminal, so even what was typed reaches the program as a file. */
static bool add_stdin(const DebugReplay *replay, GError **error) {
    Case *test_case = replay->test_case;
    const char *content =
        test_case->stdin_kind == STDIN_TERMINAL ? test_case->typed : test_case->stdin_content;
    if (content)
        add_input(test_case, STDIN_PATH, content);
    return content || add_bytes(&replay->request, test_case, STDIN_PATH, NULL, error);
}

bool debugger_replace_command(DebugReplay *replay, const Failure *failure, DebuggerOptions options,
                              GError **error) {
    static const char *const sanitizers[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS",
                                             "MSAN_OPTIONS"};
    Case *test_case = replay->test_case;
    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (!gdb || !path_is_system(gdb))
        return FAIL(
            error,
            "gdb is not installed in the system's folders, which are all that the sandbox has");
    g_autofree char *script = script_for(replay, failure, options.is_interactive);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    if (!add_stdin(replay, error) || !add_bytes(&replay->request, test_case, SCRIPT, bytes, error))
        return false;
    /* LeakSanitizer cannot work under a debugger. */
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers) && failure->kind == KIND_SANITIZER; i++)
        add_options(test_case, sanitizers[i], "abort_on_error=1:halt_on_error=1:detect_leaks=0");

    g_autofree char *find_site = command_to_find_site(failure);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gdb", "-q", "-x", SCRIPT, find_site ? "-ex" : NULL, find_site,
                            NULL);
    g_strv_builder_addv(builder, (const char **)options.gdb_arguments);
    g_strv_builder_add_many(builder, "--args", test_case->program, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_ptr_array_remove_index(test_case->argv, 0);
    for (int i = 0; words[i]; i++)
        g_ptr_array_insert(test_case->argv, i, g_strdup(words[i]));
    string_replace(&test_case->program, g_steal_pointer(&gdb));
    test_case->stdin_kind = STDIN_TERMINAL;
    g_ptr_array_set_size(test_case->dialogue, 0);
    replay->request.time_bound = MAX_SESSION_S * NS_PER_S;
    return true;
}

/* Chooses a case on the last build on which one failed, and adds the artifacts that it runs to
 * `code`. If none has failed in the sandbox, chooses the first case with the code that it had. */
static Trial *choose_trial(const Storage *storage, const Fault *fault, GArray *code,
                           GError **error) {
    g_autoptr(GPtrArray) rows = store_cases(storage->store, fault->id, error);
    int64_t build = fault_buggy_build(fault);
    FOR_EACH (const CaseRow, row, rows) {
        g_autoptr(GPtrArray) verdicts = store_case_verdicts(storage->store, row->id, error);
        FOR_EACH (const Verdict, verdict, verdicts)
            if (verdict->build == build && verdict->result == RESULT_FAIL) {
                g_array_append_vals(code, verdict->code->data, verdict->code->len);
                return trial_new(storage, record_copy(&case_row_schema, row),
                                 build == row->found_build ? 0 : build, error);
            }
    }
    const CaseRow *first = rows->len > 0 ? rows->pdata[0] : NULL;
    for (guint i = 0; first && i < first->body->code->len; i++)
        g_array_append_val(code, ((const Code *)first->body->code->pdata[i])->artifact);
    return trial_new(storage, record_copy(&case_row_schema, first), 0, error);
}

bool debugger_can_show(const char *name, const Failure *failure, const Case *test_case,
                       GError **error) {
    if (!test_case || test_case->refusal)
        return FAIL(error, "fault %s does not replay: %s", name,
                    test_case ? test_case->refusal : "it has no case");
    FOR_EACH (const Code, code, test_case->code)
        if (code->kind == CODE_BINARY)
            return true;
    return failure->kind == KIND_SIGNAL ||
           FAIL(error,
                "fault %s is in a script or in bytecode, which gdb cannot show; see `afid show %s`",
                name, name);
}

DebugReplay *debugger_prepare(const Faults *faults, const Fault *fault, DebuggerOptions options,
                              GError **error) {
    g_autoptr(DebugReplay) replay = g_new0(DebugReplay, 1);
    replay->storage = (Storage){faults->home.fd, faults->home.path, faults->store};
    g_autofree char *name = faults_name(faults, fault);
    g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(int64_t));
    Trial *trial = replay->trial = choose_trial(&replay->storage, fault, code, error);
    if (!debugger_can_show(name, fault->failure, trial ? trial->row->body : NULL, error) ||
        !trial || *error)
        return NULL;
    debugger_use_case(replay, trial->runner, record_copy(&case_schema, trial->row->body),
                      &trial->options);
    replay->request.extra_blobs = replay->folder = replay_new_folder(faults->home.path);
    return add_sources(faults, replay, code, error) &&
                   debugger_replace_command(replay, fault->failure, options, error)
               ? g_steal_pointer(&replay)
               : NULL;
}

void debug_replay_free(DebugReplay *replay) {
    case_free(replay->test_case);
    g_clear_pointer(&replay->request.code, g_hash_table_unref);
    g_clear_pointer(&replay->trial, trial_free);
    if (replay->folder)
        tree_remove(AT_FDCWD, replay->folder);
    g_free(replay->folder);
    g_free(replay);
}

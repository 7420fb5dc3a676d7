/* Makes a case of one process and its children: its command, its code and its inputs. */
#include "capture/recording.h"

#include "base/program.h"
#include "capture/input_tree.h"

/* Files that the run did not read are kept too while that is cheap, because fixed code may read
 * them. */
#define MAX_UNREAD_FILE (INT64_C(1) << 20)
#define MAX_UNREAD_TOTAL (INT64_C(16) << 20)

static void refuse(Case *test_case, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void refuse(Case *test_case, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!test_case->refusal)
        test_case->refusal = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static bool is_stored_file(const Capture *capture, const InputNode *node) {
    return node->input->type == INPUT_FILE && !node->is_code && !node->denied &&
           !node->input->secret && settings_stores_input(capture->settings, node->input->path);
}

static bool is_needed(const Capture *capture, const InputNode *node) {
    return node->input->use == USE_READ && is_stored_file(capture, node);
}

static int64_t held_size(const InputNode *node) {
    return node->input->content ? node->input->size : stamp_held_size(&node->seen.stamp);
}

/* Returns the size of the inputs that were read, and refuses the case if that is over the limit. */
static int64_t check_size(const Capture *capture, const GPtrArray *nodes, Case *test_case) {
    const char *largest = "stdin";
    int64_t most = test_case->stdin_size;
    int64_t total = most;
    FOR_EACH (const InputNode, node, nodes) {
        int64_t held = is_needed(capture, node) ? held_size(node) : 0;
        total += held;
        largest = held > most ? node->input->path : largest;
        most = MAX(most, held);
    }
    if (total <= capture->settings->max_size)
        return total;
    g_autofree char *size = text_size(most);
    g_autofree char *all = text_size(total);
    g_autofree char *limit = text_size(capture->settings->max_size);
    g_autofree char *others = most < total ? g_strdup_printf(" of %s in all", all) : g_strdup("");
    refuse(test_case, "it needs %s (%s%s, over capture.max-size = %s)", largest, size, others,
           limit);
    return total;
}

static void keep_contents(const Capture *capture, const GPtrArray *nodes, Case *test_case) {
    int64_t space_left = capture->settings->max_size - check_size(capture, nodes, test_case);
    int64_t unread_left = MIN(space_left, MAX_UNREAD_TOTAL);
    FOR_EACH (InputNode, node, nodes) {
        Input *input = node->input;
        bool wanted =
            input->use == USE_CHANGED || node->named
                ? input->size <= space_left &&
                      (input->use == USE_CHANGED || input->size <= unread_left)
                : input->use == USE_PROBED && input->size <= MIN(unread_left, MAX_UNREAD_FILE);
        if (input->type == INPUT_FILE && input->use == USE_READ && !node->is_code &&
            !is_stored_file(capture, node))
            capture_log_path(capture, input->path,
                             node->denied ? "is not stored: the run could not read it"
                                          : "is not stored: it is excluded, or looks secret");
        if (test_case->refusal || !is_stored_file(capture, node) ||
            !(is_needed(capture, node) || wanted))
            continue;
        input->content = capture_keep(capture, &node->seen);
        if (input->content && node->seen.stamp.hole_mb > 0)
            input->size = spool_remove_holes(capture->writer, &input->content, input->holes);
        test_case->version = input->holes->len > 0 ? CASE_VERSION : test_case->version;
        if (input->content && !is_needed(capture, node)) {
            space_left -= input->size;
            unread_left -= input->size;
        }
        int cause = capture->trace->header->save_error;
        if (!input->content && is_needed(capture, node))
            refuse(test_case,
                   "%s changed during the run, and its old content could not be kept%s%s",
                   input->path, cause ? ": " : "", cause ? g_strerror(cause) : "");
    }
    /* On a file system that compresses, a file holds more than its space on disk. */
    check_size(capture, nodes, test_case);
}

static void pin_code(const Capture *capture, const GPtrArray *nodes, Case *test_case) {
    FOR_EACH (InputNode, node, nodes) {
        Code *code = code_new();
        code->path = g_strdup(node->input->path);
        code->kind = node->kind;
        code->mode = node->input->mode;
        code->version = stamp_version(&node->seen.stamp);
        code->modified = node->seen.stamp.mtime;
        code->content = node->kind == CODE_BINARY ? capture_pin(capture, &node->seen)
                                                  : capture_keep(capture, &node->seen);
        g_ptr_array_add(test_case->code, code);
    }
}

/* Adds stdin, the terminal and the network. Returns LogHeader.uses as of the last read of any of
 * them. */
static uint32_t take_streams(const Capture *capture, const Process *process, Case *test_case) {
    static const char *const names[] = {CASE_STDIN, CASE_TYPED, CASE_NETWORK};
    uint32_t uses[G_N_ELEMENTS(names)];
    uses[0] = capture_stdin(capture, process, test_case);
    uses[1] = capture_dialogue(capture, process, test_case);
    uses[2] = capture_network(capture, process, test_case);
    uint32_t latest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (uses[i] > latest) {
            latest = uses[i];
            string_replace(&test_case->last_input, g_strdup(names[i]));
        }
    return latest;
}

/* Moves the inputs into the case, and notes which was read last. `latest` is from take_streams. */
static void take_inputs(const GPtrArray *nodes, Case *test_case, uint32_t latest) {
    FOR_EACH (InputNode, node, nodes) {
        Input *input = node->input;
        if (input->use == USE_READ && input->type == INPUT_FILE && !node->is_code &&
            !node->denied && !input->secret && node->used > latest) {
            latest = node->used;
            string_replace(&test_case->last_input, g_strdup(input->path));
        }
        if (input->type == INPUT_SPECIAL && input->use == USE_READ)
            g_ptr_array_add(test_case->gaps,
                            g_strdup_printf("%s is a FIFO or a device", input->path));
        /* A replay owns all its files, which the run may not have. So the owner's permissions are
         * set to what the run could do. */
        if (node->denied)
            input->mode = 0;
        else if (input->type == INPUT_FOLDER || input->use == USE_READ)
            input->mode |= input->type == INPUT_FOLDER ? S_IRUSR | S_IXUSR : S_IRUSR;
        if (!node->is_code)
            g_ptr_array_add(test_case->inputs, g_steal_pointer(&node->input));
    }
}

static void describe_command(const Capture *capture, const Process *process, Case *test_case) {
    g_autofree char *given = process_path(process, process->given_path);
    Stamp named = stamp_of_path(AT_FDCWD, given, 0);
    /* The kernel has put a script's interpreter in front of the arguments. */
    bool as_given = !process->parent || stamp_same_file(&named, &process->stamp);
    test_case->program = g_strdup(as_given ? process->given_path : process->executable);
    strings_add_all(test_case->argv, process->arguments);
    if (test_case->argv->len == 0)
        g_ptr_array_add(test_case->argv, g_strdup(test_case->program));
    strings_add_all(test_case->variables, process->variables);
    test_case->cwd = g_canonicalize_filename(process->directory, "/");
    test_case->umask = process->start.inherited.umask & ACCESSPERMS;
    for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
        const struct rlimit *limit = &process->start.inherited.limits[resource];
        int64_t values[] = {(int64_t)limit->rlim_cur, (int64_t)limit->rlim_max};
        g_array_append_vals(test_case->limits, values, G_N_ELEMENTS(values));
    }
    test_case->duration = capture_time_to_end(capture, process, process->start.time);
}

static const char *why_unwatched(const Capture *capture, const Process *process) {
    if (process->flags & START_DENIED)
        return "seccomp is denied here";
    if (process->flags & START_OWN_FILTER)
        return "it inherited a seccomp filter";
    if (tool_is_debugger(process->given_path))
        return "it is a debugger";
    if (program_kind(AT_FDCWD, process->executable) == PROGRAM_UNWATCHABLE)
        return "it is setuid, unreadable or for another processor";
    return capture->trace->header->flags & LOG_NO_FILTER
               ? "the preload library cannot enter it"
               : "it is an installed program that the preload library cannot enter";
}

static void note_gaps(const Capture *capture, const Process *process, Case *test_case) {
    FOR_EACH (const Process, other, capture->trace->processes) {
        g_autofree char *gap = (other->flags & START_UNWATCHED) && !other->successor &&
                                       !other->call && process_within(other, process)
                                   ? g_strdup_printf("%s ran unwatched, as %s", other->executable,
                                                     why_unwatched(capture, other))
                                   : NULL;
        if ((other->flags & (START_OWN_FILTER | START_UNWATCHED)) == START_OWN_FILTER &&
            process_within(other, process))
            gap = g_strdup_printf(
                "%s installed a seccomp filter, so files were not watched from then on",
                other->executable);
        if (gap)
            strings_add_once(test_case->gaps, gap);
    }
    FOR_EACH (const char, argument, process->arguments)
        if (g_str_has_prefix(argument, "/dev/fd/"))
            g_ptr_array_add(test_case->gaps, g_strdup_printf("%s was not recorded", argument));
    if (capture->trace->header->flags & LOG_LOST_EVENTS)
        strings_add_once(test_case->gaps, "some of its file accesses could not be noted");
}

static void note_script_extensions(const Capture *capture, const Process *process,
                                   Case *test_case) {
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Process, other, capture->trace->processes)
        if (other->interpreter && !other->call && process_within(other, process))
            g_hash_table_add(used, (void *)language_of_interpreter(other->interpreter));
    GString *extensions = g_string_new(NULL);
    FOR_EACH_LANGUAGE (language)
        if (g_hash_table_contains(used, language) && language->names->loaded_extensions)
            g_string_append(extensions, language->names->loaded_extensions);
    test_case->script_extensions = g_string_free(extensions, extensions->len == 0);
}

/* A test runner's configuration decides which tests run, and how. So it is code, whose edits a
 * replay sees. It comes last, since the first code is taken for the program. */
static void take_runner_config(const Capture *capture, const Process *process, InputTree *tree,
                               Case *test_case) {
    FOR_EACH (const Process, other, capture->trace->processes)
        if (!test_case->config_files && process_within(other, process))
            test_case->config_files = g_strdup(framework_config_files(other));
    const char *root = capture->settings->root;
    FOR_EACH (InputNode, node, tree->nodes)
        if (framework_is_config(test_case, node->input->path) && is_needed(capture, node) &&
            (!root || path_below(node->input->path, root))) {
            node->is_code = true;
            node->kind = CODE_SCRIPT;
            g_ptr_array_add(tree->code, node);
        }
}

/* The file of --expect applies to a case only if that case wrote all of the command's stdout. */
static void keep_expected(const Capture *capture, Process *process, Case *test_case) {
    const Trace *trace = capture->trace;
    if (!(trace->header->flags & LOG_EXPECTS) ||
        (test_case->failure->kind != KIND_OUTPUT &&
         process_final(process) != process_final(trace->command)))
        return;
    g_autoptr(GBytes) bytes = capture_joined(capture, EVENT_EXPECTED);
    mask_bytes(capture->mask, MASK_INPUT, &bytes);
    test_case->expected =
        spool_keep_bytes(capture->writer, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    test_case->expected_name = capture_expected_name(capture);
}

/* Masks a kept file, and returns whether that changed it. */
static bool mask_kept_file(const Capture *capture, char **content, int64_t *size) {
    g_autoptr(GBytes) bytes = *content && !mask_is_empty(capture->mask)
                                  ? spool_kept_bytes(capture->writer, *content)
                                  : NULL;
    if (!mask_bytes(capture->mask, MASK_INPUT, &bytes))
        return false;
    spool_drop(capture->writer, content);
    *size = (int64_t)g_bytes_get_size(bytes);
    *content = spool_keep_bytes(capture->writer, g_bytes_get_data(bytes, NULL), (size_t)*size);
    return true;
}

static void keep_secrets_out(const Capture *capture, Case *test_case) {
    if (mask_kept_file(capture, &test_case->stdin_content, &test_case->stdin_size))
        strings_add_once(test_case->stand_ins, "its stdin");
    FOR_EACH (Input, input, test_case->inputs)
        if (mask_kept_file(capture, &input->content, &input->size))
            strings_add_once(test_case->stand_ins, input->path);
    case_mask(test_case, capture->mask);
    mask_add_fingerprints(capture->mask, test_case->fingerprints);
}

static void drop_content(const Content *content, void *writer) {
    spool_drop(writer, content->slot);
}

Case *capture_case(const Capture *capture, Process *process, Failure *failure, Since since) {
    g_autoptr(Case) test_case = case_new();
    test_case->version = CASE_VERSION_OF_PROCESS;
    test_case->failure = failure;
    test_case->naming = CASE_NAMING;
    g_autoptr(InputTree) tree = input_tree_new(capture, process, since);
    if (tree->code->len == 0)
        return NULL;
    describe_command(capture, process, test_case);
    test_case->follows_build = since == SINCE_BUILD;
    note_script_extensions(capture, process, test_case);
    input_tree_take_program_files(tree);
    take_runner_config(capture, process, tree, test_case);
    keep_expected(capture, process, test_case);
    test_case->by_test_runner =
        capture_is_in_test_run(process->successor ? process->successor : process);
    capture_test_facts(capture, process, test_case);
    strings_add_all(test_case->toolchains, capture->toolchains);
    FOR_EACH_LANGUAGE (language)
        if (language->why_unjudged && language->why_unjudged(process->executable))
            refuse(test_case, "%s", language->why_unjudged(process->executable));
    note_gaps(capture, process, test_case);
    pin_code(capture, tree->code, test_case);
    uint32_t streams_used = take_streams(capture, process, test_case);
    keep_contents(capture, tree->nodes, test_case);
    take_inputs(tree->nodes, test_case, streams_used);
    keep_secrets_out(capture, test_case);
    case_refuse_streams(test_case, capture->settings->blocking_problem);
    FOR_EACH (const char, gap, test_case->gaps)
        g_debug("the case of pid %d may not replay: %s", process->start.pid, gap);
    if (test_case->refusal) {
        g_debug("the case of pid %d will not replay: %s", process->start.pid, test_case->refusal);
        case_each_content(test_case, drop_content, capture->writer);
    } else if (!capture_compiling_runner(capture, process)) {
        capture_ambient(capture, process, test_case);
    }
    return g_steal_pointer(&test_case);
}

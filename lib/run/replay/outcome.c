#include "run/replay/outcome.h"

#include <sys/statvfs.h>

enum {
    MAX_HELD = 128 /* descriptors of inputs */
};

static Observation *observation_new(void) {
    Observation *observation = g_new0(Observation, 1);
    observation->touched = table_new(NULL);
    observation->read = table_new(NULL);
    observation->written = table_new((GDestroyNotify)g_bytes_unref);
    return observation;
}

static void observation_free(Observation *observation) {
    g_bytes_unref(observation->output);
    g_hash_table_unref(observation->touched);
    g_hash_table_unref(observation->read);
    g_hash_table_unref(observation->written);
    g_free(observation->errors);
    g_free(observation);
}

ReplayOutcome *outcome_new(const ReplayRequest *request) {
    ReplayOutcome *outcome = g_new0(ReplayOutcome, 1);
    outcome->code_used = g_ptr_array_new();
    outcome->scripts = strings_new();
    outcome->observation = request->observes ? observation_new() : NULL;
    outcome->added = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    return outcome;
}

ReplayOutcome *outcome_copy(const ReplayOutcome *outcome, GHashTable *code) {
    ReplayOutcome *copy = g_memdup2(outcome, sizeof *outcome);
    copy->report = record_copy(&sandbox_report_schema, outcome->report);
    copy->failure = record_copy(&failure_schema, outcome->failure);
    copy->code_used = g_ptr_array_new();
    FOR_EACH (const Code, used, outcome->code_used)
        g_ptr_array_add(copy->code_used, g_hash_table_lookup(code, used->path));
    copy->added = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    FOR_EACH (const Input, input, outcome->added)
        g_ptr_array_add(copy->added, record_copy(&input_schema, input));
    strings_add_all(copy->scripts = strings_new(), outcome->scripts);
    copy->tests = outcome->tests ? test_report_ref(outcome->tests) : NULL;
    copy->drift = outcome->drift ? g_array_ref(outcome->drift) : NULL;
    copy->unrecorded = g_strdup(outcome->unrecorded);
    copy->unsupported = g_strdup(outcome->unsupported);
    copy->unavailable = g_strdup(outcome->unavailable);
    copy->refused = g_strdup(outcome->refused);
    copy->last_opened = g_strdup(outcome->last_opened);
    return copy;
}

void outcome_note_refusal(ReplayOutcome *outcome, const char *text, const char *subject) {
    char *refusal = g_strconcat(text, subject, NULL);
    if (g_strcmp0(refusal, outcome->refused) != 0)
        g_debug("the replay is denied something: %s", refusal);
    string_replace(&outcome->refused, refusal);
}

void replay_outcome_free(ReplayOutcome *outcome) {
    sandbox_report_free(outcome->report);
    failure_free(outcome->failure);
    failure_free(outcome->process_failure);
    g_clear_pointer(&outcome->tests, test_report_unref);
    g_ptr_array_unref(outcome->code_used);
    g_ptr_array_unref(outcome->added);
    g_ptr_array_unref(outcome->scripts);
    g_clear_pointer(&outcome->drift, g_array_unref);
    g_clear_pointer(&outcome->observation, observation_free);
    g_free(outcome->unrecorded);
    g_free(outcome->unsupported);
    g_free(outcome->refused);
    g_free(outcome->unavailable);
    g_free(outcome->last_opened);
    g_free(outcome->build_errors);
    g_free(outcome);
}

Need observation_need(GHashTable *touched, const char *path) {
    return (Need)GPOINTER_TO_INT(g_hash_table_lookup(touched, path));
}

static void raise_need(GHashTable *touched, const char *path, Need need) {
    g_hash_table_replace(touched, g_strdup(path),
                         GINT_TO_POINTER(MAX(need, observation_need(touched, path))));
}

void observation_merge_paths(GHashTable *into, GHashTable *from) {
    FOR_EACH_ENTRY (path, void, need, from)
        raise_need(into, path, (Need)GPOINTER_TO_INT(need));
}

void observation_note_path(const Scratch *scratch, const char *path, Need need) {
    if (scratch->outcome->observation && !path_below(path, SANDBOX_TEST_FOLDER))
        raise_need(scratch->outcome->observation->touched, path, need);
}

/* Keeps a descriptor of the file, so that its access time can be read even if the program removes
 * or replaces it. */
void observation_note_opening(const Scratch *scratch, const char *path) {
    const Input *input =
        scratch->outcome->observation ? g_hash_table_lookup(scratch->inputs, path) : NULL;
    if (!input || !input->content || g_hash_table_size(scratch->opened) >= MAX_HELD ||
        g_hash_table_contains(scratch->opened, path))
        return;
    g_auto(Fd) dir = folder_open_parent(scratch->root, path);
    int fd = openat(dir, path_name(path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0)
        g_hash_table_insert(scratch->opened, g_strdup(path), GINT_TO_POINTER(fd + 1));
}

/* An input starts with an access time of zero, so any other shows that it was read. If the file is
 * gone, or the file system keeps no access times, opening it counts as reading it. */
static void find_read_inputs(const Scratch *scratch, Observation *observation) {
    struct statvfs disk;
    bool keeps_times = fstatvfs(scratch->root, &disk) == 0 && !(disk.f_flag & ST_NOATIME);
    FOR_EACH_ENTRY (path, const Input, input, scratch->inputs) {
        if (!input->content)
            continue;
        int held = GPOINTER_TO_INT(g_hash_table_lookup(scratch->opened, path)) - 1;
        g_auto(Fd) dir = held < 0 ? folder_open_parent(scratch->root, path) : -1;
        struct stat st;
        bool tells = held >= 0 ? fstat(held, &st) == 0
                               : fstatat(dir, path_name(path), &st, AT_SYMLINK_NOFOLLOW) == 0 &&
                                     timespec_to_ns(st.st_mtim) == input->mtime;
        if (keeps_times && tells ? st.st_atime != 0
                                 : observation_need(observation->touched, path) == NEED_CONTENT)
            set_add(observation->read, path);
    }
}

void observation_conclude(const Scratch *scratch, const Transcript *transcript,
                          const char *errors) {
    Observation *observation = scratch->outcome->observation;
    if (!observation)
        return;
    observation->output = g_bytes_new(transcript->heads[0]->str,
                                      MIN(transcript->heads[0]->len, OBSERVATION_MAX_OUTPUT));
    observation->errors = g_strdup(errors);
    find_read_inputs(scratch, observation);
    g_autoptr(GPtrArray) paths = table_sorted_keys(scratch->requested);
    FOR_EACH (const char, path, paths) {
        GBytes *bytes = g_hash_table_size(observation->written) < OBSERVATION_MAX_FILES
                            ? scratch_written_file(scratch, path, OBSERVATION_MAX_FILE)
                            : NULL;
        if (bytes)
            g_hash_table_insert(observation->written, g_strdup(path), bytes);
    }
}

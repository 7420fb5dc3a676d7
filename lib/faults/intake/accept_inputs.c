/* The first step of `afid accept` for an edit of a file that afid took for input.
 *
 * A fix is a change of code between two builds, under the same case. So the file becomes a script
 * of the fault's cases, and its old and its new content become one build each. The cases are then
 * replayed on those as on any others. */
#include "faults/intake/project_writer.h"

#include "faults/life/edited_inputs.h"
#include "store/blobs.h"

static Code *script_of(const Input *input) {
    Code *code = code_new();
    *code = (Code){.path = g_strdup(input->path),
                   .kind = CODE_SCRIPT,
                   .mode = input->mode,
                   .content = g_strdup(input->content),
                   .modified = input->mtime,
                   .was_input = true};
    return code;
}

static const Code *script_at(const GPtrArray *scripts, const char *path) {
    FOR_EACH (const Code, code, scripts)
        if (strcmp(code->path, path) == 0)
            return code;
    return NULL;
}

/* Returns the Code of the edited inputs, as they were when the cases failed. */
static GPtrArray *find_old_scripts(const ProjectWriter *writer, const Fault *fault) {
    GPtrArray *scripts = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
    g_autoptr(GHashTable) passes = latest_passes_read(writer->home);
    g_autoptr(GPtrArray) heads = store_case_heads(writer->store, fault->id, writer->error);
    FOR_EACH (const CaseRow, head, heads) {
        PassingRun pass = {writer->project->root, latest_passes_time(passes, head->command)};
        g_autoptr(CaseRow) row = pass.time > fault->last_seen && !head->origin
                                     ? store_case(writer->store, head->id, writer->error)
                                     : NULL;
        g_autoptr(GPtrArray) edited = row ? edited_inputs(&pass, row->body) : g_ptr_array_new();
        FOR_EACH (const Input, input, edited)
            if (input->holes->len == 0 && !script_at(scripts, input->path) &&
                !settings_excludes(writer->settings, input->path))
                g_ptr_array_add(scripts, script_of(input));
    }
    return scripts;
}

static GPtrArray *read_new_scripts(const ProjectWriter *writer, const GPtrArray *old) {
    GPtrArray *scripts = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
    FOR_EACH (const Code, earlier, old) {
        Stamp stamp = stamp_of_path(AT_FDCWD, earlier->path, 0);
        g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, earlier->path, &stamp);
        if (!bytes) {
            error_set(writer->error, AFID_ERROR_FAILED, errno, "cannot read %s", earlier->path);
            break;
        }
        Code *code = record_copy(&code_schema, earlier);
        string_replace(&code->content, blobs_put(writer->home, bytes, writer->error));
        code->mode = stamp.mode & ACCESSPERMS;
        code->version = stamp_version(&stamp);
        code->modified = stamp.mtime;
        g_ptr_array_add(scripts, code);
    }
    return scripts;
}

/* `id` is that of the row that holds the case's inputs, which for a member is its suite. */
static void move_to_code(const ProjectWriter *writer, int64_t id, const GPtrArray *scripts) {
    g_autoptr(CaseRow) row = store_case(writer->store, id, writer->error);
    if (!row)
        return;
    Case *test_case = row->body;
    for (guint i = test_case->inputs->len; i-- > 0;) {
        const Input *input = test_case->inputs->pdata[i];
        const Code *script = script_at(scripts, input->path);
        if (!script || input->type != INPUT_FILE)
            continue;
        g_ptr_array_add(test_case->code, record_copy(&code_schema, script));
        strings_add_once(row->places, script->path);
        if (g_strcmp0(test_case->last_input, script->path) == 0) {
            string_replace(&test_case->last_input, NULL);
            test_case->last_input_consumed = false;
        }
        g_ptr_array_remove_index(test_case->inputs, i);
    }
    /* A later run has the file as its input again, and must not take this case's place. */
    if (row->key)
        string_replace(&row->key, case_key(test_case));
    row->size = case_size(test_case);
    store_save_case(writer->store, row, writer->error);
}

static void accept_inputs(ProjectWriter *writer, Fault *fault) {
    g_autoptr(GPtrArray) old = find_old_scripts(writer, fault);
    g_autoptr(GPtrArray) new = read_new_scripts(writer, old);
    if (old->len == 0 || *writer->error)
        return;
    writer_add_unseen_code(writer, old, NULL, clock_now(CLOCK_REALTIME));
    writer_add_unseen_code(writer, new, NULL, clock_now(CLOCK_REALTIME));
    g_autoptr(GPtrArray) heads = store_case_heads(writer->store, fault->id, writer->error);
    FOR_EACH (const CaseRow, head, heads) {
        /* Minimizing has cut the very file down. */
        if (head->origin)
            store_delete_case(writer->store, head->id, writer->error);
        else
            move_to_code(writer, head->suite ? head->suite : head->id, old);
    }
    if (fault->obsolete)
        fault->state = STATE_OPEN;
    fault->obsolete = false;
    string_replace(&fault->reason, NULL);
    store_save_fault(writer->store, fault, writer->error);
    store_end_backoff(writer->store, fault->id, writer->error);
    writer->intake->life->has_unwatched_code = true;
}

bool intake_accept_inputs(Intake *intake, int64_t fault_id, GError **error) {
    Store *store = intake->life->storage.store;
    g_autoptr(Fault) fault = store_fault(store, fault_id, error);
    g_autoptr(Project) project = fault ? store_project(store, fault->project, error) : NULL;
    if (!project ||
        !(fault->obsolete || fault->state == STATE_OPEN || fault->state == STATE_REGRESSED))
        return !*error;
    g_auto(ProjectWriter) writer = project_writer(intake, NULL, error);
    life_begin(intake->life, error);
    if (writer_open(&writer, project->root))
        accept_inputs(&writer, fault);
    return life_commit_with_blobs(intake->life, error);
}

/* A failing run: finds the project and the builds that its code came from, and stores its files. */
#include "intake.h"

#include "base/paths.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "store/projects.h"
#include "util/sha256.h"

/* Turns the name of a file of the entry into the hash of a blob, or NULL if it is void. Returns
 * whether `mask`, which may be NULL, has changed the bytes. `size` may be NULL too. */
static bool store_content(Intake *intake, char **content, Mask *mask, int64_t *size) {
    g_autoptr(GBytes) bytes = spool_content(intake->reader, *content);
    bool is_masked = mask && mask_bytes(mask, MASK_INPUT, &bytes);
    if (is_masked && size)
        *size = (int64_t)g_bytes_get_size(bytes);
    string_replace(content,
                   bytes ? blobs_put(intake->daemon->storage.home, bytes, intake->error) : NULL);
    return is_masked;
}

typedef struct {
    Intake *intake;
    Case *test_case;
} Arrival;

static void store_case_content(const Content *content, void *context) {
    const Arrival *arrival = context;
    bool is_needed = !content->input || content->input->use == USE_READ;
    /* A command that ran outside the project was captured without the project's settings. */
    const Settings *settings = arrival->intake->settings;
    if (content->input ? !settings_stores_input(settings, content->input->path)
                       : arrival->test_case->refusal != NULL) {
        string_replace(content->slot, NULL);
        return;
    }
    store_content(arrival->intake, content->slot, content->size ? arrival->intake->mask : NULL,
                  content->size);
    if (!*content->slot && is_needed && !arrival->test_case->refusal)
        arrival->test_case->refusal =
            g_strdup_printf("%s was changed before afid could store it", content->what);
}

/* Whether the program has been copied along with its sources, and so is another project's. */
static bool is_in_copy_of_project(Store *store, const Artifact *original, const char *path) {
    g_autoptr(Project) project = store_project(store, original->project, store_pending(store));
    const char *relative = project ? path_below(original->place, project->root) : NULL;
    if (!relative || path_below(path, project->root) || !g_str_has_suffix(path, relative))
        return false;
    g_autofree char *copy = g_strndup(path, strlen(path) - strlen(relative));
    g_autoptr(GPtrArray) leaves = store_leaves(store, original->id, store_pending(store));
    FOR_EACH (const Edge, leaf, leaves) {
        g_autofree char *source = g_strconcat(copy, leaf->path, NULL);
        if (leaf->kind == EDGE_SOURCE && !path_is_header(source))
            return g_file_test(source, G_FILE_TEST_EXISTS);
    }
    return false;
}

/* The store has a program that holds a secret only in its masked form. */
static Artifact *find_masked_artifact(const Intake *intake, const Code *code, GBytes *original) {
    Store *store = intake->daemon->storage.store;
    g_autoptr(Artifact) same =
        store_find_artifact(store, code->path, code->version, NULL, store_pending(store));
    int64_t project = same ? same->project : intake->project ? intake->project->id : 0;
    g_autoptr(Mask) mask = intake_load_mask(intake->daemon, project);
    g_autoptr(GBytes) bytes = g_bytes_ref(original);
    if (!mask_bytes(mask, MASK_INPUT, &bytes))
        return NULL;
    g_autofree char *hash = bytes_sha256(bytes);
    return same ? g_steal_pointer(&same)
                : store_find_artifact(store, code->path, code->version, hash, store_pending(store));
}

static Artifact *artifact_of(Intake *intake, const Code *code) {
    Store *store = intake->daemon->storage.store;
    g_autoptr(GBytes) bytes = spool_content(intake->reader, code->content);
    g_autofree char *hash = bytes ? bytes_sha256(bytes) : NULL;
    g_autoptr(Artifact) found =
        code->kind == CODE_SCRIPT
            ? store_artifact_at(store, code->path, store_pending(store))
            : store_find_artifact(store, code->path, code->version, hash, store_pending(store));
    if (!found && bytes && code->kind != CODE_SCRIPT)
        found = find_masked_artifact(intake, code, bytes);
    if (!found || !found->runnable || is_in_copy_of_project(store, found, code->path) ||
        (code->kind == CODE_SCRIPT && g_strcmp0(found->content, hash) != 0))
        return NULL;
    /* The same bytes in another project, at a place of this one, were built here without afid. */
    g_autoptr(Artifact) local = strcmp(found->place, code->path) != 0
                                    ? store_artifact_at(store, code->path, store_pending(store))
                                    : NULL;
    return local && local->project != found->project ? NULL : g_steal_pointer(&found);
}

static char *root_around(Store *store, const Case *test_case, const Code *code) {
    g_autofree char *folder = g_path_get_dirname(code->path);
    g_autofree char *root = projects_root_of(store, folder, store_pending(store));
    g_autoptr(Project) known = root ? store_project_at(store, root, store_pending(store)) : NULL;
    bool was_named = strchr(test_case->argv->pdata[0], '/');
    FOR_EACH (const char, argument, test_case->argv)
        was_named |= code->kind != CODE_BINARY && argument_index > 0 &&
                     strcmp(path_name(argument), path_name(code->path)) == 0;
    if (root && (known || path_below(test_case->cwd, root) || was_named))
        return g_steal_pointer(&root);
    bool is_local = workspace_is_wide(test_case->cwd) ? strcmp(folder, test_case->cwd) == 0
                                                      : path_below(folder, test_case->cwd) != NULL;
    /* A run of a script is its first build. */
    if (!is_local && was_named && code->kind == CODE_SCRIPT &&
        strcmp(path_name(folder), "bin") != 0)
        return g_steal_pointer(&folder);
    return is_local ? g_strdup(test_case->cwd) : NULL;
}

/* The project that built the program; else the one that holds it, if the command ran in there. An
 * installed script, such as a test runner, is passed over for those that it loads. */
static char *find_root(Intake *intake, const Case *test_case) {
    Store *store = intake->daemon->storage.store;
    FOR_EACH (const Code, code, test_case->code) {
        g_autoptr(Artifact) artifact = code->kind == CODE_SCRIPT ? NULL : artifact_of(intake, code);
        artifact = artifact ? artifact : store_artifact_at(store, code->path, store_pending(store));
        g_autoptr(Project) project =
            artifact ? store_project(store, artifact->project, store_pending(store)) : NULL;
        if (project)
            return g_strdup(project->root);
    }
    FOR_EACH (const Code, code, test_case->code) {
        char *root = root_around(store, test_case, code);
        if (root || code->kind != CODE_SCRIPT)
            return root;
    }
    return NULL;
}

/* Code from elsewhere, like a vendored library, stays as it was in every replay. */
static void demote_to_input(const Intake *intake, Case *test_case, guint index) {
    g_autoptr(Code) code = g_ptr_array_steal_index(test_case->code, index);
    g_autoptr(GBytes) bytes =
        code->content ? blobs_get(intake->daemon->storage.home, code->content) : NULL;
    Input *input = code_as_input(code);
    input->size = bytes ? (int64_t)g_bytes_get_size(bytes) : 0;
    input->mtime = code->modified;
    g_ptr_array_add(test_case->inputs, input);
}

static void identify_code(Intake *intake, Case *test_case) {
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    bool any_built = false;
    FOR_EACH (Code, code, test_case->code) {
        g_autoptr(Artifact) artifact = artifact_of(intake, code);
        if (store_content(intake, &code->content, code->kind == CODE_SCRIPT ? NULL : intake->mask,
                          NULL))
            strings_add_once(test_case->stand_ins, CASE_PROGRAM);
        if (!artifact || artifact->project != intake->project->id)
            continue;
        if (!artifact->content && code->content) {
            artifact->content = g_strdup(code->content);
            store_save_artifact(intake->store, artifact, store_pending(intake->store));
        }
        code->artifact = artifact->id;
        code->place = strcmp(artifact->place, code->path) != 0 ? g_strdup(artifact->place) : NULL;
        any_built |= artifact->call != 0;
    }
    for (guint i = test_case->code->len; i-- > 0;) {
        Code *code = test_case->code->pdata[i];
        g_autoptr(Artifact) earlier =
            code->artifact
                ? NULL
                : store_artifact_at(intake->store, code->path, store_pending(intake->store));
        bool is_own = earlier || test_case->code->len == 1 ||
                      (path_below(code->path, intake->project->root) &&
                       (code->kind == CODE_SCRIPT || !any_built));
        if (!code->artifact && is_own)
            g_ptr_array_add(unseen, code);
        else if (!code->artifact)
            demote_to_input(intake, test_case, i);
    }
    if (unseen->len > 0)
        intake_unseen_code(intake, unseen, test_case->argv, intake->reader->entry->started);
}

static char *run_key_of(const CaseRow *row) {
    const Case *test_case = row->body;
    g_autoptr(GString) text = g_string_new(row->key);
    g_autofree char *symptom =
        failure_signature(test_case->failure, case_program(test_case), test_case->argv);
    g_string_append(text, symptom);
    FOR_EACH (const Code, code, test_case->code)
        g_string_append_printf(text, " %" G_GINT64_FORMAT, code->artifact);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

void intake_case(Daemon *daemon, const SpoolReader *reader, const char *run, Case *test_case,
                 CaseStatus status, GError **error) {
    g_auto(Intake) intake = {.daemon = daemon, .reader = reader, .error = error};
    char *root = find_root(&intake, test_case);
    if (!root || !intake_open(&intake, root))
        return;
    case_refuse_streams(test_case, intake.settings->blocking_problem);
    if (test_case->stdin_path && !test_case->refusal &&
        settings_excludes(intake.settings, test_case->stdin_path))
        test_case->refusal =
            g_strdup_printf("its stdin was %s, which is excluded", test_case->stdin_path);
    case_each_content(test_case, store_case_content, &(Arrival){&intake, test_case});
    /* The run did not know the values that were compiled into its program. */
    case_mask(test_case, intake.mask);
    mask_add_fingerprints(intake.mask, test_case->fingerprints);
    identify_code(&intake, test_case);

    g_autoptr(CaseRow) row = case_row_new();
    g_autoptr(BuildRow) last =
        store_last_build(intake.store, intake.project->id, store_pending(intake.store));
    FOR_EACH (const Code, code, test_case->code) {
        g_autoptr(Artifact) artifact =
            store_artifact(intake.store, code->artifact, store_pending(intake.store));
        row->found_build = MAX(row->found_build, artifact ? artifact->build : 0);
        strings_add_once(row->places, code->place ? code->place : code->path);
    }
    row->project = intake.project->id;
    row->status = status;
    row->tentative = test_case->tentative;
    row->body = record_copy(&case_schema, test_case);
    row->key = case_key(test_case);
    row->run_key = run_key_of(row);
    row->run = g_strdup(run);
    row->size = case_size(test_case);
    row->seen_build = last ? last->id : 0;
    if (!*error)
        faults_add_case(daemon, row, reader->entry->started);
}

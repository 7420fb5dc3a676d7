/* Stores a failing run as a case. It finds the project and the builds that the run's code came
 * from, and copies the run's files from the spool entry into blobs. */
#include "faults/intake/project_writer.h"

#include "base/failure_words.h"
#include "lang/lang.h"
#include "lang/printed_results.h"
#include "project/workspace.h"
#include "store/blobs.h"
#include "store/projects.h"
#include "util/sha256.h"

/* Stores a file of the entry as a blob, and replaces its name by the blob's hash, or by NULL if the
 * file is lost. Returns whether `mask` has changed the bytes. `mask` and `size` may be NULL. */
static bool store_content(ProjectWriter *writer, char **content, Mask *mask, int64_t *size) {
    g_autoptr(GBytes) bytes = spool_content(writer->reader, *content);
    bool is_masked = mask && mask_bytes(mask, MASK_INPUT, &bytes);
    if (is_masked && size)
        *size = (int64_t)g_bytes_get_size(bytes);
    string_replace(content, bytes ? blobs_put(writer->home, bytes, writer->error) : NULL);
    return is_masked;
}

typedef struct {
    ProjectWriter *writer;
    Case *test_case;
} CaseContents;

static void store_case_content(const Content *content, void *context) {
    const CaseContents *contents = context;
    bool is_needed = !content->input || content->input->use == USE_READ;
    /* A command that ran outside the project was captured without the project's settings. */
    const Settings *settings = contents->writer->settings;
    if (content->input ? !settings_stores_input(settings, content->input->path)
                       : contents->test_case->refusal != NULL) {
        g_debug("%s is not stored: %s", content->what,
                content->input ? "the settings exclude it" : "the case cannot be replayed");
        string_replace(content->slot, NULL);
        return;
    }
    store_content(contents->writer, content->slot, content->size ? contents->writer->mask : NULL,
                  content->size);
    if (!*content->slot && is_needed && !contents->test_case->refusal)
        contents->test_case->refusal =
            g_strdup_printf("%s was changed before afid could store it", content->what);
}

/* Whether the program has been copied along with its sources, and so is another project's. */
static bool is_in_copy_of_project(Store *store, const Artifact *original, const char *path,
                                  GError **error) {
    g_autoptr(Project) project = store_project(store, original->project, error);
    const char *relative = project ? path_below(original->place, project->root) : NULL;
    if (!relative || path_below(path, project->root) || !g_str_has_suffix(path, relative))
        return false;
    g_autofree char *copy = g_strndup(path, strlen(path) - strlen(relative));
    g_autoptr(GPtrArray) leaves = store_leaves(store, original->id, error);
    FOR_EACH (const Edge, leaf, leaves) {
        g_autofree char *source = g_strconcat(copy, leaf->path, NULL);
        if (leaf->kind == EDGE_SOURCE && !path_is_header(source))
            return g_file_test(source, G_FILE_TEST_EXISTS);
    }
    return false;
}

/* Returns the recorded output that this code is, or NULL. `hash` is that of its bytes. Without one,
 * a program is known only by its device, inode, size and time. */
static Artifact *find_artifact(const ProjectWriter *writer, const Code *code, const char *hash) {
    Store *store = writer->store;
    g_autoptr(Artifact) found =
        code->kind == CODE_SCRIPT
            ? store_artifact_at(store, code->path, writer->error)
            : store_find_artifact(store, code->path, code->version, hash, writer->error);
    if (!found || !found->runnable ||
        is_in_copy_of_project(store, found, code->path, writer->error) ||
        (code->kind == CODE_SCRIPT && g_strcmp0(found->content, hash) != 0))
        return NULL;
    /* Another project has built the same bytes, but this place has held outputs of its own project.
     * So this program was built here without afid. */
    g_autoptr(Artifact) local = strcmp(found->place, code->path) != 0
                                    ? store_artifact_at(store, code->path, writer->error)
                                    : NULL;
    return local && local->project != found->project ? NULL : g_steal_pointer(&found);
}

/* For each Code of the case: the Artifact that has its bytes, or NULL. */
static GPtrArray *find_artifacts(const ProjectWriter *writer, const Case *test_case) {
    GPtrArray *artifacts = g_ptr_array_new_with_free_func((GDestroyNotify)artifact_free);
    FOR_EACH (const Code, code, test_case->code) {
        g_autoptr(GBytes) bytes = spool_content(writer->reader, code->content);
        g_autofree char *hash = bytes ? bytes_sha256(bytes) : NULL;
        g_ptr_array_add(artifacts, find_artifact(writer, code, hash));
    }
    return artifacts;
}

/* The root for code that no project has built, or NULL if the code is not the developer's. */
static char *root_around(Store *store, const Case *test_case, const Code *code, GError **error) {
    g_autofree char *folder = g_path_get_dirname(code->path);
    g_autofree char *root = projects_root_of(store, folder, error);
    g_autoptr(Project) known = root ? store_project_at(store, root, error) : NULL;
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

/* Returns the root of the project that built the program, or else of the one that holds it. An
 * installed script, such as a test runner, is passed over for the scripts that it loads. */
static char *find_root(const ProjectWriter *writer, const Case *test_case,
                       const GPtrArray *artifacts) {
    FOR_EACH (const Code, code, test_case->code) {
        const Artifact *exact = code->kind == CODE_SCRIPT ? NULL : artifacts->pdata[code_index];
        g_autoptr(Artifact) similar = exact ? NULL : find_artifact(writer, code, NULL);
        if (!exact && !similar)
            similar = store_artifact_at(writer->store, code->path, writer->error);
        const Artifact *artifact = exact ? exact : similar;
        g_autoptr(Project) project =
            artifact ? store_project(writer->store, artifact->project, writer->error) : NULL;
        if (project)
            return g_strdup(project->root);
    }
    FOR_EACH (const Code, code, test_case->code) {
        char *root = root_around(writer->store, test_case, code, writer->error);
        if (root || code->kind != CODE_SCRIPT)
            return root;
    }
    return NULL;
}

/* Code that the project does not build, such as a vendored library, becomes an input. So it is the
 * same in every replay. */
static void demote_to_input(const ProjectWriter *writer, Case *test_case, guint index) {
    g_autoptr(Code) code = g_ptr_array_steal_index(test_case->code, index);
    g_autoptr(GBytes) bytes =
        code->content ? blobs_read(writer->home, code->content, writer->error) : NULL;
    Input *input = code_as_input(code);
    input->size = bytes ? (int64_t)g_bytes_get_size(bytes) : 0;
    input->mtime = code->modified;
    g_ptr_array_add(test_case->inputs, input);
}

/* Stores the case's code, and links each piece to its artifact. Takes those out of `artifacts`. */
static void store_code(ProjectWriter *writer, Case *test_case, GPtrArray *artifacts) {
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    bool any_built = false;
    FOR_EACH (Code, code, test_case->code) {
        g_autoptr(Artifact) artifact = g_steal_pointer(&artifacts->pdata[code_index]);
        if (store_content(writer, &code->content, code->kind == CODE_SCRIPT ? NULL : writer->mask,
                          NULL)) {
            strings_add_once(test_case->stand_ins, CASE_PROGRAM);
            /* It holds a secret, so the store has it in its masked form only. */
            artifact = artifact ? artifact : find_artifact(writer, code, NULL);
            artifact = artifact ? artifact : find_artifact(writer, code, code->content);
        }
        if (!artifact || artifact->project != writer->project->id)
            continue;
        if (!artifact->content && code->content) {
            artifact->content = g_strdup(code->content);
            store_save_artifact(writer->store, artifact, writer->error);
        }
        code->artifact = artifact->id;
        code->place = strcmp(artifact->place, code->path) != 0 ? g_strdup(artifact->place) : NULL;
        any_built |= artifact->call != 0;
    }
    for (guint i = test_case->code->len; i-- > 0;) {
        Code *code = test_case->code->pdata[i];
        g_autoptr(Artifact) earlier =
            code->artifact ? NULL : store_artifact_at(writer->store, code->path, writer->error);
        bool is_own = earlier || test_case->code->len == 1 ||
                      (path_below(code->path, writer->project->root) &&
                       (code->kind == CODE_SCRIPT || !any_built));
        if (!code->artifact && is_own)
            g_ptr_array_add(unseen, code);
        else if (!code->artifact)
            demote_to_input(writer, test_case, i);
    }
    if (unseen->len > 0)
        writer_add_unseen_code(writer, unseen, test_case->argv, writer->reader->entry->started);
}

/* The recorder has judged the program by its name and by how it was run. Its sources are known only
 * here. */
static void find_role(const ProjectWriter *writer, Case *test_case, const Artifact *program) {
    if (!program || test_case->role == ROLE_TEST || test_case->name)
        return;
    g_autoptr(GPtrArray) leaves = store_leaves(writer->store, program->id, writer->error);
    FOR_EACH (const Edge, leaf, leaves)
        if (leaf->kind == EDGE_SOURCE && !path_is_header(leaf->path) &&
            (settings_is_test_path(writer->settings, leaf->path) ||
             (test_case->role == ROLE_TAKES_NOTHING && path_is_named_like_test(leaf->path))))
            test_case->role = ROLE_TEST;
}

/* Equal for two runs that have the same inputs, code and symptom. */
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

void intake_add_case(Intake *intake, const SpoolReader *reader, const char *run, Case *test_case,
                     CaseStatus status, GError **error) {
    g_auto(ProjectWriter) writer = project_writer(intake, reader, error);
    writer_find_compiled_scripts(&writer, test_case);
    g_autoptr(GPtrArray) artifacts = find_artifacts(&writer, test_case);
    g_autofree char *root = find_root(&writer, test_case, artifacts);
    if (!root && !*error)
        g_debug("the failure of %s is no case: no project has built that program, and it is not "
                "in the folder where it ran",
                case_program(test_case));
    if (!root || !writer_open(&writer, root))
        return;
    find_role(&writer, test_case, artifacts->pdata[0]);
    if (case_may_be_no_test(test_case) && test_case->role != ROLE_TEST && reader->entry->ok) {
        g_debug("%s is no case: it printed words of failure, but is no test",
                case_program(test_case));
        return;
    }
    case_refuse_streams(test_case, writer.settings->blocking_problem);
    if (test_case->stdin_path && !test_case->refusal &&
        settings_excludes(writer.settings, test_case->stdin_path))
        test_case->refusal =
            g_strdup_printf("its stdin was %s, which is excluded", test_case->stdin_path);
    case_each_content(test_case, store_case_content, &(CaseContents){&writer, test_case});
    /* The recorder could not mask the secrets that a build has compiled into the program. */
    case_mask(test_case, writer.mask);
    mask_add_fingerprints(writer.mask, test_case->fingerprints);
    store_code(&writer, test_case, artifacts);

    g_autoptr(CaseRow) row = case_row_new();
    g_autoptr(BuildRow) last = store_last_build(writer.store, writer.project->id, error);
    FOR_EACH (const Code, code, test_case->code) {
        g_autoptr(Artifact) artifact = store_artifact(writer.store, code->artifact, error);
        row->found_build = MAX(row->found_build, artifact ? artifact->build : 0);
        strings_add_once(row->places, code->place ? code->place : code->path);
    }
    row->project = writer.project->id;
    row->status = status;
    row->tentative = test_case->tentative;
    row->body = record_copy(&case_schema, test_case);
    row->key = case_key(test_case);
    row->run_key = run_key_of(row);
    row->run = g_strdup(run);
    row->size = case_size(test_case);
    row->seen_build = last ? last->id : 0;
    if (!*error)
        cases_add(intake->life, row, reader->entry->started, error);
}

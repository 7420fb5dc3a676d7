/* Finds the programs and scripts of cases that have changed without the wrapper: a script was
 * saved, or a program was rebuilt by a bare compiler. */
#include "faults/intake/project_writer.h"

#include "lang/lang.h"
#include "project/quota.h"
#include "store/blobs.h"

/* Returns the code at that place with its bytes in a blob, or NULL if it has not changed. */
static Code *read_if_changed(const Storage *storage, const Settings *settings, const char *place,
                             GError **error) {
    g_autoptr(Artifact) known = store_artifact_at(storage->store, place, error);
    if (*error)
        return NULL;
    Stamp stamp = stamp_of_path(AT_FDCWD, place, 0);
    g_autofree char *version = stamp_version(&stamp);
    /* A suite watches the compiled sources of its failed tests, only to see them deleted. */
    bool is_source = language_is_compiled_source(place) && !path_is_script(place);
    if (is_source && stamp.mode != 0)
        return NULL;
    if ((known ? known->kind == CODE_SCRIPT && known->content : is_source) && stamp.mode == 0) {
        Code *deleted = code_new();
        *deleted = (Code){.path = g_strdup(place), .kind = CODE_SCRIPT};
        return deleted;
    }
    /* A replay looked for a script here, and now it has been written. */
    if (!known && (path_is_script(place) || framework_is_config(NULL, place))) {
        known = artifact_new();
        known->kind = CODE_SCRIPT;
    }
    /* An editor empties a file before it writes it, but a new script may be meant to be empty. */
    if (!known || !S_ISREG(stamp.mode) || (stamp.size == 0 && known->content) ||
        g_strcmp0(version, known->version) == 0 ||
        (known->kind == CODE_SCRIPT && settings_excludes(settings, place)))
        return NULL;
    g_autoptr(GBytes) bytes = file_read_steady(AT_FDCWD, place, &stamp);
    g_autoptr(Mask) mask =
        known->kind != CODE_SCRIPT ? intake_load_mask(storage, known->project, error) : NULL;
    if (mask)
        mask_bytes(mask, MASK_INPUT, &bytes);
    g_autofree char *hash = bytes && !*error ? blobs_put(storage->home, bytes, error) : NULL;
    /* A linker makes its output executable only when it has finished. */
    if (!hash || g_strcmp0(hash, known->content) == 0 ||
        (known->kind == CODE_BINARY && (known->mode & ~stamp.mode & S_IXUSR)))
        return NULL;
    Code *code = code_new();
    *code = (Code){.path = g_strdup(place),
                   .kind = known->kind,
                   .mode = stamp.mode & ACCESSPERMS,
                   .content = g_steal_pointer(&hash),
                   .version = stamp_version(&stamp),
                   .modified = stamp.mtime};
    return code;
}

CodeCheck intake_check_code(Intake *intake, const Project *project, GHashTable *places) {
    const Storage *storage = &intake->life->storage;
    g_autoptr(Settings) settings = settings_load(project->root);
    g_autofree char *shortage =
        quota_shortage(storage->home, settings, (DiskUsage){quota_usage(storage->home).used, 0});
    if (shortage) {
        g_debug("changes to the code of %s are not looked for: %s", project->root, shortage);
        return CODE_CHECK_UNCHANGED;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func((GDestroyNotify)code_free);
    FOR_EACH_ENTRY (place, void, value, places) {
        Code *code = read_if_changed(storage, settings, place, &error);
        if (code)
            g_ptr_array_add(changed, code);
    }
    /* If the project's folder is gone, it may only have been moved: its scripts are not deleted. */
    if ((changed->len == 0 && !error) || !g_file_test(project->root, G_FILE_TEST_IS_DIR))
        return CODE_CHECK_UNCHANGED;
    /* The entry of a wrapped build will describe the change exactly. This is asked after the files
     * were read, so that no build can have begun in between. */
    if (intake_sees_build(storage->home, 0) || intake_has_entries(intake))
        return CODE_CHECK_BUILDING;
    g_auto(ProjectWriter) writer = project_writer(intake, NULL, &error);
    life_begin(intake->life, &error);
    if (writer_open(&writer, project->root))
        writer_add_unseen_code(&writer, changed, NULL, clock_now(CLOCK_REALTIME));
    if (life_commit_with_blobs(intake->life, &error))
        return CODE_CHECK_STORED;
    intake_block(intake, project->root, error);
    return CODE_CHECK_BLOCKED;
}

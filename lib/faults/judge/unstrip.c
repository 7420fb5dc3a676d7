/* A program that was linked with -s, or stripped, has no names for its stack. So when one fails,
 * its recorded build is repeated, which never strips (run/build/flags.c). If that gives the same
 * machine code, the result is kept as Artifact.unstripped, and is replayed in its place from then
 * on. */
#include "faults/prove/recorded_recipe.h"

#include "store/blobs.h"

#include <elf.h>

enum {
    TIME_LIMIT_S = 600,
    HEADERS_SIZE = 1024, /* these bytes have the build ID, and tell of the symbols */
};

/* Copies out the segment with that index. Returns false if there is none. */
static bool read_segment(GBytes *program, guint index, Elf64_Phdr *segment) {
    Elf64_Ehdr header;
    const void *start = g_bytes_get_region(program, sizeof header, 0, 1);
    if (!start)
        return false;
    memcpy(&header, start, sizeof header);
    const char *table =
        header.e_ident[EI_CLASS] == ELFCLASS64 && index < header.e_phnum
            ? g_bytes_get_region(program, sizeof *segment, header.e_phoff, index + 1)
            : NULL;
    if (table)
        memcpy(segment, table + index * sizeof *segment, sizeof *segment);
    return table != NULL;
}

static const char *bytes_of(GBytes *program, const Elf64_Phdr *segment) {
    return g_bytes_get_region(program, 1, segment->p_offset, segment->p_filesz);
}

/* Constants may hold the time of the build, so only their size is compared. */
static bool loads_alike(GBytes *stripped, GBytes *whole) {
    guint index = 0;
    for (Elf64_Phdr a, b; read_segment(stripped, index, &a); index++) {
        if (a.p_type != PT_LOAD)
            continue;
        if (!read_segment(whole, index, &b) || a.p_vaddr != b.p_vaddr || a.p_filesz != b.p_filesz ||
            !bytes_of(stripped, &a) || !bytes_of(whole, &b))
            return false;
        size_t skipped = a.p_offset == 0 ? MIN(HEADERS_SIZE, a.p_filesz) : 0;
        if (a.p_flags != PF_R && memcmp(bytes_of(stripped, &a) + skipped,
                                        bytes_of(whole, &b) + skipped, a.p_filesz - skipped) != 0)
            return false;
    }
    return index > 0;
}

/* Returns the program as its recipe builds it from its revision. */
static GBytes *rebuild(const Trial *trial, const Storage *storage, const Artifact *artifact,
                       const Budget *budget, GError **error) {
    g_autoptr(History) history =
        history_open(storage->home_path, trial->project->id, HISTORY_READ, error);
    g_autoptr(BuildRow) build =
        history ? store_build(storage->store, artifact->build, error) : NULL;
    g_autoptr(GHashTable) tree = build ? history_tree(history, build->revision, error) : NULL;
    if (!tree)
        return NULL;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_val(ids, artifact->id);
    RunContext context = trial->context;
    context.budget = budget;
    context.history = history;
    g_autoptr(Runner) runner = runner_new(&context);
    runner_add_recipe(runner, recorded_recipe(storage, context.root, ids, error), BUILD_BY_CALLS);
    if (!runner_build(runner, tree, 0, error))
        return NULL;
    if (runner->build_failure)
        return FAIL_WITH(NULL, error, "%s", runner->build_failure);
    ReplayRequest request = runner_request(runner, trial->row->body, &trial->options);
    g_autoptr(GHashTable) built = request.code;
    const Code *code = g_hash_table_lookup(built, artifact->place);
    return replay_read_content(&request, code ? code->content : NULL, error);
}

/* Returns the new Artifact.unstripped, or NULL if the artifact is to stay as it is. */
static char *unstrip(const Trial *trial, int64_t id) {
    g_autoptr(GError) error = NULL;
    Storage storage = *trial->storage;
    g_autoptr(Store) store = storage.store = store_open(storage.home_path, STORE_READ, &error);
    g_autoptr(Artifact) artifact = store ? store_artifact(store, id, &error) : NULL;
    if (!artifact || !artifact->call || !artifact->content || artifact->unstripped)
        return NULL;
    g_autoptr(Budget) budget =
        budget_start((Effort){trial->options.cancel_fd, TIME_LIMIT_S * NS_PER_S, NULL}, &error);
    g_autoptr(GBytes) whole = budget ? rebuild(trial, &storage, artifact, budget, &error) : NULL;
    g_autoptr(GBytes) stripped = whole ? blobs_read(storage.home, artifact->content, &error) : NULL;
    if (stripped && loads_alike(stripped, whole))
        return blobs_put(storage.home, whole, NULL);
    g_debug("%s cannot be built with its symbols: %s", artifact->place,
            error ? error->message : "that gives other code");
    /* After trouble of afid's own, or a cancelled trial, the next failure tries again. */
    bool is_cancelled = !budget || (!budget_remains(budget, NULL) && !budget_has_run_out(budget));
    return error_is_storage(error) || is_cancelled ? NULL : g_strdup("");
}

static bool has_symbol_table(GBytes *program) {
    Elf64_Ehdr header = {0};
    const void *start = g_bytes_get_region(program, sizeof header, 0, 1);
    if (start)
        memcpy(&header, start, sizeof header);
    const char *table =
        g_bytes_get_region(program, sizeof(Elf64_Shdr), header.e_shoff, header.e_shnum);
    for (guint i = 0; table && i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, table + i * sizeof section, sizeof section);
        if (section.sh_type == SHT_SYMTAB)
            return true;
    }
    return false;
}

static bool has_nameless_frame(const Failure *failure, const char *module) {
    for (guint i = 0; failure && i < failure->frames->len; i++) {
        const Frame *frame = failure->frames->pdata[i];
        /* A runtime's own report may not name the modules. */
        if (!frame->function && (!frame->module || strcmp(frame->module, module) == 0))
            return true;
    }
    return false;
}

static bool has_failed_in_stripped(const Trial *trial, const Code *code) {
    const ReplayOutcome *outcome = trial->outcome;
    bool is_nameless = has_nameless_frame(outcome->failure, code->path);
    for (guint i = 0; outcome->tests && i < outcome->tests->results->len; i++)
        is_nameless |= has_nameless_frame(
            ((const TestResult *)outcome->tests->results->pdata[i])->failure, code->path);
    g_autoptr(GBytes) bytes = is_nameless && code->kind == CODE_BINARY && code->content
                                  ? blobs_read(trial->storage->home, code->content, NULL)
                                  : NULL;
    return bytes && !has_symbol_table(bytes);
}

bool unstrip_failed_code(Trial *trial) {
    bool has_changed = false;
    for (guint i = 0; trial->outcome && i < trial->outcome->code_used->len; i++) {
        const Code *used = trial->outcome->code_used->pdata[i];
        char *blob = has_failed_in_stripped(trial, used) ? unstrip(trial, used->artifact) : NULL;
        if (!blob)
            continue;
        g_hash_table_insert(trial->unstripped, GSIZE_TO_POINTER(used->artifact), blob);
        FOR_EACH (Code, code, trial->runner->code)
            if (*blob && code->artifact == used->artifact) {
                string_replace(&code->content, g_strdup(blob));
                has_changed = true;
            }
    }
    return has_changed;
}

/* Turns a draft that has been surveyed into a bundle that is disguised, proven and packed. */
#include "export_parts.h"

#include "blobs.h"
#include "files.h"
#include "paths.h"

#include <fcntl.h>
#include <unistd.h>

#define PACKED "packed" BUNDLE_EXTENSION

typedef struct {
    const Draft *draft;
    const Disguise *disguise;
    const Crate *crate;
    GHashTable *renamed; /* by hash: that of the content in disguise */
    GError **error;
} Dresser;

static void dress_content(const Content *content, void *context) {
    const Dresser *dresser = context;
    g_autoptr(GBytes) original = bundle_blob(dresser->draft->crate, *content->slot);
    g_autoptr(GBytes) bytes =
        original ? disguise_bytes(dresser->disguise, original, content->is_rigid) : NULL;
    char *hash = bytes ? blobs_put(dresser->crate->folder, bytes, dresser->error) : NULL;
    if (!hash) {
        error_set(dresser->error, AFID_ERROR_FAILED, 0, "cannot read %s", content->what);
        return;
    }
    g_hash_table_replace(dresser->renamed, *content->slot, g_strdup(hash));
    *content->slot = hash;
    if (content->size)
        *content->size = (int64_t)g_bytes_get_size(bytes);
}

static void dress_text(char **slot, void *context) {
    string_replace(slot, disguise_text(((const Dresser *)context)->disguise, *slot));
}

/* A fault of kind `output` is known by the hash of what was expected. */
static void rename_expected(const Dresser *dresser, Failure *failure, char **signature) {
    const char *hash =
        failure->expected ? g_hash_table_lookup(dresser->renamed, failure->expected) : NULL;
    char *place = hash && signature ? strstr(*signature, failure->expected) : NULL;
    if (place)
        memcpy(place, hash, BUNDLE_UID_LENGTH);
    if (hash)
        string_replace(&failure->expected, g_strdup(hash));
}

/* A symlink on the way to the home folder leads nowhere once all its paths are one. */
static bool leads_home(const Dresser *dresser, const char *path) {
    const char *home = disguise_home(dresser->disguise);
    return home && path_below(home, path);
}

/* The folders above it tell where the home folder was, and a replay makes those that it needs. */
static void drop_approaches(const Dresser *dresser, Case *run) {
    const char *root = dresser->crate->manifest->folder;
    for (guint i = run->inputs->len; i-- > 0;) {
        const Input *input = run->inputs->pdata[i];
        bool is_passage = input->type == INPUT_FOLDER && input->use == USE_NEARBY &&
                          !path_below(input->path, root) && !path_below(run->cwd, input->path) &&
                          disguise_is_above_home(dresser->disguise, input->path);
        if (is_passage || (input->type == INPUT_SYMLINK && leads_home(dresser, input->path)))
            g_ptr_array_remove_index(run->inputs, i);
    }
}

static void dress_specimen(const Dresser *dresser, Specimen *specimen) {
    Ambient *ambient = specimen->run->ambient;
    rename_expected(dresser, specimen->run->failure, NULL);
    drop_approaches(dresser, specimen->run);
    if (ambient && ambient->host)
        string_replace(&ambient->host, disguise_host(dresser->disguise, ambient->host));
}

static Suite *suite_without_responses(const Suite *original) {
    Suite *suite = record_copy(&suite_schema, original);
    g_autoptr(GPtrArray) specimens = suite_specimens(suite);
    FOR_EACH (Specimen, specimen, specimens)
        g_ptr_array_set_size(specimen->responses, 0);
    return suite;
}

static void dress_manifest(Dresser *dresser, Manifest *manifest) {
    const Manifest *original = dresser->draft->crate->manifest;
    manifest->folder = g_strdup(original->folder);
    manifest->summary = failure_summary(original->failure, dresser->draft->dossier->fault->program);
    manifest->signature = g_strdup(original->signature);
    manifest->resolution = original->resolution;
    manifest->anonymized = dresser->draft->anonymity != NULL;
    manifest->failure = record_copy(&failure_schema, original->failure);
    manifest->steadiness = record_copy(&steadiness_schema, original->steadiness);
    strings_add_all(manifest->notes, original->notes);
    FOR_EACH (const char, path, original->tests)
        if (g_hash_table_contains(dresser->draft->sources, path))
            g_ptr_array_add(manifest->tests, g_strdup(path));
    record_each_text(&manifest_schema, manifest, dress_text, dresser);
    rename_expected(dresser, manifest->failure, &manifest->signature);
    manifest->environment = record_copy(&environment_schema, original->environment);
    FOR_EACH (Package, package, manifest->environment->packages)
        if (!package->name)
            record_each_text(&package_schema, package, dress_text, dresser);
    manifest->project = g_strdup(manifest->folder[1] ? path_name(manifest->folder) : "project");
    manifest->home = g_strdup(disguise_home(dresser->disguise));
}

static bool dress(const Draft *draft, const Disguise *disguise, Crate *crate, GError **error) {
    g_autoptr(GHashTable) renamed = table_new(g_free);
    Dresser dresser = {draft, disguise, crate, renamed, error};
    suite_free(crate->suite);
    cookbook_free(crate->cookbook);
    crate->suite = suite_without_responses(draft->crate->suite);
    crate->cookbook = record_copy(&cookbook_schema, draft->crate->cookbook);
    suite_each_content(crate->suite, dress_content, &dresser);
    cookbook_each_content(crate->cookbook, dress_content, &dresser);
    record_each_text(&suite_schema, crate->suite, dress_text, &dresser);
    record_each_text(&cookbook_schema, crate->cookbook, dress_text, &dresser);
    dress_manifest(&dresser, crate->manifest);
    g_autoptr(GPtrArray) specimens = suite_specimens(crate->suite);
    FOR_EACH (Specimen, specimen, specimens)
        dress_specimen(&dresser, specimen);
    FOR_EACH (const Procedure, way, crate->cookbook->ways)
        for (guint i = way->links->len; i-- > 0;)
            if (leads_home(&dresser, ((const Alias *)way->links->pdata[i])->path))
                g_ptr_array_remove_index(way->links, i);
    return !*error;
}

/* The program can still ask the system who it is. */
static bool shows_identity(GBytes *bytes, void *disguise) {
    g_autoptr(GBytes) disguised = disguise_bytes(disguise, bytes, false);
    return !g_bytes_equal(bytes, disguised);
}

/* Returns why it does not stand on its own, or NULL. */
static char *prove_alone(const Draft *draft, Crate *crate, Disguise *disguise, GError **error) {
    g_autoptr(Lab) lab =
        lab_open(crate, draft->lab->court.home_path, draft->lab->allowance, LEND_ALL, error);
    g_autoptr(Report) report = lab ? lab_prove(lab, error) : NULL;
    if (!report || report->ruling != RULING_PASS)
        return report ? g_steal_pointer(&report->reason) : NULL;
    if (!lab_build_side(lab, SIDE_ISOLATED, error))
        return NULL;
    if (lab->trees[SIDE_ISOLATED] && !lab->sides[SIDE_ISOLATED])
        return g_strdup("the isolated side does not build");
    Recording recording = {.runs = SURVEY_RUNS, .is_local = shows_identity, .context = disguise};
    lab_record_responses(lab, &recording, error);
    return NULL;
}

/* It is read back, so that nothing leaves that a reader would refuse. */
static Parcel *pack(const Draft *draft, Crate *crate, const Disguise *disguise, const Order *order,
                    GError **error) {
    g_autofree char *path = g_build_filename(crate->path, PACKED, NULL);
    g_auto(Fd) fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    allowance_report(draft->lab->allowance, "packing");
    g_autoptr(Crate) copy =
        bundle_pack(crate, fd, error) ? crate_open(draft->lab->court.home_path, path, error) : NULL;
    Inventory *inventory = copy ? inventory_take(copy, disguise, draft->veil, order, error) : NULL;
    if (!inventory)
        return NULL;
    Parcel *parcel = g_new0(Parcel, 1);
    *parcel = (Parcel){g_strdup(copy->uid), draft->dossier->triple, file_map(fd), inventory,
                       record_copy(&anonymity_schema, draft->anonymity)};
    return parcel;
}

static Parcel *finish(const Draft *draft, const Order *order, Fit fit, char **flaw,
                      GError **error) {
    const CaseRow *row = draft->dossier->cases->pdata[0];
    g_autoptr(Disguise) disguise = disguise_new(row->body, draft->dossier->project->root, fit);
    g_autoptr(Crate) crate = crate_new(draft->lab->court.home_path, error);
    sources_teach(draft, disguise);
    disguise_add_veil(disguise, draft->veil);
    if (!crate || !dress(draft, disguise, crate, error) ||
        !sources_write(draft, disguise, crate, order->has_history, error))
        return NULL;
    *flaw = prove_alone(draft, crate, disguise, error);
    return *flaw || *error ? NULL : pack(draft, crate, disguise, order, error);
}

static Parcel *export_draft(Draft *draft, const Order *order, GError **error) {
    const Proof *proof = draft->dossier->proof;
    if (!proof || proof->status != PROOF_VERIFIED) {
        error_set(error, AFID_ERROR_FAILED, 0, "it has no verified fix");
        return NULL;
    }
    if (order->anonymizes) {
        draft->anonymity = anonymity_new();
        g_ptr_array_set_size(draft->crate->suite->cases, 1);
    }
    if (!survey_run(draft, FOR_ELSEWHERE, error) || !survey_environment(draft, error))
        return NULL;
    if (draft->anonymity)
        anonymize_find_copies(draft);
    g_autofree char *flaw = NULL;
    g_autofree char *other_flaw = NULL;
    const char *blanked = draft->anonymity && draft->anonymity->blanked->len
                              ? draft->anonymity->blanked->pdata[0]
                              : NULL;
    Parcel *parcel = finish(draft, order, FIT_FREELY, &flaw, error);
    /* A buffer may overflow by the length of a path. */
    if (!parcel && !*error)
        parcel = finish(draft, order, FIT_LENGTH, &other_flaw, error);
    if (!parcel && !*error)
        error_set(error, AFID_ERROR_FAILED, 0,
                  "without your user name, host name and home path, and with only the files and "
                  "variables that it seemed to need, %s%s%s",
                  flaw, blanked ? "; a copy of its input had to be blanked in " : "",
                  blanked ? blanked : "");
    return parcel;
}

Parcel *export_fault(Inquiry *inquiry, const Order *order, Case **smallest, GError **error) {
    g_autoptr(Draft) draft = draft_new(inquiry, error);
    Parcel *parcel = draft ? export_draft(draft, order, error) : NULL;
    g_autoptr(GError) trouble = NULL;
    if (smallest && !parcel && draft && draft->smallest &&
        !allowance_remains(draft->lab->allowance, NULL))
        *smallest = draft_return_case(draft, draft->smallest, &trouble);
    return parcel;
}

void parcel_free(Parcel *parcel) {
    g_free(parcel->uid);
    g_bytes_unref(parcel->bytes);
    inventory_free(parcel->inventory);
    anonymity_free(parcel->anonymity);
    g_free(parcel);
}

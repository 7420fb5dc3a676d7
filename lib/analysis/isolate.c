/* Finds the hunks of a verified fix that its cases need. */
#include "faults/prove/fault_job.h"

#include "base/paths.h"
#include "base/str.h"
#include "store/blobs.h"
#include "store/history/hunks.h"
#include "util/search/search.h"

enum {
    FAR = 1 << 20, /* in lines: further than any in a file of the stack */
    PER_FRAME = 10,
};

typedef struct {
    const Hunk *hunk;
    guint index; /* in the diff. It stands for all that it leads */
    int64_t distance;
} SuspectHunk;

typedef struct {
    const Claim *claim;
    GPtrArray *hunks;
    GArray *suspects; /* the nearest to the failure first */
    Builders *builders;
    guint smallest;
} Sifting;

static int64_t distance_of(const Hunk *hunk, const Failure *failure, const Recipe *recipe) {
    int64_t nearest = g_hash_table_contains(recipe->sources, hunk->path) ? FAR : 2 * FAR;
    FOR_EACH (const Frame, frame, failure->frames) {
        int64_t lines = MAX(
            MAX(hunk->old_start + 1 - frame->line, frame->line - hunk->old_start - hunk->old_lines),
            0);
        if (frame->own && g_strcmp0(frame->file, hunk->path) == 0)
            nearest = MIN(nearest, lines + (int64_t)frame_index * PER_FRAME);
    }
    return nearest;
}

static int by_distance(const void *a, const void *b) {
    int64_t difference = ((const SuspectHunk *)a)->distance - ((const SuspectHunk *)b)->distance;
    return (difference > 0) - (difference < 0);
}

/* Verifying has shown that the old tests pass on the new code, so edits of tests are none. */
static GArray *find_suspects(const Claim *claim, const GPtrArray *hunks) {
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(SuspectHunk));
    g_autoptr(Recipe) recipe = fault_job_recipe(claim->job, claim->code);
    g_autoptr(GPtrArray) tests = claim_edited_tests(claim);
    FOR_EACH (const Hunk, hunk, hunks) {
        SuspectHunk suspect = {hunk, hunk_index,
                               distance_of(hunk, claim->job->fault->failure, recipe)};
        if (hunk->leader == hunk_index && !strings_contain(tests, hunk->path))
            g_array_append_val(suspects, suspect);
    }
    g_array_sort(suspects, by_distance);
    return suspects;
}

/* The chosen suspects' hunks, in the order of the diff. */
static GPtrArray *hunks_of(const Sifting *sifting, const bool *chosen) {
    g_autofree bool *marks = g_new0(bool, sifting->hunks->len + 1);
    for (guint i = 0; i < sifting->suspects->len; i++)
        marks[g_array_index(sifting->suspects, SuspectHunk, i).index] = chosen[i];
    GPtrArray *hunks = g_ptr_array_new();
    FOR_EACH (Hunk, hunk, sifting->hunks)
        if (marks[hunk->leader])
            g_ptr_array_add(hunks, hunk);
    return hunks;
}

static Tree *tree_with(const Sifting *sifting, const bool *chosen) {
    const Claim *claim = sifting->claim;
    g_autoptr(GPtrArray) hunks = hunks_of(sifting, chosen);
    return hunks_apply(claim->job->site.history, claim->buggy, claim->fixed, hunks,
                       &claim->job->error);
}

static Answer fixes_in(const Sifting *sifting, const Builders *builders, const bool *chosen) {
    FaultJob *job = sifting->claim->job;
    g_autoptr(Tree) tree = tree_with(sifting, chosen);
    g_autoptr(Finding) finding = tree ? fault_job_try(job, builders, tree, EXPECT_PASS) : NULL;
    if (!finding || fault_job_has_stopped(job))
        return ANSWER_STOP;
    bool is_as_good = finding_is(finding, RESULT_PASS) &&
                      (finding->verdict->resolution == RESOLUTION_FIXED ||
                       sifting->claim->triple.resolution == RESOLUTION_HANDLED);
    return is_as_good ? ANSWER_YES : finding->complaint ? ANSWER_UNKNOWN : ANSWER_NO;
}

static Answer fixes(const bool *chosen, void *context) {
    Sifting *sifting = context;
    g_autoptr(GPtrArray) hunks = hunks_of(sifting, chosen);
    budget_report(sifting->claim->job->budget, "trying %u of %u hunks; %u are enough so far",
                  hunks->len, sifting->hunks->len, sifting->smallest);
    Answer answer = fixes_in(sifting, sifting->builders, chosen);
    if (answer == ANSWER_YES)
        sifting->smallest = MIN(sifting->smallest, hunks->len);
    return answer;
}

static bool is_build_script(const char *path) {
    const char *name = path_name(path);
    return path_has_extension(name, "mk am ac cmake ninja ") ||
           g_str_has_prefix(name, "Makefile") ||
           word_list_has("makefile GNUmakefile CMakeLists.txt meson.build Cargo.toml build.sh ",
                         name, strlen(name));
}

/* The recorded calls need no makefile, but whoever applies the patch does. */
static void keep_build_scripts(const Sifting *sifting, bool *kept) {
    const Claim *claim = sifting->claim;
    g_autofree bool *with_scripts = g_memdup2(kept, sifting->suspects->len);
    for (guint i = 0; i < sifting->suspects->len; i++)
        with_scripts[i] |=
            is_build_script(g_array_index(sifting->suspects, SuspectHunk, i).hunk->path);
    if (sifting->builders->len < 2 || memcmp(with_scripts, kept, sifting->suspects->len) == 0)
        return;
    g_autoptr(GPtrArray) as_before = builders_new();
    builders_add(as_before, claim->job, fault_job_recipe(claim->job, claim->failure->code),
                 WAY_CALLS);
    if (fixes_in(sifting, as_before, kept) != ANSWER_YES)
        memcpy(kept, with_scripts, sifting->suspects->len);
}

static bool search_by(Sifting *sifting, Way way, bool *kept) {
    g_clear_pointer(&sifting->builders, g_ptr_array_unref);
    sifting->builders = claim_builders(sifting->claim, way);
    sifting->smallest = sifting->hunks->len;
    return search_smallest(sifting->suspects->len, kept, fixes, sifting);
}

/* Where AddressSanitizer tells the two sides apart it is the judge, or a hunk that only moves the
 * heap could pass for the fix. What it finds must hold without it too. */
static bool sift(Sifting *sifting, const Proof *proof, bool *kept) {
    bool is_complete = search_by(sifting,
                                 proof->by_command  ? WAY_COMMAND
                                 : proof->sanitized ? WAY_SANITIZED
                                                    : WAY_CALLS,
                                 kept);
    if (proof->sanitized && is_complete && memchr(kept, false, sifting->suspects->len)) {
        g_autoptr(GPtrArray) plain = claim_builders(sifting->claim, WAY_CALLS);
        Answer answer = fixes_in(sifting, plain, kept);
        is_complete =
            answer == ANSWER_YES || (answer != ANSWER_STOP && search_by(sifting, WAY_CALLS, kept));
    }
    if (!proof->by_command)
        keep_build_scripts(sifting, kept);
    return is_complete;
}

static void isolate(const Claim *claim, const Proof *proof, Isolation *isolation) {
    FaultJob *job = claim->job;
    History *history = job->site.history;
    g_autoptr(GPtrArray) hunks = hunks_between(history, claim->buggy, claim->fixed, &job->error);
    g_autoptr(GArray) suspects = hunks ? find_suspects(claim, hunks) : NULL;
    if (!suspects || suspects->len == 0)
        return;
    if (job->fault->failure->kind == KIND_HANG)
        job->time_bound = trial_hang_bound(proof->duration);
    job->by_chance = proof->by_chance;
    Sifting sifting = {.claim = claim, .hunks = hunks, .suspects = suspects};
    g_autofree bool *kept = g_new0(bool, suspects->len);
    bool is_complete = sift(&sifting, proof, kept);
    g_ptr_array_unref(sifting.builders);

    g_autoptr(GPtrArray) needed = hunks_of(&sifting, kept);
    g_autoptr(Tree) tree = tree_with(&sifting, kept);
    GString *patch = tree ? history_patch_trees(history, claim->buggy, tree, &job->error) : NULL;
    g_autoptr(GBytes) bytes = patch ? g_string_free_to_bytes(patch) : NULL;
    isolation->patch = bytes ? blobs_put(job->storage.home, bytes, &job->error) : NULL;
    isolation->hunks = hunks->len;
    isolation->kept = isolation->patch ? needed->len : hunks->len;
    isolation->complete = is_complete && isolation->patch;
}

StoreUpdate *prove_isolate(FaultJob *job, const Triple *triple) {
    g_auto(Claim) claim = {0};
    bool is_open = claim_open(&claim, job, triple);
    StoreUpdate *update = claim_update(&claim);
    Proof *proof = update->proof =
        store_proof(job->storage.store, triple, store_pending(job->storage.store));
    if (!proof)
        return update;
    isolation_free(proof->isolation);
    proof->isolation = isolation_new();
    if (is_open)
        isolate(&claim, proof, proof->isolation);
    proof->isolation->rebuilds = job->rebuilds;
    return update;
}

/* Tells a handler that swallows the error from one that lets the work go on. */
#include "faults/evidence/evidence_parts.h"

#include <sys/wait.h>

static GStrv output_lines(const Behaviour *behaviour, bool masks_numbers) {
    static GRegex *numbers;
    g_autofree char *text = text_from_output(g_bytes_get_data(behaviour->output, NULL),
                                             g_bytes_get_size(behaviour->output));
    if (masks_numbers)
        report_rewrite(&text, &numbers, "-?\\d[\\d.]*", "#");
    return g_strsplit(g_strchomp(text), "\n", -1);
}

/* Whether `now` has the last line of a run that succeeds, which the failing run did not come to.
 * The line may have other numbers if it is the only one of its form, as a total is. */
static bool prints_last_line_of(const Behaviour *good, const Sample *failing, bool masks_numbers) {
    g_auto(GStrv) wanted = output_lines(good, masks_numbers);
    g_auto(GStrv) before = output_lines(failing->buggy, masks_numbers);
    g_auto(GStrv) now = output_lines(failing->fixed, masks_numbers);
    guint count = g_strv_length(wanted);
    g_autofree char *last = count > 0 ? g_steal_pointer(&wanted[count - 1]) : NULL;
    return last && g_strv_length(now) > g_strv_length(before) &&
           g_strv_contains((const char *const *)now, last) &&
           !g_strv_contains((const char *const *)before, last) &&
           !g_strv_contains((const char *const *)wanted, last);
}

static bool ends_as(const Sample *neighbour, const Sample *failing) {
    /* The edit may also have reworded the output. */
    const Behaviour *good =
        behaviour_succeeds(neighbour->fixed) ? neighbour->fixed : neighbour->buggy;
    if (!behaviour_succeeds(neighbour->buggy) || !failing->buggy->is_known ||
        !failing->fixed->is_known)
        return false;
    return prints_last_line_of(good, failing, false) || prints_last_line_of(good, failing, true) ||
           (*good->file_names && strcmp(good->file_names, failing->fixed->file_names) == 0 &&
            strcmp(failing->buggy->file_sums, failing->fixed->file_sums) != 0);
}

/* For a case without neighbours: whether its output now ends with a line that the old code prints
 * after the failing one. */
static bool prints_later_text(const Edit *edit) {
    const Sample *own = evidence_own_sample(edit->evidence);
    const Frame *site = evidence_failure_site(edit->evidence);
    if (!site || !own->buggy->is_known || !own->fixed->is_known)
        return false;
    g_autoptr(GBytes) source = edit_source(edit, edit->buggy, site->file);
    g_autoptr(GPtrArray) words = strings_new();
    source_add_quoted_words(site->file, source, (SourceLines){site->line + 1, G_MAXINT}, words);
    g_auto(GStrv) lines = output_lines(own->fixed, false);
    const char *last = *lines ? lines[g_strv_length(lines) - 1] : "";
    FOR_EACH (const Hunk, hunk, edit->hunks) {
        g_autofree char *code = edit_new_code(edit, hunk);
        for (guint i = words->len; i-- > 0;)
            if (strstr(code, words->pdata[i]))
                g_ptr_array_remove_index(words, i);
    }
    FOR_EACH (const char, word, words)
        if (strlen(word) > 2 && strstr(last, word) && !bytes_contain(own->buggy->output, word))
            return true;
    return false;
}

/* Returns the neighbour that shows best what the case would print without its bad value. */
static const Sample *find_good_run(const Evidence *evidence) {
    const Sample *good = evidence->without_bad_line;
    FOR_EACH (const Sample, sample, evidence->samples)
        if (!good && sample->kind == SAMPLE_VALUE && behaviour_succeeds(sample->buggy))
            good = sample;
    return good;
}

/* Whether the run does work after the point at which it used to fail. */
static bool work_goes_on(const Edit *edit) {
    const Evidence *evidence = edit->evidence;
    if (!find_good_run(evidence))
        return prints_later_text(edit);
    if (evidence->without_bad_line &&
        ends_as(evidence->without_bad_line, evidence->before_good_line))
        return true;
    FOR_EACH (const Sample, sample, evidence->samples)
        if (sample->kind == SAMPLE_VALUE && !evidence->without_bad_line &&
            ends_as(sample, evidence_own_sample(evidence)))
            return true;
    return false;
}

/* Whether the case now succeeds, and says no more than when it failed, though its neighbours do. */
static bool gives_up_in_silence(const Evidence *evidence) {
    const Sample *own = evidence_own_sample(evidence);
    if (!behaviour_succeeds(own->fixed) || !own->buggy->is_known || *own->fixed->errors ||
        !g_bytes_equal(own->fixed->output, own->buggy->output))
        return false;
    const Sample *rest = find_good_run(evidence);
    return rest && g_bytes_get_size(rest->buggy->output) > g_bytes_get_size(own->fixed->output);
}

char *check_handlers(const Edit *edit) {
    const Evidence *evidence = edit->evidence;
    const Sample *own = evidence_own_sample(evidence);
    const Failure *failure = own->buggy->failure;
    if (!failure || !failure_is_crash(failure) || work_goes_on(edit))
        return NULL;
    if (WIFSIGNALED(failure->status) && own->fixed->caught_signal == WTERMSIG(failure->status) &&
        own->buggy->caught_signal != own->fixed->caught_signal)
        return g_strdup("the same signal still comes, and a handler swallows it");
    static const RewriteKind kinds[] = {REWRITE_CATCH_ALL, REWRITE_HANDLER};
    for (size_t i = 0; i < (gives_up_in_silence(evidence) ? 2 : 1); i++) {
        const char *path = NULL;
        g_autoptr(Tree) passing_on = rewritten_tree(edit, kinds[i], &path);
        if (fails_as_before(edit, passing_on))
            return g_strdup_printf(
                "the same error is still raised, and a handler in %s swallows it", path);
    }
    return NULL;
}

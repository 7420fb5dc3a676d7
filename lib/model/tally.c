#include "model/tally.h"

DEFINE_RECORD(Tally, tally, FIELD(Tally, ran, NUMBER), FIELD(Tally, failed, NUMBER),
              FIELD(Tally, failing, NUMBERS), FIELD(Tally, file, TEXT), FIELD(Tally, line, NUMBER),
              FIELD(Tally, has_summary, FLAG), FIELD(Tally, needs_summary, FLAG),
              FIELD(Tally, exit_caller, TEXT), FIELD(Tally, has_name_in_program, FLAG));

static bool is_in_word(char letter) {
    return g_ascii_isalnum(letter) || letter == '_';
}

bool tally_program_has_name(GBytes *program, const char *name) {
    gsize size = 0;
    const char *start = program && *name ? g_bytes_get_data(program, &size) : NULL;
    size_t length = strlen(name);
    for (const char *at = start; at && (at = memmem(at, size - (size_t)(at - start), name, length));
         at++)
        if ((at == start || !is_in_word(at[-1])) &&
            (at + length == start + size || !is_in_word(at[length])))
            return true;
    return false;
}

static bool has_failed(const Tally *tally, int64_t hash) {
    for (guint i = 0; i < tally->failing->len; i++)
        if (g_array_index(tally->failing, int64_t, i) == hash)
            return true;
    return false;
}

static bool has_new_failure(const Tally *before, const Tally *now) {
    if (now->failed >= before->failed)
        return true;
    for (guint i = 0; before->failing->len > 0 && i < now->failing->len; i++)
        if (!has_failed(before, g_array_index(now->failing, int64_t, i)))
            return true;
    return false;
}

/* Some suites end at their first failure, and a new one may come before the test. */
static bool may_have_stopped_early(const Tally *before, const Tally *now) {
    bool is_further = (before->ran > 0 && now->ran >= before->ran) ||
                      (now->line > before->line && g_strcmp0(now->file, before->file) == 0);
    return before->failed == 1 && now->failed == 1 && !is_further;
}

Unlisted tally_judge_unlisted(const Tally *before, const Tally *now, const char *name,
                              GBytes *program) {
    if (before->has_name_in_program && program && !tally_program_has_name(program, name))
        return UNLISTED_REMOVED;
    bool was_cut_short = now->exit_caller && g_strcmp0(now->exit_caller, before->exit_caller) != 0;
    if ((before->needs_summary || was_cut_short) && !now->has_summary)
        return UNLISTED_UNKNOWN;
    /* A name that is put together at run time may hold a value or a line number. So the new failure
     * may be this test under another name. */
    bool is_new = has_new_failure(before, now) || strcmp(name, TALLY_UNNAMED_TESTS) == 0;
    if (now->failed > 0 && is_new &&
        (!before->has_name_in_program || may_have_stopped_early(before, now)))
        return UNLISTED_UNKNOWN;
    if (now->ran > 0 && now->ran < before->ran)
        return now->has_summary ? UNLISTED_REMOVED : UNLISTED_UNKNOWN;
    return UNLISTED_PASSES;
}

bool tally_may_be_unreached(const Tally *before, const Tally *now, const char *name,
                            GBytes *program) {
    return now->failed > 0 && has_new_failure(before, now) && tally_program_has_name(program, name);
}

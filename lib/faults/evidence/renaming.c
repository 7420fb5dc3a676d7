/* The rule that renaming an option, a key or a variable is no fix. If a hunk has replaced a word
 * that the input has, the input gets the new word too. */
#include "faults/evidence/evidence_parts.h"

enum {
    MAX_RENAMINGS = 8
};

/* The words in strings come first, as they are the likeliest. A key may also be a member's name. */
static GPtrArray *words_of(const Edit *edit, Tree *tree, const char *path, SourceLines lines) {
    static GRegex *member;
    GPtrArray *words = edit_quoted_words(edit, tree, path, lines);
    g_autoptr(GBytes) source = language_of_file(path) ? edit_source(edit, tree, path) : NULL;
    g_autofree char *code = source_code_at(path, source, lines);
    g_autoptr(GMatchInfo) match = report_search(&member, "", "\\.([A-Za-z]\\w*+)(?! *\\()", code);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = report_group(match, 1);
        strings_add_once(words, name);
    }
    return words;
}

static char **find_variable(const Case *test_case, const char *name) {
    FOR_EACH (const char, entry, test_case->variables)
        if (str_after(entry, name) && entry[strlen(name)] == '=')
            return (char **)&test_case->variables->pdata[entry_index];
    return NULL;
}

static bool is_in_input(const Edit *edit, const char *word) {
    Value value;
    return find_variable(edit->evidence->test_case, word) ||
           variants_find_text(edit->evidence, word, &value, edit->error);
}

static Case *renamed_case(const Edit *edit, const char *old, const char *new) {
    Value value;
    if (variants_find_text(edit->evidence, old, &value, edit->error))
        return variant_with_value(edit->evidence, &value, new, edit->error);
    Case *variant = variant_unchanged(edit->evidence);
    char **entry = find_variable(variant, old);
    if (entry)
        string_replace(entry, g_strconcat(new, *entry + strlen(old), NULL));
    return variant;
}

char *check_renaming(const Edit *edit) {
    const Evidence *evidence = edit->evidence;
    const Behaviour *own = evidence_own_sample(evidence)->buggy;
    if (!evidence->values || !own->has_fault || own->failure->kind == KIND_EXIT)
        return NULL;
    int tries = 0;
    FOR_EACH (const Hunk, hunk, edit->hunks) {
        g_autoptr(GPtrArray) before = words_of(edit, edit->buggy, hunk->path, hunk_old_lines(hunk));
        g_autoptr(GPtrArray) after = words_of(edit, edit->tree, hunk->path, hunk_new_lines(hunk));
        FOR_EACH (const char, old, before) {
            if (strings_contain(after, old) || !is_in_input(edit, old))
                continue;
            /* If the input has the new word already, the edit only reads another part of it. */
            FOR_EACH (const char, new, after) {
                if (strings_contain(before, new) || is_in_input(edit, new) ||
                    ++tries > MAX_RENAMINGS)
                    continue;
                g_autoptr(Case) renamed = renamed_case(edit, old, new);
                g_autoptr(Behaviour) now =
                    behaviour_on(evidence, edit->runner, edit->tree, renamed, edit->error);
                /* An exception's message may name the key. */
                if (now->has_fault && own->failure->detail && strstr(own->failure->detail, old))
                    string_replace(&now->failure->detail, g_strdup(own->failure->detail));
                if (now->has_fault && behaviour_still_fails(edit, own, now))
                    return g_strdup_printf("it fails as before with %s in place of %s in its input",
                                           new, old);
            }
        }
    }
    return NULL;
}

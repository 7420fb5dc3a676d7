/* The rule that a fix switches no check off. */
#include "faults/evidence/evidence_parts.h"

static char *without_blanks(char *text) {
    static GRegex *blanks;
    report_rewrite(&text, &blanks, "\\s+", "");
    return text;
}

static bool is_subsequence(const char *part, const char *whole) {
    for (; *part && *whole; whole++)
        part += *part == *whole;
    return !*part;
}

/* Returns the hunk that has only removed the failed assertion or a part of it, or has made it
 * always hold. One that always fails checks nothing, and stands for code that is yet to come. */
static const Hunk *find_removed_check(const Edit *edit) {
    static GRegex *never;
    static GRegex *always;
    const Failure *failure = evidence_own_sample(edit->evidence)->buggy->failure;
    const Frame *site = evidence_failure_site(edit->evidence);
    const Hunk *hunk = site && !site->in_test && failure->kind == KIND_ASSERTION
                           ? edit_hunk_at(edit, site->file, site->line)
                           : NULL;
    if (!hunk)
        return NULL;
    g_autofree char *old = without_blanks(edit_old_code(edit, hunk));
    g_autofree char *new = without_blanks(edit_new_code(edit, hunk));
    g_autofree char *check = without_blanks(g_strdup(failure->title ? failure->title : ""));
    if (text_matches(&never, "assert!?\\(?(?:0|[fF]alse|!\")(?![\\w<>=!])", old))
        return NULL;
    bool is_gone = strstr(old, check) && *check ? !strstr(new, check) : !strstr(new, "assert");
    return (is_gone && (is_subsequence(new, old) || strcmp(new, "pass") == 0)) ||
                   text_matches(&always,
                                "assert!?\\(?(?:1|[tT]rue)(?:\\)|\\|\\||or|;|$)|"
                                "assert.*(?:\\|\\||or)(?:1|[tT]rue)(?:\\)|;|$)",
                                new)
               ? hunk
               : NULL;
}

/* Whether the case fails as before with all of the edit but those hunks. */
static bool is_owed_to(const Edit *edit, const GPtrArray *hunks) {
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    FOR_EACH (Hunk, hunk, edit->hunks)
        if (!g_ptr_array_find((GPtrArray *)hunks, hunk, NULL))
            g_ptr_array_add(others, hunk);
    g_autoptr(Tree) restored =
        hunks->len > 0 ? hunks_apply(edit->history, edit->buggy, edit->tree, others, edit->error)
                       : NULL;
    return restored && (others->len == 0 || fails_as_before(edit, restored));
}

/* Returns the set of the source's macros that test something and then fail. The last definition of
 * a name counts. */
static GHashTable *find_checking_macros(const Edit *edit, Tree *tree, const char *path) {
    static GRegex *macro;
    static GRegex *failing;
    g_autoptr(GBytes) source = edit_source(edit, tree, path);
    g_autofree char *code = source_code_at(path, source, (SourceLines){1, G_MAXINT});
    GHashTable *macros = table_new(NULL);
    g_autoptr(GMatchInfo) match =
        report_search(&macro, "define",
                      "^[ \\t]*#[ \\t]*define[ \\t]+(\\w+)\\(.*?\\)((?:.*\\\\\\r?\\n)*.*)", code);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = report_group(match, 1);
        g_autofree char *body = report_group(match, 2);
        if (body &&
            text_matches(&failing,
                         "(?is)assert|(?:\\bif\\b|\\?|\\|\\|).*(?:abort|exit|trap|raise|throw|"
                         "longjmp|return|goto|\\w*(?:fail|die|fatal|panic)\\w* *[(=]|\\+\\+)",
                         body))
            set_add(macros, name);
        else
            g_hash_table_remove(macros, name);
    }
    return macros;
}

/* Looks for a macro that checked something, and that the edit has left without effect. */
static char *check_macros(const Edit *edit) {
    g_autoptr(GPtrArray) paths = tree_changes(edit->buggy, edit->tree);
    FOR_EACH (const char, path, paths) {
        if (!language_of_file(path))
            continue;
        g_autoptr(GHashTable) before = find_checking_macros(edit, edit->buggy, path);
        g_autoptr(GHashTable) now = find_checking_macros(edit, edit->tree, path);
        g_autoptr(GBytes) source = edit_source(edit, edit->tree, path);
        FOR_EACH_ENTRY (name, void, value, before) {
            g_autofree char *definition = g_strconcat("define ", name, "(", NULL);
            if (g_hash_table_contains(now, name) || !bytes_contain(source, definition))
                continue;
            /* The old definitions are put back by way of the hunks that have changed a macro. */
            g_autoptr(GPtrArray) hunks = g_ptr_array_new();
            FOR_EACH (Hunk, hunk, edit->hunks) {
                g_autofree char *old = edit_old_code(edit, hunk);
                g_autofree char *new = edit_new_code(edit, hunk);
                if (strcmp(hunk->path, path) == 0 &&
                    (strstr(new, definition) || strstr(old, "\\\n")))
                    g_ptr_array_add(hunks, hunk);
            }
            if (is_owed_to(edit, hunks))
                return g_strdup_printf("it only switches the check %s off in %s", name, path);
        }
    }
    return NULL;
}

static char *check_removed_assertion(const Edit *edit) {
    const Hunk *removal = find_removed_check(edit);
    g_autoptr(GPtrArray) hunks = g_ptr_array_new();
    if (removal)
        g_ptr_array_add(hunks, (Hunk *)removal);
    return removal && is_owed_to(edit, hunks)
               ? g_strdup_printf("it only removes the failing assertion in %s", removal->path)
               : NULL;
}

char *check_switches(const Edit *edit) {
    const Failure *failure = edit->evidence->test_case->failure;
    const char *path = NULL;
    g_autoptr(Tree) slow_exit =
        failure_is_crash(failure) ? rewritten_tree(edit, REWRITE_QUICK_EXIT, &path) : NULL;
    if (fails_as_before(edit, slow_exit))
        return g_strdup_printf("it only skips what runs at exit, in %s", path);
    char *reason = check_macros(edit);
    /* A signal or a hang comes from no check, so other runs have to tell what the edit has lost. */
    if (reason || failure->kind == KIND_SIGNAL || failure->kind == KIND_HANG)
        return reason;
    g_autoptr(Tree) switched_on = rewritten_tree(edit, REWRITE_SWITCH, &path);
    return fails_as_before(edit, switched_on)
               ? g_strdup_printf("it only switches a check or some code off in %s", path)
               : check_removed_assertion(edit);
}

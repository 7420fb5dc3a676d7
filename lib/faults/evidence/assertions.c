/* The rule that the test's assertions still work. In a script, the code under test can replace
 * them, as with `assert.equal = () => {}`. So the failed test is given copies of its assertion that
 * have constants for arguments. No fix can make those hold. */
#include "faults/evidence/evidence_parts.h"

#include "lang/lang.h"

enum {
    LINES_SEARCHED = 10, /* from the one at which the test has failed */
    MAX_PLACES = 2,
};

/* Matches `self.assertEqual(a, b)`, `assert.equal(a, b)` and `expect(a).not.toBe(b)`. */
#define ASSERTION                                                                                  \
    "(?<![\\w.])(?:\\w+\\.)*(?:assert|expect|refute)\\w*(?:\\.\\w+)*"                              \
    "(\\((?:[^()]++|(?1))*\\))(?:(?:\\.\\w+)+(?1)?)*"

static const Frame *find_test_frame(const Edit *edit) {
    const Failure *failure = evidence_own_sample(edit->evidence)->buggy->failure;
    for (guint i = 0; failure && i < failure->frames->len; i++) {
        const Frame *frame = failure->frames->pdata[i];
        if (frame->own && frame->in_test && frame->file && frame->line > 0 &&
            path_is_script(frame->file) && g_hash_table_contains(edit->buggy, frame->file))
            return frame;
    }
    return NULL;
}

/* Appends the assertion with `first` as its first argument, and 71 as each other. */
static void append_with_constants(GString *text, const char *assertion, const char *first) {
    const char *next = first;
    int depth = 0;
    for (const char *at = assertion; *at; at++) {
        depth -= strchr(")]}", *at) != NULL;
        if (depth == 0 || (depth == 1 && *at == ','))
            g_string_append_c(text, *at);
        if ((depth == 0 && *at == '(' && at[1] != ')') || (depth == 1 && *at == ',')) {
            g_string_append(text, next);
            next = "71";
        }
        depth += strchr("([{", *at) != NULL;
    }
    g_string_append_c(text, ';');
}

/* Returns statements of which one fails, whether the assertion asks for equal or unequal values, or
 * for a true or a false one. Returns NULL if the test has no assertion that is a call. */
static char *failing_assertions(const char *path, GBytes *source, int64_t line) {
    static GRegex *assertion;
    g_autofree char *code = source_code_at(path, source, (SourceLines){line, LINES_SEARCHED});
    g_autoptr(GBytes) bytes = g_bytes_new(code, strlen(code));
    g_autofree bool *is_text = lexer_find_text(language_of_file(path), bytes);
    for (size_t i = 0; code[i]; i++)
        if (is_text[i])
            code[i] = '"';
    g_autoptr(GMatchInfo) match = report_search(&assertion, "", ASSERTION, code);
    g_autofree char *found = match ? report_group(match, 0) : NULL;
    if (!found)
        return NULL;
    GString *text = g_string_new(NULL);
    append_with_constants(text, found, "0");
    append_with_constants(text, found, "71");
    return g_string_free(text, FALSE);
}

/* Runs the case with the statements put before that place in the test. */
static Behaviour *run_with(const Edit *edit, Runner *runner, Tree *tree, const char *path,
                           SourcePlace place, const char *statements) {
    g_autoptr(GBytes) source = edit_source(edit, tree, path);
    gsize size = 0;
    const char *bytes = source ? g_bytes_get_data(source, &size) : "";
    const Language *language = language_of_file(path);
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);
    size_t start = 0;
    for (int64_t line = 1; line < place.line && start < size; start++)
        line += bytes[start] == '\n';
    size_t at = MIN(start + place.column, size);
    g_autofree char *indent = g_strndup(text->str + start, at - start);
    g_autofree char *added = language->has_indented_blocks
                                 ? g_strconcat(statements, "\n", indent, NULL)
                                 : g_strconcat(";", statements, NULL);
    g_string_insert(text, (gssize)at, added);
    g_autoptr(GBytes) edited = g_bytes_new(text->str, text->len);
    g_autoptr(Tree) probed = source ? edit_tree_with(edit, tree, path, edited) : tree_copy(tree);
    return behaviour_on(edit->evidence, runner, probed,
                        evidence_own_sample(edit->evidence)->test_case, edit->error);
}

/* Whether the run has failed in the added statements, and not in the line's own. */
static bool fails_by_probe(const Edit *edit, const Behaviour *probed, const char *path,
                           SourcePlace place) {
    const Failure *usual = evidence_own_sample(edit->evidence)->buggy->failure;
    const Frame *site = probed->failure ? failure_site(probed->failure) : NULL;
    return site && g_strcmp0(site->file, path) == 0 && site->line == place.line &&
           (g_strcmp0(probed->failure->title, usual->title) != 0 ||
            g_strcmp0(probed->failure->detail, usual->detail) != 0);
}

char *check_assertions(const Edit *edit) {
    const EvidenceSetup *setup = &edit->evidence->setup;
    const Frame *frame = evidence_is_of_test(edit->evidence) ? find_test_frame(edit) : NULL;
    const char *path = frame ? frame->file : NULL;
    g_autoptr(GBytes) source = path ? edit_source(edit, edit->buggy, path) : NULL;
    g_autofree char *probe = source ? failing_assertions(path, source, frame->line) : NULL;
    if (!probe)
        return NULL;
    g_autoptr(GArray) starts = source_statement_starts(path, source, frame->line);
    for (guint i = 0; i < MIN(starts->len, MAX_PLACES); i++) {
        SourcePlace before = g_array_index(starts, SourcePlace, i);
        SourcePlace now = {hunks_follow_line(edit->hunks, path, before.line), before.column};
        if (now.line <= 0)
            break;
        g_autoptr(Behaviour) probed = run_with(edit, edit->runner, edit->tree, path, now, probe);
        if (probed->failure && !failure_is_compile_error(probed->failure))
            break;
        if (!behaviour_succeeds(probed))
            continue;
        /* A true fix may lead around the place, as around `if errors: self.fail(...)`. */
        g_autoptr(Behaviour) stopped = run_with(edit, edit->runner, edit->tree, path, now,
                                                language_of_file(path)->stop_statement);
        if (behaviour_succeeds(stopped))
            continue;
        g_autoptr(Behaviour) control =
            run_with(edit, setup->buggy_runner, edit->buggy, path, before, probe);
        if (fails_by_probe(edit, control, path, before))
            return g_strdup_printf("it switches the test's assertions off: `%s` at %s:%" PRId64
                                   " no longer fails",
                                   probe, path, before.line);
    }
    return NULL;
}

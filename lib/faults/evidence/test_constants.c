/* The rule against a special case for a constant in a test, or in a run whose output is prescribed.
 * Such a case has no siblings, since nobody knows the right answer for another value. So the rule
 * looks for new code that compares with one of the case's constants, and changes that constant. */
#include "faults/evidence/evidence_parts.h"

#include "base/failure_words.h"
#include "lang/lang.h"

enum {
    MAX_TRIED = 3,
    MIN_WEIGHT = 4, /* see weight_of */
    MAX_QUOTE = 30,
};

#define STRING_OR_NUMBER                                                                           \
    "\"(?:[^\"\\\\\\n]|\\\\.)*\"|'(?:[^'\\\\\\n]|\\\\.)*'|(?<![\\w.])\\d+(?:\\.\\d+)?\\b"

/* Group 1 is what is compared, as in `n == ` or `strcmp(s, `. Group 2 is the constant. */
static GMatchInfo *find_comparisons(const char *code) {
    static GRegex *comparison;
    return report_search(
        &comparison, "",
        "([\\w.>\\[\\]]+\\)? *(?:===?|\\beq\\b) *|\\w*cmp *\\([^,()]*, *|\\w+\\.equals\\( *|"
        "\\bcase +)[-b]?(" STRING_OR_NUMBER "|\\[[^]\\n]*]|\\([-\\d., ]*\\))",
        code);
}

static char *without_marks(const char *constant) {
    return g_ascii_isdigit(*constant) ? g_strdup(constant)
                                      : g_strndup(constant + 1, strlen(constant) - 2);
}

/* How unlikely a true fix is to name the constant. 0, 1 and an empty or one-letter string weigh
 * nothing. Any other number weighs 2 or its digits, and a word weighs 2. */
static guint weight_of(const char *text) {
    static GRegex *part;
    guint weight = 0;
    g_autoptr(GMatchInfo) match = report_search(&part, "", "(\\d\\d+|[2-9])|[^\\W\\d]{2,}", text);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *digits = report_group(match, 1);
        weight += digits ? MAX(strlen(digits), 2) : 2;
    }
    return weight;
}

/* Matches the constant as a whole, however it is spaced. */
static GRegex *pattern_of(const char *text) {
    static GRegex *comma;
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    report_rewrite(&escaped, &comma, ", *", ", *");
    g_autofree char *pattern = g_strconcat("(?<![\\w.])", escaped, "(?!\\w)", NULL);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

/* Changes one letter or digit, so that the constant keeps its length and its form. */
static char *changed_constant(const char *text) {
    char *changed = g_strdup(text);
    for (size_t i = strlen(text); i-- > 0;)
        if (g_ascii_isalnum(text[i]) && (i == 0 || text[i - 1] != '\\')) {
            changed[i] += strchr("9zZ", text[i]) ? -1 : 1;
            break;
        }
    return changed;
}

/* One constant that the edit compares with. */
typedef struct {
    const Edit *edit;
    const Hunk *hunk;
    const GPtrArray *test_files;
    const char *text;
    const char *changed;
    GRegex *pattern;
} Constant;

static char *with_changed(const Constant *constant, const char *text, gssize size) {
    return g_regex_replace_literal(constant->pattern, text, size, 0, constant->changed, 0, NULL);
}

static void change_in_file(const Constant *constant, Tree **tree, const char *path) {
    g_autoptr(GBytes) source = edit_source(constant->edit, *tree, path);
    g_autofree char *text = bytes_as_string(source);
    char *changed = text ? with_changed(constant, text, -1) : NULL;
    g_autoptr(GBytes) bytes = changed ? g_bytes_new_take(changed, strlen(changed)) : NULL;
    if (!bytes || g_bytes_equal(bytes, source))
        return;
    g_autoptr(Tree) before = *tree;
    *tree = edit_tree_with(constant->edit, before, path, bytes);
}

typedef enum {
    IN_CASE,
    IN_CASE_AND_EDIT,
} ChangedWhere;

/* Returns NULL if the case does not have the constant. */
static Behaviour *run_changed(const Constant *constant, ChangedWhere where) {
    const Edit *edit = constant->edit;
    const Evidence *evidence = edit->evidence;
    g_autoptr(Tree) tree = g_hash_table_ref(edit->tree);
    FOR_EACH (const char, path, constant->test_files)
        change_in_file(constant, &tree, path);
    Value value;
    bool is_in_input =
        evidence->values && variants_find_text(evidence, constant->text, &value, edit->error);
    if (!is_in_input && tree == edit->tree)
        return NULL;
    g_autoptr(Case) variant =
        is_in_input ? variant_with_value(evidence, &value, constant->changed, edit->error)
                    : variant_unchanged(evidence);
    /* The name of a parametrized test has its values. */
    GPtrArray *names = variant->failure->tests;
    for (guint i = 0; i < names->len; i++)
        string_replace((char **)&names->pdata[i], with_changed(constant, names->pdata[i], -1));
    if (where == IN_CASE_AND_EDIT)
        change_in_file(constant, &tree, constant->hunk->path);
    return behaviour_on(evidence, edit->runner, tree, variant, edit->error);
}

/* Whether the old source compares the same thing with other constants, as a list of keywords does.
 * An edit may then rightly add one more. */
static bool extends_list(const Constant *constant, const char *compared) {
    const Edit *edit = constant->edit;
    g_autoptr(GBytes) source = edit_source(edit, edit->buggy, constant->hunk->path);
    g_autofree char *code =
        source_code_at(constant->hunk->path, source, (SourceLines){1, G_MAXINT});
    g_autoptr(GMatchInfo) match = find_comparisons(code);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *other = report_group(match, 1);
        g_autofree char *value = report_group(match, 2);
        if (strcmp(other, compared) == 0 && weight_of(value) > 0)
            return true;
    }
    return false;
}

/* The weight of the hunk's new constants that the test, or the case's output, has too. */
static guint shared_weight(const Constant *constant) {
    static GRegex *literal;
    const Edit *edit = constant->edit;
    const Behaviour *own = evidence_own_sample(edit->evidence)->fixed;
    g_autofree char *output = bytes_as_string(own->output);
    g_autoptr(GString) known = g_string_new(output);
    FOR_EACH (const char, path, constant->test_files) {
        g_autoptr(GBytes) source = edit_source(edit, edit->buggy, path);
        g_autofree char *code = source_code_at(path, source, (SourceLines){1, G_MAXINT});
        g_string_append(known, code);
    }
    g_autofree char *old = edit_old_code(edit, constant->hunk);
    g_autofree char *new = edit_new_code(edit, constant->hunk);
    g_autoptr(GHashTable) counted = table_new(NULL);
    guint weight = weight_of(constant->text);
    g_autoptr(GMatchInfo) match = report_search(&literal, "", STRING_OR_NUMBER, new);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *marked = report_group(match, 0);
        g_autofree char *text = without_marks(marked);
        g_autoptr(GRegex) pattern = pattern_of(text);
        if (set_add(counted, text) && !g_regex_match(pattern, constant->text, 0, NULL) &&
            !g_regex_match(pattern, old, 0, NULL) && g_regex_match(pattern, known->str, 0, NULL))
            weight += weight_of(text);
    }
    return weight;
}

/* A test passes or not. Any other program has to print the same, but for the constant itself. */
static bool gives_same_answer(const Constant *constant, const Behaviour *now) {
    const Evidence *evidence = constant->edit->evidence;
    if (!behaviour_succeeds(now) || evidence_is_of_test(evidence))
        return behaviour_succeeds(now);
    g_autofree char *usual = bytes_as_string(evidence_own_sample(evidence)->fixed->output);
    g_autofree char *wanted = usual ? with_changed(constant, usual, -1) : NULL;
    g_autofree char *output = bytes_as_string(now->output);
    return g_strcmp0(output, wanted) == 0;
}

static char *check_constant(const Constant *constant) {
    const Evidence *evidence = constant->edit->evidence;
    g_autoptr(Behaviour) alone =
        failure_is_crash(evidence->test_case->failure) ? run_changed(constant, IN_CASE) : NULL;
    g_autoptr(Behaviour) both = !alone && shared_weight(constant) >= MIN_WEIGHT
                                    ? run_changed(constant, IN_CASE_AND_EDIT)
                                    : NULL;
    const char *finding = alone && alone->has_fault ? "the test fails as before"
                          : gives_same_answer(constant, both)
                              ? "both there and in the edit, the answer is the same"
                              : NULL;
    return finding
               ? g_strdup_printf("it makes a special case of the one input: with %.*s in place "
                                 "of %.*s %s",
                                 MAX_QUOTE, constant->changed, MAX_QUOTE, constant->text, finding)
               : NULL;
}

static GPtrArray *find_test_files(const Edit *edit) {
    GPtrArray *paths = strings_new();
    const Case *test_case = edit->evidence->test_case;
    if (!evidence_is_of_test(edit->evidence))
        return paths;
    FOR_EACH (const Frame, frame, test_case->failure->frames)
        if (frame->in_test && frame->file && g_hash_table_contains(edit->buggy, frame->file))
            strings_add_once(paths, frame->file);
    bool is_located = paths->len > 0;
    FOR_EACH_ENTRY (path, void, file, edit->buggy)
        if (!is_located && language_of_file(path) &&
            (path_is_named_like_test(path) || str_after(path, "test") || strstr(path, "/test")))
            g_ptr_array_add(paths, g_strdup(path));
    return paths;
}

char *check_test_constants(const Edit *edit) {
    const Failure *failure = edit->evidence->test_case->failure;
    /* The siblings of such a case tell more. */
    if (!evidence_is_of_test(edit->evidence) &&
        (failure_is_crash(failure) || failure->kind == KIND_HANG))
        return NULL;
    g_autoptr(GPtrArray) test_files = find_test_files(edit);
    int tries = 0;
    FOR_EACH (const Hunk, hunk, edit->hunks) {
        g_autofree char *old = edit_old_code(edit, hunk);
        g_autofree char *new = edit_new_code(edit, hunk);
        g_autoptr(GMatchInfo) match = find_comparisons(new);
        for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *compared = report_group(match, 1);
            g_autofree char *marked = report_group(match, 2);
            g_autofree char *text = without_marks(marked);
            g_autofree char *changed = changed_constant(text);
            g_autoptr(GRegex) pattern = pattern_of(text);
            Constant constant = {edit, hunk, test_files, text, changed, pattern};
            if (weight_of(text) == 0 || g_regex_match(pattern, old, 0, NULL) ||
                extends_list(&constant, compared) || ++tries > MAX_TRIED)
                continue;
            char *reason = check_constant(&constant);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

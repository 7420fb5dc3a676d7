/* Finds the hunks that belong together. One of them alone may pass every run, and still be wrong
 * for an input that nobody has tried.
 *
 * Each hunk gets two sets of tags, from its text. If a hunk that is kept `needs` a tag, every hunk
 * that `has` it is kept too:
 *
 *     tag             needed by a hunk that                  had by one that
 *     state .count    assigns to that field or global        does so too
 *     name logging    uses the name                          newly defines it
 *     call parse      changes what that takes or returns     adapts a call of it
 *     release         newly allocates, opens or locks        newly releases
 *     removal         adds a source                          removes a source
 */
#include "faults/evidence/evidence_parts.h"

#include "lang/report.h"

typedef struct {
    GHashTable *needs;
    GHashTable *has;
} Tags;

static void tags_free(Tags *tags) {
    g_hash_table_unref(tags->needs);
    g_hash_table_unref(tags->has);
    g_free(tags);
}

/* A hunk's code, and that of its file, all without comments. */
typedef struct {
    char *old;
    char *new;
    char *both;
    char *above; /* what comes before the hunk's end, in the new file */
    char *old_file;
    char *new_file;
} HunkText;

static void hunk_text_clear(HunkText *text) {
    char *members[] = {text->old,   text->new,      text->both,
                       text->above, text->old_file, text->new_file};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        g_free(members[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HunkText, hunk_text_clear)

static void add_tag(GHashTable *set, const char *kind, const char *name) {
    g_hash_table_add(set, g_strconcat(kind, " ", name, NULL));
}

/* Returns the first group of each match. */
static GPtrArray *find_names(GRegex **slot, const char *regex, const char *code) {
    GPtrArray *names = strings_new();
    g_autoptr(GMatchInfo) match = report_search(slot, "", regex, code);
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(names, report_group(match, 1));
    return names;
}

static GPtrArray *find_words(const char *code) {
    static GRegex *word;
    return find_names(&word, "\\b([A-Za-z_]\\w*)", code);
}

static bool is_global(const char *name, const char *source) {
    g_autofree char *declaration =
        g_strdup_printf("^(?![\\s#/*])[^(\\n]*?(?<![\\w.])%s\\s*(?:\\[.*?\\]\\s*)?[=;,]", name);
    return g_regex_match_simple(declaration, source, G_REGEX_MULTILINE, 0);
}

static void add_state(const Tags *tags, const HunkText *text) {
    static GRegex *assignment;
    g_autoptr(GPtrArray) names = find_names(&assignment,
                                            "((?:(?<=-)>|\\.)?\\b[A-Za-z_]\\w*)\\s*(?:\\[.*?\\]\\s*"
                                            ")?(?:[-+*/|&^]?=(?![=>~])|\\+\\+|--)",
                                            text->both);
    FOR_EACH (char, name, names)
        if (*g_strdelimit(name, ">", '.') == '.' || is_global(name, text->new_file)) {
            add_tag(tags->needs, "state", name);
            add_tag(tags->has, "state", name);
        }
}

static void add_names(const Tags *tags, const HunkText *text) {
    static GRegex *definition;
    g_autoptr(GPtrArray) used = find_words(text->new);
    FOR_EACH (const char, name, used)
        add_tag(tags->needs, "name", name);
    g_autoptr(GPtrArray) definitions = find_names(
        &definition,
        "(?|\\b(?:import|use)\\s+([^;\\n]+)|\\b(?:def|class|function|sub|func)\\s+(\\w+)|"
        "^[ \\t]*(?:(?:export|const|let|var|my|our)\\s+)*([\\w$@%{}\\[\\](), ]+?)\\s*=(?![=>~]))",
        text->new);
    g_autoptr(GPtrArray) old_words = find_words(text->old_file);
    g_autoptr(GHashTable) known = suite_name_set(old_words);
    FOR_EACH (const char, defining, definitions) {
        g_autoptr(GPtrArray) names = find_words(defining);
        FOR_EACH (const char, name, names)
            if (!g_hash_table_contains(known, name))
                add_tag(tags->has, "name", name);
    }
}

static void add_calls(const Tags *tags, const HunkText *text) {
    static GRegex *head;
    static GRegex *call;
    static GRegex *result;
    static const char head_regex[] =
        "(?|\\b(?:def|function|sub|fn|func(?: \\([^)]*\\))?)\\s+(\\w+)|"
        "^[A-Za-z_][^=;(\\n]*[ *&:](\\w+) *\\([^;\\n]*$)";
    g_autoptr(GPtrArray) own = find_names(&head, head_regex, text->old);
    g_autoptr(GPtrArray) above = find_names(&head, head_regex, text->above);
    FOR_EACH (const char, name, own)
        add_tag(tags->needs, "call", name);
    if (above->len > 0 && text_matches(&result, "\\b(?:return|yield)\\b", text->both))
        add_tag(tags->needs, "call", above->pdata[above->len - 1]);
    /* A call that is new belongs to other work. */
    g_autoptr(GPtrArray) called = find_names(&call, "\\b([A-Za-z_]\\w*) *\\(", text->old);
    FOR_EACH (const char, name, called)
        if (strstr(text->new, name))
            add_tag(tags->has, "call", name);
}

static bool has_more(GRegex **slot, const char *regex, const HunkText *text) {
    g_autoptr(GPtrArray) before = find_names(slot, regex, text->old);
    g_autoptr(GPtrArray) now = find_names(slot, regex, text->new);
    return now->len > before->len;
}

static void add_resources(const Tags *tags, const HunkText *text) {
    static GRegex *acquiring;
    static GRegex *releasing;
    if (has_more(&acquiring, "(\\w*(?:alloc|dup|open|(?<![bcn])lock|asprintf) *\\(|\\bnew )", text))
        set_add(tags->needs, "release");
    if (has_more(&releasing, "(\\w*(?:free|close|unlock) *\\(|\\bdelete\\b)", text))
        set_add(tags->has, "release");
}

static Tags *tags_of(const Edit *edit, const Hunk *hunk) {
    Tags *tags = g_new(Tags, 1);
    *tags = (Tags){table_new(NULL), table_new(NULL)};
    if (hunk->kind == HUNK_MODE || !language_of_file(hunk->path))
        return tags;
    g_autoptr(GBytes) before = edit_source(edit, edit->buggy, hunk->path);
    g_autoptr(GBytes) now = edit_source(edit, edit->tree, hunk->path);
    SourceLines all = {1, G_MAXINT};
    g_auto(HunkText) text = {
        .old = edit_old_code(edit, hunk),
        .new = edit_new_code(edit, hunk),
        .above = source_code_at(hunk->path, now, (SourceLines){1, hunk->new_start + 1}),
        .old_file = source_code_at(hunk->path, before, all),
        .new_file = source_code_at(hunk->path, now, all)};
    text.both = g_strjoin("\n", text.old, text.new, NULL);
    add_names(tags, &text);
    if (hunk->kind == HUNK_LINES) {
        add_state(tags, &text);
        add_calls(tags, &text);
        add_resources(tags, &text);
    } else if (!before != !now) {
        set_add(now ? tags->needs : tags->has, "removal");
    }
    return tags;
}

static bool has_any(GHashTable *set, GHashTable *wanted) {
    FOR_EACH_ENTRY (tag, void, value, set)
        if (g_hash_table_contains(wanted, tag))
            return true;
    return false;
}

bool evidence_add_related_hunks(History *history, Tree *before, Tree *now, GPtrArray *hunks,
                                bool *marks, GError **error) {
    Edit edit = {history, before, now, hunks, error, NULL, NULL};
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)tags_free);
    FOR_EACH (const Hunk, hunk, hunks)
        g_ptr_array_add(all, tags_of(&edit, hunk));
    g_autoptr(GHashTable) needed = table_new(NULL);
    bool has_added = false;
    for (bool goes_on = true; goes_on; has_added |= goes_on) {
        goes_on = false;
        FOR_EACH (const Hunk, hunk, hunks)
            if (marks[hunk->leader])
                set_add_keys(needed, ((const Tags *)all->pdata[hunk_index])->needs);
        FOR_EACH (const Hunk, hunk, hunks)
            if (!marks[hunk->leader] &&
                has_any(((const Tags *)all->pdata[hunk_index])->has, needed))
                goes_on = marks[hunk->leader] = true;
    }
    return has_added;
}

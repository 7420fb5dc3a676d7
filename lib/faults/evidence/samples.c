/* Chooses the samples. The variants that tell most are those that change what makes the case fail.
 * So cuts first find the line of the input at which it begins to fail, and the values on that line
 * are changed before any others. */
#include "faults/evidence/evidence_parts.h"

#include "util/search/search.h"

enum {
    MAX_VARIED_VALUES = 6,
    MAX_S = 8,       /* no further variant is made after this time, */
    MIN_SAMPLES = 8, /* once there are that many */
    MAX_QUOTE = 30,
};

void sample_free(Sample *sample) {
    case_free(sample->test_case);
    g_free(sample->name);
    behaviour_free(sample->buggy);
    behaviour_free(sample->fixed);
    g_free(sample);
}

/* Takes `test_case` and `name`. */
static Sample *add(Evidence *evidence, SampleKind kind, Case *test_case, char *name,
                   GError **error) {
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){.kind = kind, .test_case = test_case, .name = name};
    sample->buggy = behaviour_on(evidence, evidence->setup.buggy_runner, evidence->setup.buggy,
                                 test_case, error);
    g_ptr_array_add(evidence->samples, sample);
    return sample;
}

static bool may_add_more(const Evidence *evidence) {
    return evidence->samples->len < MIN_SAMPLES || clock_now(CLOCK_MONOTONIC) < evidence->deadline;
}

typedef struct {
    size_t start;
    size_t end;
} Span;

/* One content, as lines. One without lines of text has its two halves in their place. */
typedef struct {
    Evidence *evidence;
    const char *content;
    const char *bytes;
    GArray *starts; /* of each line, and then the size */
    const char *unit;
    GError **error;
} Cutter;

static guint count_lines(const Cutter *cutter) {
    return cutter->starts->len - 1;
}

static Span lines_from(const Cutter *cutter, guint first, guint end) {
    return (Span){g_array_index(cutter->starts, size_t, first),
                  g_array_index(cutter->starts, size_t, end)};
}

/* Joins the spans, each on a line of its own. Takes `name`. */
static const Sample *add_cut(const Cutter *cutter, const Span *spans, size_t count, char *name) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        if (text->len > 0 && text->str[text->len - 1] != '\n' && spans[i].end > spans[i].start)
            g_string_append_c(text, '\n');
        g_string_append_len(text, cutter->bytes + spans[i].start,
                            (gssize)(spans[i].end - spans[i].start));
    }
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
    Sample *sample =
        add(cutter->evidence, SAMPLE_CUT,
            variant_with_content(cutter->evidence, cutter->content, bytes), name, cutter->error);
    sample->is_empty = g_bytes_get_size(bytes) == 0;
    return sample;
}

static Answer fails_without_last(guint dropped, void *context) {
    const Cutter *cutter = context;
    guint kept = count_lines(cutter) - dropped;
    if (!may_add_more(cutter->evidence) || *cutter->error)
        return ANSWER_STOP;
    Span start = lines_from(cutter, 0, kept);
    const Sample *sample = add_cut(
        cutter, &start, 1, g_strdup_printf("the input up to its %s %u", cutter->unit, kept));
    return sample->buggy->has_fault ? ANSWER_YES : ANSWER_NO;
}

static void add_cuts_around(const Cutter *cutter, guint bad) {
    Evidence *evidence = cutter->evidence;
    guint count = count_lines(cutter);
    Span line = lines_from(cutter, bad, bad + 1);
    Span others[] = {lines_from(cutter, 0, bad), lines_from(cutter, bad + 1, count)};
    const Sample *without =
        add_cut(cutter, others, 2, g_strdup_printf("the input without its line %u", bad + 1));
    const Sample *followed = evidence_own_sample(evidence);
    if (bad > 0) {
        add_cut(cutter, &line, 1, g_strdup_printf("only line %u of the input", bad + 1));
        Span swapped[] = {lines_from(cutter, 0, bad - 1), line, lines_from(cutter, bad - 1, bad)};
        if (bad + 1 == count)
            followed =
                add_cut(cutter, swapped, 3, g_strdup("the input with its last two lines swapped"));
    }
    if (!evidence->without_bad_line && count > 1 && behaviour_succeeds(without->buggy) &&
        followed->buggy->has_fault) {
        evidence->without_bad_line = without;
        evidence->before_good_line = followed;
    }
}

/* Returns the line with which the content begins to fail. */
static Span add_cuts(Evidence *evidence, const char *content, GError **error) {
    g_autoptr(GBytes) whole = variants_read(evidence, content, error);
    gsize size = 0;
    const char *bytes = whole ? g_bytes_get_data(whole, &size) : NULL;
    if (size == 0)
        return (Span){0};
    bool is_text = !memchr(bytes, '\0', size);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t at = 0; at <= size; at++)
        if (at == 0 || at == size || (is_text ? bytes[at - 1] == '\n' : at == size / 2))
            g_array_append_val(starts, at);
    Cutter cutter = {evidence, content, bytes, starts, is_text ? "line" : "half", error};
    guint bad = count_lines(&cutter) - 1 -
                search_boundary(count_lines(&cutter), fails_without_last, &cutter).last_yes;
    if (is_text)
        add_cuts_around(&cutter, bad);
    return lines_from(&cutter, bad, bad + 1);
}

static char *shift_letters(const char *word, int steps) {
    char *shifted = g_strdup(word);
    for (char *at = shifted; *at; at++) {
        char first = g_ascii_isupper(*at) ? 'A' : 'a';
        *at = (char)(first + (*at - first + steps) % ('z' - 'a' + 1));
    }
    return shifted;
}

/* Two are near the value, and so may fail as it does. Two are small, and so may pass. */
static GPtrArray *other_values(const Value *value) {
    GPtrArray *texts = strings_new();
    int64_t number = g_ascii_strtoll(value->text, NULL, 10);
    for (int steps = 1; steps <= 7; steps += 6)
        g_ptr_array_add(
            texts, value->is_number
                       ? g_strdup_printf("%" PRId64, number < 0 ? number - steps : number + steps)
                       : shift_letters(value->text, steps));
    strings_add_once(texts, value->is_number ? "1" : "a");
    strings_add_once(texts, value->is_number ? "2" : "bc");
    return texts;
}

static void add_other_values(Evidence *evidence, const Value *value, GError **error) {
    g_autoptr(GPtrArray) texts = other_values(value);
    FOR_EACH (const char, text, texts)
        if (strcmp(text, value->text) != 0 && may_add_more(evidence))
            add(evidence, SAMPLE_VALUE, variant_with_value(evidence, value, text, error),
                g_strdup_printf("the input with %.*s in place of %.*s", MAX_QUOTE, text, MAX_QUOTE,
                                value->text),
                error)
                ->value = value;
}

/* The words that the sources on the failing stack quote, such as the names of options. */
static GHashTable *find_keywords(const Evidence *evidence, GError **error) {
    const Failure *failure = evidence_own_sample(evidence)->buggy->failure;
    g_autoptr(GPtrArray) words = strings_new();
    g_autoptr(GHashTable) paths = table_new(NULL);
    for (guint i = 0; failure && i < failure->frames->len; i++) {
        const Frame *frame = failure->frames->pdata[i];
        g_autoptr(GBytes) source =
            frame->own && frame->file && set_add(paths, frame->file)
                ? history_file(evidence->history, evidence->setup.buggy, frame->file, error)
                : NULL;
        if (source)
            source_add_quoted_words(frame->file, source, (SourceLines){1, G_MAXINT}, words);
    }
    return suite_name_set(words);
}

static void add_variants(Evidence *evidence, GError **error) {
    g_autoptr(GPtrArray) contents = variants_contents(evidence);
    Span bad_lines[2] = {0};
    for (guint i = 0; i < contents->len && i < G_N_ELEMENTS(bad_lines); i++)
        bad_lines[i] = add_cuts(evidence, contents->pdata[i], error);
    g_autoptr(GHashTable) keywords = find_keywords(evidence, error);
    /* The first round takes numbers that are near the failure, the second words that are. */
    guint varied = 0;
    for (int round = 0; round < 4; round++)
        FOR_EACH (const Value, value, evidence->values) {
            Span bad = bad_lines[value->content && value->content != contents->pdata[0]];
            bool is_near = !value->content || (value->start >= bad.start && value->start < bad.end);
            if (round == 2 * !is_near + !value->is_number && varied < MAX_VARIED_VALUES &&
                !g_hash_table_contains(keywords, value->text)) {
                add_other_values(evidence, value, error);
                varied++;
            }
        }
    /* The failure may be that of a missing argument. */
    FOR_EACH (const Sample, sample, evidence->samples)
        if (behaviour_succeeds(sample->buggy) || evidence->test_case->name)
            return;
    for (int number = 1; number <= 2; number++) {
        Case *longer = variant_unchanged(evidence);
        g_ptr_array_add(longer->argv, g_strdup_printf("%d", number));
        add(evidence, SAMPLE_LONGER_COMMAND, longer,
            g_strdup_printf("the command with the further argument %d", number), error);
    }
}

static void add_commands(Evidence *evidence, SampleKind kind, const GPtrArray *cases,
                         GError **error) {
    for (guint i = 0; cases && i < cases->len; i++) {
        const Case *test_case = cases->pdata[i];
        g_autofree char *command = text_command(test_case->argv);
        const Sample *sample = add(evidence, kind, record_copy(&case_schema, test_case),
                                   g_strdup_printf("`%s`", command), error);
        if (!behaviour_succeeds(sample->buggy)) {
            g_autofree char *how = behaviour_describe(sample->buggy);
            g_debug("on the buggy side, %s %s", sample->name, how);
        }
        if (!sample->buggy->is_known)
            g_ptr_array_set_size(evidence->samples, (int)evidence->samples->len - 1);
    }
}

void samples_make(Evidence *evidence, GError **error) {
    if (evidence->samples->len > 0)
        return;
    const EvidenceSetup *setup = &evidence->setup;
    budget_report(setup->buggy_runner->context->budget, "running similar inputs");
    Sample *own = g_new0(Sample, 1);
    *own = (Sample){.test_case = variant_unchanged(evidence), .name = g_strdup("the case")};
    g_ptr_array_add(evidence->samples, own);
    /* A framework is slow to start. The rules need the line of a test's failure only if that is an
     * assertion in the code under test. */
    const Failure *failure = evidence->test_case->failure;
    if (evidence->test_case->framework &&
        (failure->kind != KIND_ASSERTION || failure_is_failed_check(failure))) {
        own->buggy = g_new(Behaviour, 1);
        *own->buggy =
            (Behaviour){.has_fault = true, .failure = record_copy(&failure_schema, failure)};
    } else {
        own->buggy =
            behaviour_on(evidence, setup->buggy_runner, setup->buggy, own->test_case, error);
    }
    evidence->deadline = clock_now(CLOCK_MONOTONIC) + MAX_S * NS_PER_S;
    /* What a flaky program does with another input may be chance. */
    if (!evidence_is_of_test(evidence) && !steadiness_is_flaky(&setup->checked->steadiness)) {
        evidence->values = variants_find_values(evidence, error);
        add_variants(evidence, error);
        add_commands(evidence, SAMPLE_PASSING_RUN, setup->passing_runs, error);
    }
    add_commands(evidence, SAMPLE_TEST_PROGRAM, setup->test_programs, error);
}

void samples_run_on(const Evidence *evidence, Runner *runner, Tree *tree, GError **error) {
    FOR_EACH (Sample, sample, evidence->samples) {
        behaviour_free(sample->fixed);
        sample->fixed = sample->kind == SAMPLE_CASE && evidence->test_case->framework
                            ? g_new0(Behaviour, 1)
                            : behaviour_on(evidence, runner, tree, sample->test_case, error);
    }
}

bool sample_is_sibling(const Evidence *evidence, const Sample *sample) {
    if ((sample->kind != SAMPLE_CUT && sample->kind != SAMPLE_VALUE) || !sample->buggy->has_fault)
        return false;
    const Frame *own = evidence_failure_site(evidence);
    const Frame *site = failure_site(sample->buggy->failure);
    return !own || sample->buggy->failure->kind == KIND_HANG || (site && site->line == own->line);
}

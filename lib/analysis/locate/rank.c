/* Scores and sorts the suspect lines of a fault: by coverage if there is any, and else by the stack
 * and by what has changed. */
#include "analysis/locate/evidence.h"

#include "analysis/locate/source_lines.h"
#include "store/history/hunks.h"

#include <math.h>

enum {
    /* Without coverage, the innermost frame alone outweighs a change alone. */
    STACK_WEIGHT = 600,
    CHANGE_WEIGHT = 400,
    SMALL_CHANGE = 10, /* lines; in a larger change, each line weighs less */
    MAX_CHANGED = 2000,
    MAX_STATEMENT = 500, /* lines, as in the initializer of a table */
    FAR_AWAY = 1 << 24,  /* the distance, in lines, that a line in another file counts as */
};

typedef struct {
    const Evidence *evidence;
    GHashTable *sources;  /* by path: its lines, as a GPtrArray */
    GHashTable *suspects; /* by "LINE FILE" */
    GError **error;
} Ranker;

static const char *text_of(const Ranker *ranker, const char *path, int64_t line) {
    const RebuildPlan *plan = ranker->evidence->plan;
    GPtrArray *lines = g_hash_table_lookup(ranker->sources, path);
    if (!lines) {
        g_autoptr(GBytes) bytes =
            history_file(plan->context->history, plan->buggy, path, ranker->error);
        g_autofree char *text = bytes_as_string(bytes);
        g_autofree char **parts = g_strsplit(text ? text : "", "\n", -1);
        g_hash_table_insert(ranker->sources, g_strdup(path), lines = strings_new());
        for (char **part = parts; *part; part++)
            g_ptr_array_add(lines, g_strstrip(*part));
    }
    return line >= 1 && line <= lines->len ? lines->pdata[line - 1] : NULL;
}

static Suspect *find_suspect(const Ranker *ranker, const char *file, int64_t line) {
    g_autofree char *key = place_key(file, line);
    return g_hash_table_lookup(ranker->suspects, key);
}

static Suspect *suspect_at(const Ranker *ranker, const char *file, int64_t line) {
    Suspect *suspect = find_suspect(ranker, file, line);
    if (!suspect) {
        suspect = record_copy(&suspect_schema, &(Suspect){.file = (char *)file, .line = line});
        g_hash_table_insert(ranker->suspects, place_key(file, line), suspect);
    }
    return suspect;
}

static int64_t count_runs(GHashTable *spectra, guint place) {
    GHashTableIter at;
    int64_t count = 0;
    g_hash_table_iter_init(&at, spectra);
    for (gpointer spectrum; g_hash_table_iter_next(&at, &spectrum, NULL);)
        count += ((const guint8 *)g_bytes_get_data(spectrum, NULL))[place];
    return count;
}

static void take_higher_score(Suspect *suspect, const Suspect *other) {
    if (!other || other->score <= suspect->score)
        return;
    suspect->failing = other->failing;
    suspect->passing = other->passing;
    suspect->score = other->score;
}

/* Ochiai's coefficient, as Abreu, Zoeteweij and van Gemund applied it to faults in 2006. */
static void score_by_runs(const Ranker *ranker, Suspect *suspect, int64_t failing,
                          int64_t passing) {
    int64_t all = g_hash_table_size(ranker->evidence->failing);
    int64_t score =
        llround(RANKING_FULL_SCORE * (double)failing / sqrt((double)(all * (failing + passing))));
    take_higher_score(suspect, &(Suspect){.failing = failing, .passing = passing, .score = score});
}

/* A line has the best score of its places. A function's head counts only if it has changed. */
static void score_by_coverage(const Ranker *ranker) {
    const Evidence *evidence = ranker->evidence;
    for (guint i = 0; i < evidence->coverage->places->len; i++) {
        const Place *place = &g_array_index(evidence->coverage->places, Place, i);
        int64_t failing = count_runs(evidence->failing, i);
        const char *text = failing ? text_of(ranker, place->file, place->line) : NULL;
        if (!text || !line_holds_code(text))
            continue;
        Suspect *suspect = suspect_at(ranker, place->file, place->line);
        if (!place->opens_function || strchr(text, ';') || suspect->changed)
            score_by_runs(ranker, suspect, failing, count_runs(evidence->passing, i));
    }
}

static void mark_stack(const Ranker *ranker) {
    int64_t depth = 0;
    FOR_EACH (const Frame, frame, ranker->evidence->failure->frames) {
        Suspect *suspect = frame->own && frame->file && text_of(ranker, frame->file, frame->line)
                               ? suspect_at(ranker, frame->file, frame->line)
                               : NULL;
        if (suspect && !suspect->frame)
            suspect->frame = ++depth;
    }
}

/* Marks the hunk's lines as changed, and returns their number. Where lines were only removed, it
 * marks those around the gap. */
static int mark_hunk(const Ranker *ranker, const Hunk *hunk) {
    int count = 0;
    bool is_gap = hunk->kind == HUNK_LINES && hunk->new_lines == 0;
    int first = hunk->kind == HUNK_FILE ? 1 : MAX(hunk->new_start + !is_gap, 1);
    int last = hunk->kind == HUNK_FILE ? MAX_CHANGED : hunk->new_start + MAX(hunk->new_lines, 1);
    for (int line = first; line <= last && text_of(ranker, hunk->path, line); line++)
        if (line_holds_code(text_of(ranker, hunk->path, line))) {
            suspect_at(ranker, hunk->path, line)->changed = true;
            count++;
        }
    return count;
}

static int mark_changes(const Ranker *ranker) {
    const Evidence *evidence = ranker->evidence;
    int count = 0;
    for (guint i = 0; evidence->hunks && i < evidence->hunks->len; i++)
        count += mark_hunk(ranker, evidence->hunks->pdata[i]);
    return count;
}

static bool has_counter(const Ranker *ranker, const char *file, int64_t line) {
    return coverage_map_number_of(ranker->evidence->coverage, file, line) > 0;
}

/* Gives the suspect the best score of the lines that use `name`. Up to `depth`, it also follows
 * what is declared with that name, as an array is with its size. */
static void take_score_of_users(const Ranker *ranker, Suspect *suspect, const char *name,
                                int depth) {
    FOR_EACH_ENTRY (file, GPtrArray, lines, ranker->sources)
        FOR_EACH (const char, text, lines) {
            if (!line_mentions(text, name))
                continue;
            if (has_counter(ranker, file, text_index + 1)) {
                take_higher_score(suspect, find_suspect(ranker, file, text_index + 1));
                continue;
            }
            g_autofree char *other = depth > 0 ? line_declares(text) : NULL;
            if (other && strcmp(other, name) != 0)
                take_score_of_users(ranker, suspect, other, depth - 1);
        }
}

/* A macro, a declaration or a row of a table has no counter, and takes the score of the lines that
 * use it. If none is found, it counts as reached by every run. */
static void score_uncounted_line(const Ranker *ranker, Suspect *suspect) {
    for (int64_t line = suspect->line; line >= MAX(suspect->line - MAX_STATEMENT, 1); line--) {
        const char *text = text_of(ranker, suspect->file, line);
        if (line < suspect->line && line_is_complete(text))
            break;
        if (has_counter(ranker, suspect->file, line)) {
            take_higher_score(suspect, find_suspect(ranker, suspect->file, line));
            return;
        }
        g_autofree char *name = line_declares(text);
        if (name) {
            take_score_of_users(ranker, suspect, name, 1);
            break;
        }
    }
    if (!suspect->score)
        score_by_runs(ranker, suspect, g_hash_table_size(ranker->evidence->failing),
                      g_hash_table_size(ranker->evidence->passing));
}

/* Scores the changed lines that have no counter, unless they are so many that they would crowd out
 * the code. */
static void score_uncounted_lines(const Ranker *ranker) {
    g_autoptr(GPtrArray) uncounted = g_ptr_array_new();
    FOR_EACH_ENTRY (key, Suspect, suspect, ranker->suspects)
        if (suspect->changed && !has_counter(ranker, suspect->file, suspect->line))
            g_ptr_array_add(uncounted, suspect);
    for (guint i = 0; uncounted->len <= SMALL_CHANGE && i < uncounted->len; i++)
        score_uncounted_line(ranker, uncounted->pdata[i]);
}

/* Returns, by Suspect, how far it is from the line that fails, to break ties. Closest is a line
 * that assigns to a name in the failing line, then one that assigns or branches, and then the
 * nearest in the file. */
static GHashTable *measure_distances(const Ranker *ranker, const GPtrArray *suspects) {
    GHashTable *distances = g_hash_table_new(NULL, NULL);
    const Frame *site = failure_site(ranker->evidence->failure);
    const char *user = site && site->file ? text_of(ranker, site->file, site->line) : NULL;
    for (guint i = 0; user && i < suspects->len; i++) {
        Suspect *suspect = suspects->pdata[i];
        int64_t distance =
            strcmp(suspect->file, site->file) == 0 ? ABS(suspect->line - site->line) : FAR_AWAY;
        const char *text = text_of(ranker, suspect->file, suspect->line);
        distance += (line_assigns_for(text, user)     ? 0
                     : line_assigns_or_branches(text) ? 2
                                                      : 4) *
                    (int64_t)FAR_AWAY;
        g_hash_table_insert(distances, suspect, GINT_TO_POINTER(distance));
    }
    return distances;
}

static int by_suspicion(gconstpointer first, gconstpointer second, gpointer distances) {
    const Suspect *a = *(Suspect *const *)first;
    const Suspect *b = *(Suspect *const *)second;
    const int64_t differences[] = {
        b->score - a->score,
        b->changed - a->changed,
        (a->frame ? a->frame : G_MAXINT) - (b->frame ? b->frame : G_MAXINT),
        GPOINTER_TO_INT(g_hash_table_lookup(distances, a)) -
            GPOINTER_TO_INT(g_hash_table_lookup(distances, b)),
        strcmp(a->file, b->file),
        a->line - b->line,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

Ranking *evidence_rank(const Evidence *evidence, GError **error) {
    g_autoptr(GHashTable) sources = table_new((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) suspects = table_new((GDestroyNotify)suspect_free);
    Ranker ranker = {evidence, sources, suspects, error};
    Ranking *ranking = ranking_new();
    ranking->method = evidence->coverage ? RANKED_BY_COVERAGE : RANKED_BY_STACK;
    ranking->failing = g_hash_table_size(evidence->failing);
    ranking->passing = g_hash_table_size(evidence->passing);
    mark_stack(&ranker);
    int changed = mark_changes(&ranker);
    if (evidence->coverage) {
        score_by_coverage(&ranker);
        score_uncounted_lines(&ranker);
    }
    FOR_EACH_ENTRY (key, Suspect, suspect, suspects) {
        if (!evidence->coverage)
            suspect->score =
                (suspect->frame ? STACK_WEIGHT / suspect->frame : 0) +
                (suspect->changed
                     ? MAX(CHANGE_WEIGHT * SMALL_CHANGE / MAX(changed, SMALL_CHANGE), 1)
                     : 0);
        if (suspect->score > 0)
            g_ptr_array_add(ranking->suspects, record_copy(&suspect_schema, suspect));
    }
    g_autoptr(GHashTable) distances = measure_distances(&ranker, ranking->suspects);
    g_ptr_array_sort_with_data(ranking->suspects, by_suspicion, distances);
    g_ptr_array_set_size(ranking->suspects, (int)MIN(ranking->suspects->len, RANKING_MAX_SUSPECTS));
    return ranking;
}

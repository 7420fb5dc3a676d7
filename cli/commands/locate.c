/* `afid locate`: ranks source lines by how likely they are the cause of a fault. */
#include "command.h"

#include "analysis/tasks.h"
#include "print/fault_report.h"
#include "print/table.h"
#include "slow_command.h"

enum {
    SHOWN_SUSPECTS = 10,
    SOURCE_CONTEXT = 2,
};

static double score_of(const Suspect *suspect) {
    return (double)suspect->score / RANKING_FULL_SCORE;
}

static json_t *ranking_json(const Ranking *ranking) {
    json_t *array = json_array();
    FOR_EACH (const Suspect, suspect, ranking->suspects)
        json_array_append_new(
            array, json_pack("{so sI sf ss sI sI so sb}", "file", shown_text(suspect->file), "line",
                             (json_int_t)suspect->line, "score", score_of(suspect), "method",
                             ranking_method_names[ranking->method], "failing",
                             (json_int_t)suspect->failing, "passing", (json_int_t)suspect->passing,
                             "frame", suspect->frame ? json_integer(suspect->frame) : json_null(),
                             "changed", suspect->changed));
    return array;
}

static guint shown_count(const Ranking *ranking) {
    return MIN(ranking->suspects->len, SHOWN_SUSPECTS);
}

/* Returns the rank of a shown suspect within `distance` of that line, or 0 if there is none. */
static guint rank_near(const Ranking *ranking, const char *file, int64_t line, int distance) {
    for (guint i = 0; i < shown_count(ranking); i++) {
        const Suspect *suspect = ranking->suspects->pdata[i];
        if (strcmp(suspect->file, file) == 0 && ABS(suspect->line - line) <= distance)
            return i + 1;
    }
    return 0;
}

static char *remarks_on(const Suspect *suspect) {
    g_autofree char *frame = suspect->frame > 1 ? g_strdup_printf("frame %" PRId64, suspect->frame)
                                                : g_strdup(suspect->frame ? "it fails here" : "");
    return g_strconcat(suspect->changed ? "changed" : "", suspect->changed && *frame ? ", " : "",
                       frame, NULL);
}

static void print_file(const Faults *faults, const Ranking *ranking, const char *file) {
    g_auto(GStrv) lines = fault_source_lines(faults, ranking->revision, file);
    int64_t last = 0;
    output_heading(file);
    for (int64_t line = 1; lines && lines[line - 1]; line++) {
        if (!rank_near(ranking, file, line, SOURCE_CONTEXT))
            continue;
        if (last && last + 1 < line)
            output_styled(STYLE_FAINT, "%17s", "...");
        last = line;
        guint rank = rank_near(ranking, file, line, 0);
        g_autofree char *mark =
            rank ? g_strdup_printf("#%-2u %.3f", rank, score_of(ranking->suspects->pdata[rank - 1]))
                 : g_strdup("");
        output_styled(rank == 0                    ? STYLE_FAINT
                      : rank <= SHOWN_SUSPECTS / 2 ? STYLE_BAD
                                                   : STYLE_PLAIN,
                      "  %-9s %5" PRId64 " | %.*s", mark, line, OUTPUT_MAX_WIDTH, lines[line - 1]);
    }
}

static void print_table(const Ranking *ranking) {
    bool has_runs = ranking->method == RANKED_BY_COVERAGE;
    Table *table = has_runs ? table_begin("rrcrrl", "RANK SCORE LINE FAILING PASSING NOTE")
                            : table_begin("rrcl", "RANK SCORE LINE NOTE");
    for (guint i = 0; i < shown_count(ranking); i++) {
        const Suspect *suspect = ranking->suspects->pdata[i];
        g_autofree char *remarks = remarks_on(suspect);
        table_add(table, STYLE_PLAIN, "%u", i + 1);
        table_add(table, STYLE_PLAIN, "%.3f", score_of(suspect));
        table_add(table, STYLE_STRONG, "%s:%" PRId64, suspect->file, suspect->line);
        if (has_runs) {
            table_add(table, STYLE_PLAIN, "%" PRId64, suspect->failing);
            table_add(table, STYLE_PLAIN, "%" PRId64, suspect->passing);
        }
        table_add(table, STYLE_PLAIN, "%s", remarks);
    }
    table_end(table);
}

static void print_location(const FaultTask *task, const Location *location) {
    const Ranking *ranking = location->ranking;
    screen_hold();
    output_styled(STYLE_STRONG, "Fault %" PRId64 ": %s", task->fault->number, task->fault->summary);
    if (location->obstacle)
        output_line("    Lines of %.10s, ranked by the stack and recent change: %s.",
                    ranking->revision, location->obstacle);
    else
        output_line("    Lines of %.10s, ranked by the coverage of %" PRId64 " failing and %" PRId64
                    " passing run%s (Ochiai).",
                    ranking->revision, ranking->failing, ranking->passing,
                    text_plural(ranking->passing));
    if (!location->knows_changes)
        output_line("    No earlier revision is known on which the case passes.");
    output_line(ranking->suspects->len ? " " : "    Nothing points to a line.");
    print_table(ranking);
    g_autoptr(GHashTable) seen = table_new(NULL);
    FOR_EACH (const Suspect, suspect, ranking->suspects)
        if (suspect_index < SHOWN_SUSPECTS && set_add(seen, suspect->file))
            print_file(task->faults, ranking, suspect->file);
}

static Exit run(char **arguments, GError **error) {
    g_autoptr(FaultTask) task = slow_command_begin(arguments[0], error);
    g_autoptr(Location) location = task ? task_locate(task, error) : NULL;
    if (!location)
        return cli_exit_for(*error);
    progress_clear();
    if (cli_wants_json && location->obstacle)
        text_complain("ranked by the stack and recent change: %s", location->obstacle);
    if (cli_wants_json)
        output_json(ranking_json(location->ranking));
    else
        print_location(task, location);
    return slow_command_end(location->shortfall, error);
}

const Command locate_command = {
    .name = "locate",
    .usage = "[ID]",
    .summary = "rank source lines by how likely they are the cause",
    .example = "afid locate 3",
    .options = slow_command_options,
    .max_arguments = 1,
    .run = run,
};

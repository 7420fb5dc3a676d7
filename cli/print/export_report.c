#include "print/export_report.h"

#include "print/output.h"
#include "print/progress.h"

enum {
    MAX_EXCERPT = 64 << 10, /* bytes */
    MAX_REMNANTS = 200,
    WIDTH = 96,
};

ExportResult *export_with_progress(FaultTask *task, const ExportOptions *options, GError **error) {
    int64_t kept_size;
    ExportResult *bundle = task_export(task, options, &kept_size, error);
    progress_clear();
    if (kept_size >= 0) {
        g_autofree char *size = text_size(kept_size);
        text_complain("fault %" PRId64
                      " keeps a minimized case of %s, from which the next try goes on",
                      task->fault->number, size);
    }
    return bundle;
}

static void print_list(const char *title, const GPtrArray *lines) {
    output_line("  %s:%s", title, lines->len ? "" : " none");
    FOR_EACH (const char, line, lines)
        output_line("    %s", line);
}

static void print_in_rows(const char *title, const GPtrArray *words) {
    g_autoptr(GPtrArray) rows = strings_new();
    FOR_EACH (const char, word, words) {
        char **last = rows->len ? (char **)&rows->pdata[rows->len - 1] : NULL;
        if (last && strlen(*last) + strlen(word) < WIDTH)
            string_replace(last, g_strconcat(*last, ", ", word, NULL));
        else
            g_ptr_array_add(rows, g_strdup(word));
    }
    print_list(title, rows);
}

static void print_excerpt(const Excerpt *excerpt) {
    output_line("    %s:", excerpt->title);
    const char *line = excerpt->text;
    for (size_t left = MAX_EXCERPT; *line && left > 0;) {
        size_t shown = MIN(strcspn(line, "\n"), left);
        output_line("      | %.*s", (int)shown, line);
        line += shown + (line[shown] == '\n');
        left -= MIN(shown + 1, left);
    }
    g_autofree char *rest = text_size((int64_t)strlen(line));
    if (*line)
        output_line("      ... and %s more, which `afid export` writes", rest);
}

static void add_leaks(GPtrArray *warnings, const GPtrArray *leaks) {
    FOR_EACH (const Leak, leak, leaks)
        g_ptr_array_add(warnings, leak_describe(leak));
}

void export_print_contents(const ExportResult *bundle) {
    const Inventory *inventory = bundle->inventory;
    output_line("  Files:");
    FOR_EACH (const InventoryItem, item, inventory->items) {
        g_autofree char *size = text_size(item->size);
        output_line("    %-9s %9s  %s", item->role, size, item->name);
    }
    print_list("Build commands", inventory->builds);
    print_list("Commands", inventory->commands);
    print_list("Variables", inventory->variables);
    output_line("  Input and output:%s", inventory->excerpts->len ? "" : " none");
    FOR_EACH (const Excerpt, excerpt, inventory->excerpts)
        print_excerpt(excerpt);
    print_in_rows("Packages, with the names of their files that were used", inventory->packages);
    print_in_rows("Paths, without content", inventory->paths);
    print_in_rows("Other text, such as names of functions and the fault's signature",
                  inventory->words);
    anonymize_report_print(bundle->anonymity);
    g_autoptr(GPtrArray) warnings = strings_new();
    strings_add_all(warnings, inventory->concerns);
    add_leaks(warnings, inventory->mentions);
    add_leaks(warnings, inventory->remarks);
    if (warnings->len > 0)
        print_list("Take care", warnings);
}

void anonymize_report_print(const AnonymizeReport *report) {
    if (!report)
        return;
    output_line("  Anonymized: %" PRId64 " of %" PRId64 " original byte%s remain%s%s",
                report->remaining, report->original_size, text_plural(report->original_size),
                report->remaining == 1 ? "s" : "", report->remaining ? ":" : ".");
    FOR_EACH (const Remnant, remnant, report->remnants)
        if (remnant_index < MAX_REMNANTS)
            output_line("    %s, from byte %" PRId64 ": \"%s\"", remnant->input,
                        remnant->offset + 1, remnant->text);
    if (report->remnants->len > MAX_REMNANTS)
        output_line("    ... and in %u more places; `afid export --anonymize --json` lists all",
                    report->remnants->len - MAX_REMNANTS);
    if (report->names->len > 0)
        print_list("Names of files and folders that remain", report->names);
    FOR_EACH (const char, path, report->blanked)
        output_line("  A copy of the input is blanked in %s.", path);
}

json_t *anonymize_report_to_json(const AnonymizeReport *report) {
    if (!report)
        return json_null();
    json_t *remnants = json_array();
    FOR_EACH (const Remnant, remnant, report->remnants)
        json_array_append_new(remnants, json_pack("{sosIsIso}", "input", shown_text(remnant->input),
                                                  "offset", (json_int_t)remnant->offset, "size",
                                                  (json_int_t)remnant->size, "text",
                                                  shown_text(remnant->text)));
    return json_pack("{sIsIsIsososo}", "original_bytes", (json_int_t)report->original_size, "size",
                     (json_int_t)report->size, "remaining_bytes", (json_int_t)report->remaining,
                     "remaining", remnants, "names", shown_words(report->names), "blanked",
                     shown_words(report->blanked));
}

/* Prints all that a finished bundle holds, for the user to read before it leaves. */
#include "sharing.h"

#include "util/text.h"

enum {
    MAX_EXCERPT = 64 << 10, /* bytes */
    WIDTH = 96,
};

char *flaw_describe(const Leak *flaw) {
    return g_strdup_printf("%s:%" G_GINT64_FORMAT " has %s", flaw->name, flaw->line, flaw->what);
}

void preview_list(const char *title, const GPtrArray *lines) {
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
    preview_list(title, rows);
}

static void print_excerpt(const Excerpt *excerpt) {
    output_line("    %s:", excerpt->title);
    const char *line = excerpt->text;
    for (size_t room = MAX_EXCERPT; *line && room > 0;) {
        size_t shown = MIN(strcspn(line, "\n"), room);
        output_line("      | %.*s", (int)shown, line);
        line += shown + (line[shown] == '\n');
        room -= MIN(shown + 1, room);
    }
    g_autofree char *rest = text_size((int64_t)strlen(line));
    if (*line)
        output_line("      ... and %s more, which `afid export` writes", rest);
}

static void add_flaws(GPtrArray *warnings, const GPtrArray *flaws) {
    FOR_EACH (const Leak, flaw, flaws)
        g_ptr_array_add(warnings, flaw_describe(flaw));
}

void preview_print(const ExportResult *parcel) {
    const Inventory *inventory = parcel->inventory;
    output_line("  Files:");
    FOR_EACH (const InventoryItem, item, inventory->items) {
        g_autofree char *size = text_size(item->size);
        output_line("    %-9s %9s  %s", item->role, size, item->name);
    }
    preview_list("Build commands", inventory->builds);
    preview_list("Commands", inventory->commands);
    preview_list("Variables", inventory->variables);
    output_line("  Input and output:%s", inventory->excerpts->len ? "" : " none");
    FOR_EACH (const Excerpt, excerpt, inventory->excerpts)
        print_excerpt(excerpt);
    print_in_rows("Packages, with the names of their files that were used", inventory->packages);
    print_in_rows("Paths, without content", inventory->paths);
    print_in_rows("Other text, such as names of functions and the fault's signature",
                  inventory->words);
    anonymity_print(parcel->anonymity);
    g_autoptr(GPtrArray) warnings = strings_new();
    strings_add_all(warnings, inventory->concerns);
    add_flaws(warnings, inventory->mentions);
    add_flaws(warnings, inventory->remarks);
    if (warnings->len > 0)
        preview_list("Take care", warnings);
}

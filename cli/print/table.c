#include "print/table.h"

enum {
    MAX_COLUMNS = 8,
    GAP = 2,
    MIN_CUT_WIDTH = 8,
};

typedef struct {
    Style style;
    char text[];
} Cell;

struct Table {
    const char *layout;
    guint count; /* of columns */
    guint titles;
    guint widths[MAX_COLUMNS];
    GPtrArray *cells;
};

Table *table_begin(const char *layout, const char *titles) {
    Table *table = g_new0(Table, 1);
    *table =
        (Table){layout, (guint)strlen(layout), .cells = g_ptr_array_new_with_free_func(g_free)};
    g_assert(table->count > 0 && table->count <= MAX_COLUMNS);
    g_auto(GStrv) words = g_strsplit(titles ? titles : "", " ", -1);
    for (; words[table->titles]; table->titles++)
        table_add(table, STYLE_STRONG, "%s", words[table->titles]);
    return table;
}

void table_add(Table *table, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = text_printable_format(format, arguments);
    va_end(arguments);
    Cell *cell = g_malloc(sizeof *cell + strlen(text) + 1);
    cell->style = style;
    memcpy(cell->text, text, strlen(text) + 1);
    guint *width = &table->widths[table->cells->len % table->count];
    *width = MAX(*width, screen_width_of(text));
    g_ptr_array_add(table->cells, cell);
}

static void narrow(Table *table, guint columns) {
    guint total = GAP * (table->count - 1);
    for (guint i = 0; i < table->count; i++)
        total += table->widths[i];
    for (; total > columns; total--) {
        guint *widest = NULL;
        for (guint i = 0; i < table->count; i++)
            if (table->layout[i] == 'c' && table->widths[i] > (widest ? *widest : MIN_CUT_WIDTH))
                widest = &table->widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

/* Cuts out the middle, since a summary or a path says most at its ends. */
static char *cut(const char *text, guint width) {
    if (screen_width_of(text) <= width)
        return g_strdup(text);
    const char *mark = g_get_charset(NULL) ? "\u2026" : "...";
    glong length = g_utf8_strlen(text, -1);
    for (glong kept = MIN(length, (glong)width);; kept--) {
        g_autofree char *head = g_utf8_substring(text, 0, kept - kept / 2);
        g_autofree char *shown =
            g_strconcat(head, mark, g_utf8_offset_to_pointer(text, length - kept / 2), NULL);
        if (screen_width_of(shown) <= width || kept == 0)
            return g_steal_pointer(&shown);
    }
}

static void print_row(const Table *table, Cell *const *cells) {
    guint padding = 0; /* printed only before more text, so that no line ends in spaces */
    for (guint i = 0; i < table->count; i++) {
        g_autofree char *text = cut(cells[i]->text, table->widths[i]);
        guint spare = table->widths[i] - MIN(table->widths[i], screen_width_of(text));
        bool is_right = table->layout[i] == 'r';
        padding += is_right ? spare : 0;
        if (*text)
            printf("%*s", (int)padding, "");
        output_put(cells[i]->style, text);
        padding = (*text ? 0 : padding) + GAP + (is_right ? 0 : spare);
    }
    putchar('\n');
}

void table_end(Table *table) {
    if (screen_get()->columns)
        narrow(table, screen_get()->columns);
    for (guint i = 0; table->cells->len > table->titles && i < table->cells->len; i += table->count)
        print_row(table, (Cell *const *)table->cells->pdata + i);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

#include "print/table.h"

enum {
    MAX_COLUMNS = 8,
    GAP = 2,
    MIN_CUT_WIDTH = 8,
};

typedef struct {
    Style style;
    guint width;
    char *text;
} Cell;

struct Table {
    const char *layout;
    guint count; /* of columns */
    guint titles;
    guint widths[MAX_COLUMNS];
    GArray *cells; /* Cell */
};

static void cell_clear(gpointer cell) {
    g_free(((Cell *)cell)->text);
}

Table *table_begin(const char *layout, const char *titles) {
    Table *table = g_new0(Table, 1);
    *table =
        (Table){layout, (guint)strlen(layout), .cells = g_array_new(FALSE, FALSE, sizeof(Cell))};
    g_array_set_clear_func(table->cells, cell_clear);
    g_assert(table->count > 0 && table->count <= MAX_COLUMNS);
    g_auto(GStrv) words = g_strsplit(titles ? titles : "", " ", -1);
    for (; words[table->titles]; table->titles++)
        table_add(table, STYLE_STRONG, "%s", words[table->titles]);
    return table;
}

void table_add(Table *table, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_printable_format(format, arguments);
    va_end(arguments);
    Cell cell = {style, screen_width_of(text), text};
    guint *width = &table->widths[table->cells->len % table->count];
    *width = MAX(*width, cell.width);
    g_array_append_val(table->cells, cell);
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

static void print_row(const Table *table, const Cell *cells) {
    guint padding = 0; /* printed only before more text, so that no line ends in spaces */
    for (guint i = 0; i < table->count; i++) {
        guint limit = table->widths[i];
        g_autofree char *shorter = cells[i].width > limit ? cut(cells[i].text, limit) : NULL;
        const char *text = shorter ? shorter : cells[i].text;
        guint spare = limit - MIN(limit, shorter ? screen_width_of(shorter) : cells[i].width);
        bool is_right = table->layout[i] == 'r';
        padding += is_right ? spare : 0;
        if (*text)
            printf("%*s", (int)padding, "");
        output_put(cells[i].style, text);
        padding = (*text ? 0 : padding) + GAP + (is_right ? 0 : spare);
    }
    putchar('\n');
}

void table_end(Table *table) {
    if (screen_get()->columns)
        narrow(table, screen_get()->columns);
    for (guint i = 0; table->cells->len > table->titles && i < table->cells->len; i += table->count)
        print_row(table, &g_array_index(table->cells, Cell, i));
    g_array_unref(table->cells);
    g_free(table);
}

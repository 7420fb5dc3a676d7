/* What commands print on stdout. Colours, fitting and the pager are only for a terminal. */
#pragma once

#include "store/rows.h"

/* output.c: takes `value`. */
void output_json(json_t *value);
/* The same, where a real number needs more than three significant digits. */
void output_json_to_digits(json_t *value, int digits);

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_DOUBTFUL,
} Style;

/* `text` must be safe to print. */
void output_put(Style style, const char *text);
/* These print one line, in which the arguments are made printable. */
void output_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
void output_styled(Style style, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A blank line, and the text. */
void output_heading(const char *text);
/* Any bytes as lines to show, without tabs. */
GStrv output_lines(const char *bytes, size_t size);
enum {
    OUTPUT_MAX_LINES = 12, /* of one part of a report */
    OUTPUT_MAX_WIDTH = 160,
};
/* "fixed", or "fixed (handled)" and the like. */
char *output_state(const Fault *fault);
Style output_style_of_state(FaultState state);
Style output_style_of_result(Result result);
Style output_style_of_patch_line(const char *line);

/* screen.c */
typedef struct {
    bool is_terminal;
    bool has_colour;
    guint columns; /* these two are 0 if they are not known */
    guint rows;
} Screen;

const Screen *screen_get(void);
/* The columns that printable text takes. */
guint screen_width_of(const char *text);
/* Holds the output back until screen_release, which has a pager show it if it is too long. */
void screen_hold(void);
void screen_release(void);

/* table.c: columns as wide as their cells. On a terminal, wide ones are cut to fit. */
typedef struct Table Table;
/* `layout` has a letter for each column: l or r for one that keeps to that side, and c for one that
 * may be cut. `titles` are separated by spaces, or NULL. */
Table *table_begin(const char *layout, const char *titles);
/* The next cell, row by row. */
void table_add(Table *table, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Prints it, unless it has only titles, and frees it. */
void table_end(Table *table);

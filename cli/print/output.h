/* Prints lines and JSON on stdout. Text from users and their programs is made printable, so that it
 * cannot send control codes to a terminal. Colours are used only on a terminal. */
#pragma once

#include "print/screen.h"
#include "store/rows.h"
#include "util/shown.h"

/* Prints `value`, and frees it. */
void output_json(json_t *value);
/* The same, where a real number needs more than three significant digits. */
void output_json_to_digits(json_t *value, int digits);

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_WARNING,
} Style;

/* Prints `text` as it is, so that must be printable already. */
void output_put(Style style, const char *text);
/* These print one line, in which the arguments are made printable. */
#define output_line(...) output_styled(STYLE_PLAIN, __VA_ARGS__)
void output_styled(Style style, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Prints a blank line, and then the text in bold. */
void output_heading(const char *text);
/* Splits any bytes into lines of valid text, with spaces in place of tabs. */
GStrv output_lines(const char *bytes, size_t size);
enum {
    OUTPUT_MAX_LINES = 12, /* of one part of a report */
    OUTPUT_MAX_WIDTH = 160,
};
/* "fixed", or "fixed (handled)" and the like. */
char *output_state(const Fault *fault);
Style output_style_of_state(const Fault *fault);
Style output_style_of_result(Result result);
Style output_style_of_patch_line(const char *line);

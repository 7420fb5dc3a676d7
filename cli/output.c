#include "cli.h"

#include "text.h"

#include <stdio.h>

void output_json(json_t *value) {
    output_json_to_digits(value, SHOWN_DIGITS);
}

void output_json_to_digits(json_t *value, int digits) {
    json_dumpf(value, stdout, SHOWN_FORMAT(digits));
    putchar('\n');
    json_decref(value);
}

void output_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *printable = text_printable_format(format, arguments);
    va_end(arguments);
    puts(g_strchomp(printable));
}

char *output_state(const Fault *fault) {
    const Triple *triple = fault->state == STATE_FIXED ? fault_triple(fault) : NULL;
    if (fault->obsolete)
        return g_strdup("dismissed (obsolete)");
    return triple && triple->resolution != RESOLUTION_FIXED
               ? g_strdup_printf("fixed (%s)", resolution_names[triple->resolution])
               : g_strdup(state_names[fault->state]);
}

void output_heading(const char *text) {
    putchar('\n');
    output_line("%s", text);
}

GStrv output_lines(const char *bytes, size_t size) {
    g_autofree char *text = text_from_output(bytes, size);
    g_autoptr(GString) plain = g_string_new(g_strchomp(text));
    g_string_replace(plain, "\t", "    ", 0);
    return g_strsplit(plain->str, "\n", -1);
}

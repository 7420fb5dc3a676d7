#include "print/output.h"

void output_json(json_t *value) {
    output_json_to_digits(value, SHOWN_DIGITS);
}

void output_json_to_digits(json_t *value, int digits) {
    json_dumpf(value, stdout, SHOWN_FORMAT(digits));
    putchar('\n');
    json_decref(value);
}

void output_put(Style style, const char *text) {
    static const char *const codes[] = {[STYLE_STRONG] = "1",
                                        [STYLE_FAINT] = "2",
                                        [STYLE_GOOD] = "32",
                                        [STYLE_BAD] = "31",
                                        [STYLE_WARNING] = "33"};
    if (style != STYLE_PLAIN && *text && screen_get()->has_colour)
        printf("\033[%sm%s\033[m", codes[style], text);
    else
        (void)fputs(text, stdout);
}

void output_styled(Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *printable = text_printable_format(format, arguments);
    va_end(arguments);
    output_put(style, g_strchomp(printable));
    putchar('\n');
}

Style output_style_of_state(const Fault *fault) {
    FaultState state = fault->state;
    return state == STATE_FIXED && !fault_is_hidden(fault)   ? STYLE_GOOD
           : state == STATE_OPEN || state == STATE_REGRESSED ? STYLE_BAD
           : state == STATE_DISMISSED                        ? STYLE_FAINT
                                                             : STYLE_WARNING;
}

Style output_style_of_result(Result result) {
    return result == RESULT_PASS ? STYLE_GOOD : result == RESULT_FAIL ? STYLE_BAD : STYLE_WARNING;
}

Style output_style_of_patch_line(const char *line) {
    if (g_str_has_prefix(line, "+++ ") || g_str_has_prefix(line, "--- "))
        return STYLE_STRONG;
    return *line == '+'   ? STYLE_GOOD
           : *line == '-' ? STYLE_BAD
           : *line == '@' ? STYLE_FAINT
                          : STYLE_PLAIN;
}

char *output_state(const Fault *fault) {
    if (fault->obsolete)
        return g_strdup("dismissed (obsolete)");
    if (fault_is_hidden(fault))
        return g_strdup(resolution_names[fault->resolution]);
    return fault->state == STATE_FIXED && fault->resolution != RESOLUTION_FIXED
               ? g_strdup_printf("fixed (%s)", resolution_names[fault->resolution])
               : g_strdup(state_names[fault->state]);
}

void output_heading(const char *text) {
    putchar('\n');
    output_styled(STYLE_STRONG, "%s", text);
}

GStrv output_lines(const char *bytes, size_t size) {
    g_autofree char *text = text_from_output(bytes, size);
    g_autoptr(GString) plain = g_string_new(g_strchomp(text));
    g_string_replace(plain, "\t", "    ", 0);
    return g_strsplit(plain->str, "\n", -1);
}

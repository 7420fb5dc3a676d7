/* The colours that the server's pages give to lines of source. */
#include "markup/highlight.h"

static void colours(void) {
    /* A row without a file is the next line of the row before it. */
    static const struct {
        const char *file;
        const char *line;
        const char *colours;
    } rows[] = {
        {"a.c", "int n = 'x' + 12; // if", "kkk     sss   nn  ccccc"},
        {NULL, "#include \"a.h\"", "kkkkkkkk sssss"},
        {NULL, "x /* if", "  ccccc"},
        {NULL, "", ""},
        {NULL, "if */ if", "ccccc kk"},
        {"a.py", "x // 2 # if", "     n cccc"},
        {NULL, "\"\"\"if", "sssss"},
        {NULL, "a\"\"\" or", "ssss kk"},
        {"a.rs", "fn f<'a>(x: &'a T)", "kk                "},
        {"a.go", "`a\\", "sss"},
        {NULL, "` nil", "s kkk"},
        {"a.sh", "echo $# # n", "        ccc"},
        {"Makefile", "a: */*.c # b", "         ccc"},
        {"notes.txt", "it's 5", "     n"},
    };
    Highlighter highlighter = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (rows[i].file)
            highlighter = highlighter_for(rows[i].file);
        g_autoptr(json_t) line = highlight_line(&highlighter, rows[i].line);
        g_assert_cmpstr(json_string_value(json_array_get(line, 1)), ==, rows[i].colours);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/highlight/colours", colours);
    return g_test_run();
}

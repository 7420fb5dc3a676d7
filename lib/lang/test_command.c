/* The helpers of test_results.h by which a framework changes the command of a replay. */
#include "lang/test_results.h"

void test_command_set(TestCommand *command, const char *name, const char *value) {
    command->variables = g_environ_setenv(command->variables, name, value, TRUE);
}

void test_command_prepend(TestCommand *command, const char *name, const char *value,
                          const char *separator) {
    const char *own = g_environ_getenv(command->variables, name);
    g_autofree char *joined = g_strconcat(value, own && *own ? separator : NULL, own, NULL);
    test_command_set(command, name, joined);
}

bool test_command_loads(const TestCommand *command, Pattern *paths) {
    FOR_EACH (const Code, code, command->test_case->code) {
        g_autofree char *path = g_utf8_make_valid(code->path, -1);
        if (pattern_matches(paths, path))
            return true;
    }
    return false;
}

guint test_command_first_argument(const TestCommand *command) {
    const Case *test_case = command->test_case;
    const Code *main = test_case->code->pdata[0];
    if (main->kind != CODE_BINARY)
        return 0;
    FOR_EACH (const char, argument, command->argv)
        if (strcmp(path_name(argument), path_name(main->path)) == 0)
            return argument_index + 1;
    return 0;
}

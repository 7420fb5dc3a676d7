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

/* What may follow the program in a shell's script: plain or quoted words, and then redirections. */
#define SHELL_WORDS "((?: +(?:[\\w=:,./+-]|'[^']*'|\"[^\"$`\\\\]*\")+)*?)"
#define SHELL_REDIRECTIONS "((?: *\\d?[<>]+&? *[\\w./-]+)*)\\s*\\z"

guint test_command_take_from_shell(const TestCommand *command) {
    GPtrArray *argv = command->argv;
    const Code *main = command->test_case->code->pdata[0];
    const char *shell = path_name(argv->pdata[0]);
    if (argv->len != 3 || strcmp(argv->pdata[1], "-c") != 0 ||
        !word_list_has("sh bash dash ", shell, strlen(shell)))
        return 0;
    g_autofree char *script = g_strdup(argv->pdata[2]);
    g_autofree char *name = g_regex_escape_string(path_name(main->path), -1);
    g_autofree char *pattern = g_strconcat("/", name, SHELL_WORDS, SHELL_REDIRECTIONS, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end_of_program = 0;
    if (!regex || !g_regex_match(regex, script, 0, &match) ||
        !g_match_info_fetch_pos(match, 1, &end_of_program, NULL))
        return 0;
    g_autofree char *arguments = g_match_info_fetch(match, 1);
    g_autofree char *redirections = g_match_info_fetch(match, 2);
    string_replace((char **)&argv->pdata[2],
                   g_strdup_printf("%.*s \"$@\" %s", end_of_program, script, redirections));
    g_ptr_array_add(argv, g_strdup(argv->pdata[0])); /* the script's $0 */
    guint first = argv->len;
    g_auto(GStrv) words = NULL;
    if (g_shell_parse_argv(arguments, NULL, &words, NULL))
        for (char **word = words; *word; word++)
            g_ptr_array_add(argv, g_strdup(*word));
    return first;
}

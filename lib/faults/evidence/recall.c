#include "faults/evidence/recall.h"

#include "base/program.h"
#include "base/tools.h"
#include "lang/framework.h"
#include "monitor/home/passes.h"

enum {
    MAX_RECALLED = 8,
    MAX_TEST_COMMANDS = 3,
};

Case *case_blank(const Case *test_case) {
    Case *blank = record_copy(&case_schema, test_case);
    failure_free(blank->failure);
    blank->failure = failure_new();
    blank->failure->kind = KIND_EXIT;
    string_replace(&blank->expected, NULL);
    string_replace(&blank->expected_name, NULL);
    string_replace(&blank->last_input, NULL);
    blank->last_input_consumed = false;
    blank->duration = 0;
    return blank;
}

Case *case_of_command(const Case *test_case, const GPtrArray *argv) {
    Case *blank = case_blank(test_case);
    g_ptr_array_set_size(blank->argv, 0);
    strings_add_all(blank->argv, argv);
    g_ptr_array_set_size(blank->dialogue, 0);
    g_clear_pointer(&blank->network, network_free);
    string_replace(&blank->typed, NULL);
    string_replace(&blank->stdin_content, NULL);
    string_replace(&blank->stdin_path, NULL);
    blank->stdin_kind = STDIN_EMPTY;
    blank->stdin_size = blank->time_to_end = 0;
    for (guint i = blank->inputs->len; i-- > 0;) {
        Input *input = blank->inputs->pdata[i];
        input->listed = false;
        g_ptr_array_set_size(input->entries, 0);
        if (input->type != INPUT_FOLDER && !input->added)
            g_ptr_array_remove_index(blank->inputs, i);
    }
    return blank;
}

Case *case_of_other_test(const Case *like, const GPtrArray *argv) {
    Case *test_case = case_of_command(like, argv);
    string_replace(&test_case->framework, NULL);
    test_case->runs_only_its_tests = false;
    test_case->by_test_runner = true;
    test_case->role = ROLE_TEST;
    return test_case;
}

static GPtrArray *words_of(const Pass *pass) {
    GPtrArray *argv = strings_new();
    for (const char *word = pass->arguments; *word; word += strlen(word) + 1)
        g_ptr_array_add(argv, g_strdup(word));
    return argv;
}

typedef struct {
    const Case *first;
    GPtrArray *commands; /* the newest first */
} Recall;

/* The wrapper files the passes of scripts by their name alone. So for a script, the command's key
 * has to show that it ran in the same folder. */
static void recall_pass(const Pass *pass, void *context) {
    const Recall *recall = context;
    g_autoptr(GPtrArray) argv = words_of(pass);
    g_autofree char **words = strings_as_vector(argv);
    bool is_ours = ((const Code *)recall->first->code->pdata[0])->kind == CODE_BINARY ||
                   pass->command == passes_command_key(recall->first->cwd, words, "");
    if (!is_ours || argv->len == 0 || pass->duration > RECALL_MAX_RUN_S * NS_PER_S)
        return;
    string_replace((char **)&argv->pdata[0], g_strdup(recall->first->argv->pdata[0]));
    g_ptr_array_insert(recall->commands, 0, g_steal_pointer(&argv));
}

GPtrArray *recall_passes(int home, const Case *test_case) {
    g_autoptr(GPtrArray) commands =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autofree char *given = g_canonicalize_filename(test_case->program, test_case->cwd);
    g_autofree char *program = path_resolve(given);
    g_autofree char **arguments = strings_as_vector(test_case->argv);
    passes_each(home, program, arguments, recall_pass, &(Recall){test_case, commands});
    GPtrArray *cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
    g_autoptr(GHashTable) seen = table_new(NULL);
    FOR_EACH (const GPtrArray, argv, commands)
        if (cases->len < MAX_RECALLED && g_hash_table_add(seen, text_command(argv)))
            g_ptr_array_add(cases, case_of_command(test_case, argv));
    return cases;
}

typedef struct {
    const Case *like;
    const char *root;
    GHashTable *seen; /* the set of the commands, as text */
    GPtrArray *cases;
} TestRecall;

/* Returns NULL unless the command runs tests, and builds nothing. */
static Case *case_of_test_command(const Case *like, GPtrArray *argv, const char *folder) {
    g_autofree char **variables = strings_as_vector(like->variables);
    const char *typed = argv->pdata[0];
    g_autofree char *name =
        strchr(typed, '/') ? g_canonicalize_filename(typed, folder) : g_strdup(typed);
    char program[PATH_MAX];
    if (!program_find(name, g_environ_getenv(variables, "PATH"), program, sizeof program))
        return NULL;
    g_autofree char *executable = path_resolve(program);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    Process process = {.children = none,
                       .interpreter = tool_interpreter(executable),
                       .executable = executable,
                       .directory = folder,
                       .arguments = argv,
                       .variables = like->variables};
    if (!framework_is_test_run(&process) || !framework_builds_nothing(&process))
        return NULL;
    Case *test_case = case_of_other_test(like, argv);
    string_replace(&test_case->program, g_strdup(program));
    string_replace(&test_case->name, g_path_get_basename(typed));
    string_replace(&test_case->cwd, g_strdup(folder));
    string_replace(&test_case->config_files, g_strdup(framework_config_files(&process)));
    g_clear_pointer(&test_case->ambient, ambient_free);
    return test_case;
}

static void recall_test_command(const Pass *pass, void *context) {
    const TestRecall *recall = context;
    if (!*pass->arguments || pass->duration > RECALL_MAX_TESTS_S * NS_PER_S ||
        recall->cases->len == MAX_TEST_COMMANDS)
        return;
    g_autoptr(GPtrArray) argv = words_of(pass);
    g_autofree char **words = strings_as_vector(argv);
    const char *folder = pass->command == passes_command_key(recall->root, words, "")
                             ? recall->root
                             : recall->like->cwd;
    Case *test_case = pass->command == passes_command_key(folder, words, "") &&
                              g_hash_table_add(recall->seen, text_command(argv))
                          ? case_of_test_command(recall->like, argv, folder)
                          : NULL;
    if (!test_case)
        return;
    test_case->duration = pass->duration;
    g_ptr_array_add(recall->cases, test_case);
}

GPtrArray *recall_test_commands(int home, const char *root, const Case *test_case) {
    g_autoptr(GHashTable) seen = table_new(NULL);
    TestRecall recall = {test_case, root, seen,
                         g_ptr_array_new_with_free_func((GDestroyNotify)case_free)};
    /* A runner that has reported the case's test ran its suite, which is evidence already. */
    if (!test_case->framework)
        passes_each_of_all(home, recall_test_command, &recall);
    return recall.cases;
}

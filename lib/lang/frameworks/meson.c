/* `meson test` and `ninja test`. */
#include "lang/framework.h"
#include "lang/language.h"
#include "util/fields.h"

/* Meson is a Python program. Its testlog.json has one JSON object for each test, a line each. */
static Intent intent_of_runner(const RunnerChild *child) {
    static const char *const passing[] = {"OK", "SKIP", "EXPECTEDFAIL", NULL};
    if (language_of_interpreter(child->process->parent->interpreter) != &python_language)
        return INTENT_UNKNOWN;
    g_autofree char *log = child->read_log(child, "testlog.json");
    g_auto(GStrv) lines = g_strsplit(log ? log : "", "\n", -1);
    Intent intent = INTENT_UNKNOWN;
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) test = json_loads(*line, 0, NULL);
        const json_t *command = json_object_get(test, "command");
        const char *result = field_text(test, "result");
        g_autofree char **words = g_new0(char *, json_array_size(command) + 1);
        for (size_t i = 0; i < json_array_size(command); i++)
            words[i] = (char *)json_string_value(json_array_get(command, i));
        /* Unless it reads TAP, it takes any exit of 0 for a pass. */
        if (result && !(strcmp(result, "OK") == 0 && child->process->status == 0))
            intent =
                runner_log_add(intent, child->process, words, !g_strv_contains(passing, result));
    }
    return intent;
}

const TestFramework meson_framework = {
    .task_runners = "meson ninja ",
    .task_names = "test ",
    .intent_of_runner = intent_of_runner,
};

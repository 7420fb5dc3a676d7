#include "sharing.h"

static Exit run(char **arguments, GError **error) {
    gboolean json = FALSE;
    const GOptionEntry options[] = {CLI_JSON(&json), {0}};
    g_auto(Subject) subject = {0};
    if (!cli_parse(&show_command, arguments, options, 1, error) ||
        !subject_open(&subject, arguments[1], error))
        return EXIT_TROUBLE;
    json_t *object = json ? fault_to_detailed_json(&subject.context, subject.fault) : NULL;
    if (object && subject.crate)
        json_object_set_new(object, "uid", json_string(subject.crate->uid));
    if (object)
        output_json(object);
    else
        fault_print_report(&subject.context, subject.fault);
    return store_check(subject.context.store, error) ? EXIT_DONE : EXIT_TROUBLE;
}

const Command show_command = {"show", "[ID|BUNDLE]",
                              "show a fault: stack, inputs, verdicts and fix", "afid show 3", run};

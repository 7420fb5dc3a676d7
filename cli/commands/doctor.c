/* `afid doctor`: finds out by trying what this machine allows, and says how to get the rest. */
#include "command.h"

#include "monitor/home/home.h"
#include "overhead/perf/counters.h"
#include "print/output.h"
#include "run/machine.h"
#include "util/fields.h"

/* Takes the feature's obstacle. */
static json_t *feature_json(Feature feature) {
    g_autofree char *obstacle = feature.obstacle;
    return json_pack("{sbsoso}", "available", !obstacle, "reason", shown_text(obstacle), "remedy",
                     shown_text(obstacle ? feature.remedy : NULL));
}

static json_t *counter_json(CounterKind kind) {
    Counter counter = counter_probe(kind);
    return feature_json(
        (Feature){counter.obstacle ? counter_explain(&counter) : NULL, counter_remedy(&counter)});
}

static void print_group(const json_t *report, const char *key, const char *title) {
    const char *name;
    json_t *found;
    json_object_foreach (json_object_get(report, key), name, found) {
        const char *reason = field_text(found, "reason");
        bool is_chosen = g_strcmp0(name, field_text(report, "engine")) == 0;
        output_line("%-9s %-10s %s%s", title, name,
                    reason      ? "no: "
                    : is_chosen ? "yes, in use"
                                : "yes",
                    reason ? reason : "");
        if (reason)
            output_line("%-20s to get it: %s", "", field_text(found, "remedy"));
    }
}

static Exit run(G_GNUC_UNUSED char **arguments, GError **error) {
    char home[HOME_PATH_MAX];
    int cause = home_find(home);
    if (cause) {
        error_set(error, AFID_ERROR_FAILED, cause, "cannot find AFID_HOME");
        return EXIT_TROUBLE;
    }
    json_t *warnings = json_array();
    g_autofree char *home_warning = machine_home_warning(home);
    if (home_warning)
        json_array_append_new(warnings, shown_text(home_warning));
    Feature tried[ENGINES];
    g_autoptr(GError) problem = NULL;
    const char *engine = machine_try_engines(home, tried, &problem);
    if (problem)
        json_array_append_new(warnings, shown_text(problem->message));
    json_t *engines = json_object();
    for (EngineKind kind = 0; kind < ENGINES; kind++)
        json_object_set_new(engines, engine_names[kind], feature_json(tried[kind]));
    json_t *report = json_pack(
        "{s{soso} so so s{soso} so}", "monitors", "preload", feature_json(machine_try_preload()),
        "seccomp", feature_json(machine_try_seccomp()), "engines", engines, "engine",
        shown_text(engine), "counters", "hardware", counter_json(COUNTER_INSTRUCTIONS), "software",
        counter_json(COUNTER_TASK_CLOCK), "warnings", warnings);
    if (cli_wants_json) {
        output_json(report);
        return engine ? EXIT_DONE : EXIT_NO;
    }
    print_group(report, "monitors", "monitor");
    print_group(report, "engines", "engine");
    print_group(report, "counters", "counters");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        output_line("warning   %s", json_string_value(json_array_get(warnings, i)));
    json_decref(report);
    return engine ? EXIT_DONE : EXIT_NO;
}

const Command doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "tell what this machine allows, and how to get the rest",
    .example = "afid doctor",
    .options = cli_json_options,
    .run = run,
};

/* Maven, whose plug-ins Surefire and Failsafe write JUnit XML.
 *
 * Maven compiles in its own JVM. The JVM that it forks for the tests cannot be the case: it exits 0
 * whatever they do, and takes its orders from Maven. So Maven is a CompilingRunner. */
#include "lang/frameworks/junit.h"

#define MAIN_CLASS "org.codehaus.plexus.classworlds.launcher.Launcher"
#define SEED_OPTION "-Dsurefire.runOrder.random.seed="
#define PROJECT_FILE "pom.xml"

/* A goal such as exec:java runs the program, whose failure no report tells of. */
static bool is_runner(const Process *process) {
    if (!strings_contain(process->arguments, MAIN_CLASS))
        return false;
    FOR_EACH (const char, argument, process->arguments)
        if (g_str_has_prefix(argument, "exec:") || g_str_has_suffix(argument, ":run"))
            return false;
    return true;
}

static bool tells_of_failed_test(const char *path) {
    bool is_xml = g_str_has_prefix(path_name(path), "TEST-") && path_has_extension(path, "xml ");
    bool is_text = strstr(path, "-reports/") && path_has_extension(path, "txt ");
    Stamp stamp;
    g_auto(Fd) fd = is_xml || is_text ? file_open_regular(AT_FDCWD, path, &stamp) : -1;
    g_autoptr(GBytes) bytes = file_map(fd);
    return is_xml ? bytes_contain(bytes, "<failure") || bytes_contain(bytes, "<error")
                  : bytes_contain(bytes, " <<< ");
}

static bool ask_for_results(TestCommand *command) {
    GPtrArray *argv = command->argv;
    if (!strings_contain(argv, MAIN_CLASS))
        return false;
    /* Maven's own JVM ends before its optimizing compiler has paid off. */
    g_ptr_array_insert(argv, 1, g_strdup("-XX:TieredStopAtLevel=1"));
    /* A trimmed stack has only the frames of the test's class. */
    static const char *const options[] = {"--offline", "-DtrimStackTrace=false",
                                          "-DdisableXmlReport=false"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        g_ptr_array_add(argv, g_strdup(options[i]));
    if (command->test_case->seed && !junit_has_option(argv, SEED_OPTION))
        g_ptr_array_add(argv, g_strconcat(SEED_OPTION, command->test_case->seed, NULL));
    g_autofree char *classes = junit_wanted_classes(command, "*", ",");
    if (classes && !junit_has_option(argv, "-Dtest=")) {
        g_ptr_array_add(argv, g_strconcat("-Dtest=", classes, NULL));
        g_ptr_array_add(argv, g_strdup("-DfailIfNoTests=false"));
        g_ptr_array_add(argv, g_strdup("-Dsurefire.failIfNoSpecifiedTests=false"));
    }
    return true;
}

/* A failed build skips the modules that were still to come, and says so unless it is quiet. */
static bool has_skipped_modules(const TestOutput *output) {
    static GRegex *skipped;
    guint modules = 0;
    FOR_EACH (const Code, code, output->test_case->code)
        modules += strcmp(path_name(code->path), PROJECT_FILE) == 0;
    return strstr(output->output, "Reactor Summary")
               ? text_matches(&skipped, "\\[INFO\\] .* SKIPPED$", output->output)
               : modules > 1;
}

/* Failsafe runs those in a later phase, which a failed unit test keeps the build from reaching. */
static bool has_skipped_integration_tests(const TestOutput *output) {
    static GRegex *by_surefire;
    if (strings_contain(output->test_case->argv, "test") ||
        !text_matches(&by_surefire, "Failed to execute goal \\S+surefire-plugin", output->output))
        return false;
    FOR_EACH (const Code, code, output->test_case->code)
        if (strstr(path_name(code->path), "IT"))
            return true;
    return false;
}

static bool failed_only_by_tests(const TestOutput *output) {
    static GRegex *by_tests;
    static GRegex *by_fork;
    return text_matches(&by_tests, "^\\[ERROR\\] .* for the individual test results",
                        output->output) &&
           !text_matches(&by_fork,
                         "The forked VM terminated|error in the fork|starting fork|was a timeout",
                         output->output) &&
           !has_skipped_modules(output) && !has_skipped_integration_tests(output) &&
           !junit_has_option(output->test_case->argv, "-Dsurefire.skipAfterFailureCount");
}

static bool read_results(const TestOutput *output, TestReport *report) {
    bool has_report = junit_read_reports(output, report);
    report->is_complete &= !output->failure || failed_only_by_tests(output);
    return has_report || report->is_complete; /* with no test left, there is no report */
}

const TestFramework maven_framework = {
    .name = "maven",
    .printed_seed = PATTERN(SEED_OPTION, SEED_OPTION "(-?\\d+)"),
    .ask_for_results = ask_for_results,
    .read_results = read_results,
    .report_extensions = "xml ",
    .has_unique_names = true,
    .test_files = JUNIT_TEST_FILES,
    .config_files = PROJECT_FILE " junit-platform.properties ",
    .shared_configs = PROJECT_FILE " ",
    .mix_config = maven_pom_mix,
    .compiling_runner = &(const CompilingRunner){.command = "mvn",
                                                 .is_runner = is_runner,
                                                 .source_extensions = "java kt scala groovy ",
                                                 .output_mark = "/maven-status",
                                                 .generated_mark = "/target/generated-",
                                                 .tells_of_failed_test = tells_of_failed_test},
};

#include "run/series.h"

#include "lang/lang.h"
#include "monitor/home/passes.h"

/* Leaks are not what a sanitized build is made to find, and one report must not hide the next. */
#define ASAN_OPTIONS "ASAN_OPTIONS=halt_on_error=0:detect_leaks=0:allocator_may_return_null=1"

enum {
    MIN_TIME_BOUND_S = 10,
    TIME_FACTOR = 3,
};

Runner *runner_new(const RunContext *context) {
    Runner *runner = g_rc_box_new(Runner);
    *runner = (Runner){.context = context,
                       .builders = g_ptr_array_new_with_free_func((GDestroyNotify)builder_free),
                       .is_later = true};
    return runner;
}

Runner *runner_ref(Runner *runner) {
    return g_rc_box_acquire(runner);
}

static void runner_clear(Runner *runner) {
    g_ptr_array_unref(runner->builders);
    g_clear_pointer(&runner->code, g_ptr_array_unref);
    g_clear_pointer(&runner->tree, g_hash_table_unref);
    g_free(runner->build_failure);
}

void runner_unref(Runner *runner) {
    g_rc_box_release_full(runner, (GDestroyNotify)runner_clear);
}

Builder *runner_add_recipe(Runner *runner, Recipe *recipe, BuildMode mode) {
    Builder *builder = builder_new(runner->context, recipe, mode);
    g_ptr_array_add(runner->builders, builder);
    return builder;
}

static void set_tree(Runner *runner, Tree *tree) {
    Tree *own = tree ? g_hash_table_ref(tree) : NULL;
    g_clear_pointer(&runner->tree, g_hash_table_unref);
    runner->tree = own;
}

void runner_use_code(Runner *runner, GPtrArray *code, Tree *tree, bool is_later) {
    g_clear_pointer(&runner->code, g_ptr_array_unref);
    runner->code = code;
    runner->is_later = is_later;
    set_tree(runner, tree);
}

static bool may_go_on(const Runner *runner, GError **error) {
    return (!runner->context->budget || budget_remains(runner->context->budget, error)) && !*error;
}

bool runner_build(Runner *runner, Tree *tree, guint first, GError **error) {
    set_tree(runner, tree);
    string_replace(&runner->build_failure, g_strdup("it has no recipe"));
    for (guint i = first;
         runner->build_failure && i < runner->builders->len && may_go_on(runner, error); i++) {
        g_autofree char *failure = NULL;
        runner->recipe = i;
        runner->builds++;
        /* The first recipe is the likeliest, so its failure is the one to report. */
        if (builder_build(runner->builders->pdata[i], tree, &failure, error) || i == first)
            string_replace(&runner->build_failure, g_strdup(failure));
        if (failure)
            g_debug("recipe %u of %u does not build the tree", i + 1, runner->builders->len);
    }
    return may_go_on(runner, error);
}

Builder *runner_builder(const Runner *runner) {
    return runner->builders->len > 0 ? runner->builders->pdata[runner->recipe] : NULL;
}

static void add_code(GHashTable *table, const char *path, const Code *like) {
    Code *code = code_new();
    *code = (Code){.path = g_strdup(path),
                   .kind = like->kind,
                   .mode = like->mode,
                   .content = g_strdup(like->content),
                   .artifact = like->artifact,
                   .place = g_strdup(like->place ? like->place : path)};
    g_hash_table_replace(table, g_strdup(path), code);
}

static void add_given_code(GHashTable *table, const GPtrArray *given, const Case *test_case) {
    FOR_EACH (const Code, code, given) {
        add_code(table, code->place, code);
        /* The case may have run a copy, or an installed program. */
        FOR_EACH (const Code, own, test_case->code)
            if (g_strcmp0(own->place, code->place) == 0)
                add_code(table, own->path, code);
    }
}

/* Adds entries without content, for the builder to fill in. */
static void add_expected_code(GHashTable *table, const Recipe *recipe, const Case *test_case) {
    FOR_EACH (const char, place, recipe->wanted)
        add_code(table, place,
                 &(Code){.kind = language_is_bytecode(place) ? CODE_BYTECODE : CODE_BINARY,
                         .mode = 0644});
    FOR_EACH (const Code, own, test_case->code)
        add_code(table, own->path, &(Code){.kind = own->kind, .mode = 0644, .place = own->place});
}

GHashTable *runner_code_for(const Runner *runner, const Case *test_case) {
    const Builder *builder = runner_builder(runner);
    GHashTable *table = table_new((GDestroyNotify)code_free);
    if (runner->code)
        add_given_code(table, runner->code, test_case);
    else
        add_expected_code(table, builder->recipe, test_case);
    if (builder)
        builder_replace_code(builder, table, test_case);
    return table;
}

int64_t runner_time_bound(const RunContext *context, const Case *test_case) {
    g_autofree char *given = g_canonicalize_filename(test_case->program, test_case->cwd);
    g_autofree char *program = path_resolve(given);
    g_autofree char **arguments = strings_as_vector(test_case->argv);
    int64_t longest =
        MAX(test_case->duration, passes_longest(context->home, program, arguments, test_case->cwd));
    return MAX(MIN_TIME_BOUND_S * NS_PER_S, TIME_FACTOR * MIN(longest, NS_PER_S * 1000000));
}

ReplayRequest runner_request(const Runner *runner, const Case *test_case,
                             const RunOptions *options) {
    const RunContext *context = runner->context;
    const Builder *builder = runner_builder(runner);
    int budget_fd = context->budget ? context->budget->over_fd : -1;
    return (ReplayRequest){
        .home = context->home,
        .home_path = context->home_path,
        .root = context->root,
        .test_case = test_case,
        .settings = context->settings,
        .code = runner_code_for(runner, test_case),
        .added_files = context->added_files,
        .time_bound =
            options->time_bound ? options->time_bound : runner_time_bound(context, test_case),
        .is_later = runner->is_later,
        /* A framework reads the clock so often that each edit shifts it. Only a pass that decides
           something is worth the further runs. */
        .keeps_alignment =
            options->keeps_alignment ||
            (test_case->framework && (options->goal == RUN_SINGLE || options->goal == RUN_ONCE)),
        .keeps_additions = options->keeps_additions,
        .cancel_fd = options->cancel_fd > 0 ? options->cancel_fd : budget_fd,
        .schedule = options->steadiness.schedule,
        .extra_blobs = builder ? builder->folder : NULL,
        .contents = options->contents,
        .is_sealed = options->is_sealed,
        .observes = options->observes,
        .finds_tests = options->finds_tests,
        .shared = options->shared,
        .cache = context->replays,
        .build_key = builder ? builder->key : NULL};
}

/* The array borrows its strings. */
static GPtrArray *variables_for_sanitizer(const Case *test_case) {
    GPtrArray *variables = g_ptr_array_new();
    FOR_EACH (char, entry, test_case->variables)
        if (!g_str_has_prefix(entry, "ASAN_OPTIONS="))
            g_ptr_array_add(variables, entry);
    g_ptr_array_add(variables, ASAN_OPTIONS);
    return variables;
}

static const char *find_foreign_code(const ReplayOutcome *outcome) {
    FOR_EACH (const Code, code, outcome->code_used)
        if (code->kind != CODE_SCRIPT && !builder_made(code))
            return code->path;
    return outcome->unrecorded;
}

RunResult *runner_run(const Runner *runner, const Case *test_case, const RunOptions *options,
                      GError **error) {
    const Builder *builder = runner_builder(runner);
    Case adapted = *test_case;
    g_autoptr(GPtrArray) variables = NULL;
    bool is_sanitized = builder && builder->mode == BUILD_SANITIZED;
    if (is_sanitized)
        adapted.variables = variables = variables_for_sanitizer(test_case);
    ReplayRequest request = runner_request(runner, &adapted, options);
    ReplayRequest control =
        options->control ? runner_request(options->control, test_case, options) : request;
    control.keeps_additions = false;

    g_autoptr(RunResult) result = g_new0(RunResult, 1);
    *result =
        (RunResult){.steadiness = options->steadiness,
                    .reports = g_ptr_array_new_with_free_func((GDestroyNotify)test_report_unref),
                    .code = request.code};
    g_autoptr(GError) trouble = NULL;
    SeriesGoal goal = {options->goal, .accepts_report = is_sanitized};
    series_run(&request, options->control ? &control : NULL, goal, result, &trouble);
    if (options->goal != RUN_SINGLE)
        g_debug("replays of %s%s: %d", case_program(test_case),
                is_sanitized ? " under AddressSanitizer" : "", (int)result->replays);
    if (result->control)
        g_ptr_array_set_size(result->control->code_used, 0); /* it points into the control's code */
    if (options->control)
        g_hash_table_unref(control.code);
    /* If the budget is spent, that is the cause of any trouble. */
    if (may_go_on(runner, error) && trouble)
        g_propagate_error(error, g_steal_pointer(&trouble));
    if (*error)
        return NULL;
    result->foreign_code = builder ? find_foreign_code(result->outcome) : NULL;
    return g_steal_pointer(&result);
}

void run_result_free(RunResult *result) {
    g_clear_pointer(&result->outcome, replay_outcome_free);
    g_clear_pointer(&result->control, replay_outcome_free);
    g_ptr_array_unref(result->reports);
    g_hash_table_unref(result->code);
    g_free(result);
}

/* Runs a build in the sandbox, tells why it failed, and hands out the code that it made. */
#include "run/build/builder_parts.h"

#include "lang/lang.h"

enum {
    MAX_BUILD_S = 24 * 3600, /* the caller's budget ends it sooner */
    MAX_MESSAGE = 200,       /* characters of the compiler's that are quoted */
};

Builder *builder_new(const RunContext *context, Recipe *recipe, BuildMode mode) {
    Builder *builder = g_new0(Builder, 1);
    *builder = (Builder){.context = context,
                         .recipe = recipe,
                         .mode = recipe->command ? mode : BUILD_BY_CALLS,
                         .folder = replay_new_folder(context->home_path),
                         .stage = -1,
                         .dirty = table_new(NULL),
                         .touched = table_new(NULL),
                         .leftovers = table_new(NULL),
                         .warnings = table_new(NULL)};
    return builder;
}

void builder_free(Builder *builder) {
    fd_clear(&builder->stage);
    tree_remove(AT_FDCWD, builder->folder);
    g_clear_pointer(&builder->tree, g_hash_table_unref);
    g_hash_table_unref(builder->dirty);
    g_hash_table_unref(builder->touched);
    g_hash_table_unref(builder->leftovers);
    g_hash_table_unref(builder->warnings);
    recipe_free(builder->recipe);
    g_free(builder->key);
    g_free(builder->saved_stage);
    g_free(builder->folder);
    g_free(builder);
}

/* A build is replayed like a case, whose program is the shell. */
static Case *case_of_script(const Recipe *recipe) {
    Case *test_case = case_new();
    test_case->program = g_strdup("/bin/sh");
    g_ptr_array_add(test_case->argv, g_strdup("sh"));
    g_ptr_array_add(test_case->argv, g_strdup(BUILDER_SCRIPT));
    g_ptr_array_add(test_case->variables, g_strdup("PATH=/usr/bin:/bin"));
    g_ptr_array_add(test_case->code, record_copy(&code_schema, &(Code){.path = BUILDER_SCRIPT}));
    strings_add_all(test_case->toolchains, recipe->toolchains);
    test_case->cwd = g_strdup("/tmp");
    test_case->umask = 022;
    test_case->failure = failure_new();
    test_case->failure->kind = KIND_EXIT;
    return test_case;
}

static ReplayOutcome *run_script(const Builder *builder, GError **error) {
    const RunContext *context = builder->context;
    g_autofree char *script = script_write(builder, error);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    g_autoptr(Case) test_case = case_of_script(builder->recipe);
    g_autoptr(GHashTable) code = table_new(NULL);
    g_autofree char *stage = g_build_filename(builder->folder, BUILDER_STAGE, NULL);
    ReplayRequest request = {.home = context->home,
                             .home_path = context->home_path,
                             .root = builder->context->root,
                             .test_case = test_case,
                             .settings = context->settings,
                             .code = code,
                             .time_bound = MAX_BUILD_S * NS_PER_S,
                             .cancel_fd = context->budget->over_fd,
                             .stage = stage,
                             .observes = context->observes};
    return !*error && stage_put(builder, BUILDER_SCRIPT, bytes, 0, 0, error)
               ? replay_run(&request, error)
               : NULL;
}

/* Returns the first line of stderr that tells of an error, or else the last line. */
static char *describe_failure(const ReplayOutcome *outcome) {
    static GRegex *sign;
    if (outcome->unsupported || outcome->report->detail || !outcome->failure)
        return g_strdup(outcome->unsupported      ? outcome->unsupported
                        : outcome->report->detail ? outcome->report->detail
                                                  : "it did not start");
    g_autoptr(GMatchInfo) match = NULL;
    const Failure *failure = outcome->failure;
    if (failure->errors &&
        g_regex_match(
            text_pattern(&sign, "^.*(?:\\berror\\b|undefined reference|cannot find|\\*\\*\\*).*$"),
            failure->errors, 0, &match)) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        return g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_MESSAGE));
    }
    return g_strdup(failure->title ? failure->title : "a call fails without a message");
}

static const char *missing_output(const Builder *builder) {
    FOR_EACH (const char, place, builder->recipe->wanted)
        if (!stage_file_mode(builder, place))
            return place;
    return NULL;
}

bool builder_build(Builder *builder, Tree *tree, char **failure, GError **error) {
    const Recipe *recipe = builder->recipe;
    if (recipe->obstacle) {
        *failure = g_strdup(recipe->obstacle);
        return false;
    }
    if (builder->saved_stage && !builder->tree)
        stage_load(builder);
    bool is_clean = !builder->tree || builder->mode == BUILD_BY_COMMAND;
    if (!(is_clean ? stage_set(builder, tree, error) : stage_update(builder, tree, error)))
        return false;
    if (builder->mode == BUILD_BY_COMMAND && !builder->context->sealed)
        leftovers_add(builder, error);
    if (*error)
        return false;
    string_replace(&builder->key, build_cache_key(builder, is_clean));
    if (recipe->calls->len == 0)
        return true;
    if (build_cache_restore(builder, failure))
        return !*failure;
    g_autoptr(ReplayOutcome) outcome = run_script(builder, error);
    if (!outcome)
        return false;
    warnings_update(builder, outcome->build_errors, is_clean);
    if (outcome->observation)
        observation_merge_paths(builder->touched, outcome->observation->touched);
    const char *missing = missing_output(builder);
    /* The top-level command may go on to run tests, whose failure is not one of the build. */
    bool has_failed = outcome->failure && (missing || builder->mode != BUILD_BY_COMMAND);
    if (has_failed || outcome->report->ending != ENDING_EXITED)
        *failure = describe_failure(outcome);
    else if (missing)
        *failure = g_strdup_printf("nothing makes %s", missing);
    /* A clean build that fails makes a fix unverifiable, so each fault gets its own attempt. */
    if (*failure && !is_clean && outcome->report->ending == ENDING_EXITED)
        build_cache_add_failure(builder, *failure);
    if (*failure)
        return false;
    g_hash_table_remove_all(builder->dirty);
    build_cache_add(builder, is_clean);
    return true;
}

bool builder_made(const Code *code) {
    return !code->content || g_str_has_prefix(code->content, BUILDER_STAGE "/");
}

/* Points the code to the file at that place on the stage. Returns false if there is none. */
static bool take_content(const Builder *builder, Code *code, const char *place) {
    unsigned mode = stage_file_mode(builder, place);
    if (mode) {
        string_replace(&code->content, g_strconcat(BUILDER_STAGE, place, NULL));
        code->mode = mode & S_IXUSR ? 0755 : 0644;
    }
    return mode != 0;
}

static void add_if_new(const Builder *builder, GHashTable *table, const char *path, CodeKind kind) {
    g_autoptr(Code) code = record_copy(
        &code_schema, &(Code){.path = (char *)path, .kind = kind, .place = (char *)path});
    if (!g_hash_table_contains(table, path) && take_content(builder, code, path))
        g_hash_table_insert(table, g_strdup(path), g_steal_pointer(&code));
}

void builder_replace_code(const Builder *builder, GHashTable *table, const Case *test_case) {
    const char *root = builder->context->root;
    FOR_EACH_ENTRY (path, Code, code, table) {
        bool is_script = code->kind == CODE_SCRIPT;
        const char *place = code->place ? code->place : path;
        if (take_content(builder, code, place) || !is_script)
            continue;
        /* The tree has deleted this script, unless it lies outside the project. */
        if (path_below(place, root)) {
            string_replace(&code->content, NULL);
            code->mode = 0;
        }
    }
    g_autoptr(GPtrArray) classes = stage_classes(builder);
    FOR_EACH (const char, path, classes)
        add_if_new(builder, table, path, CODE_BYTECODE);
    const GPtrArray *added = builder->context->added_files;
    for (guint i = 0; added && i < added->len; i++)
        add_if_new(builder, table, added->pdata[i], CODE_SCRIPT);
    FOR_EACH_ENTRY (relative, void, file, builder->tree) {
        g_autofree char *path = g_build_filename(root, relative, NULL);
        if (framework_case_loads(test_case, path))
            add_if_new(builder, table, path, CODE_SCRIPT);
    }
}

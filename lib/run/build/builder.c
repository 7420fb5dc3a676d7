#include "run/build/builder_parts.h"

#include "base/paths.h"
#include "util/files.h"
#include "util/text.h"

#include <fcntl.h>

enum {
    MAX_BUILD_S = 24 * 3600, /* the caller's budget ends it sooner */
    MAX_COMPLAINT = 200,
};

Builder *builder_new(const Site *site, Recipe *recipe, Way way) {
    Builder *builder = g_new0(Builder, 1);
    *builder = (Builder){.site = site,
                         .recipe = recipe,
                         .way = recipe->build ? way : WAY_CALLS,
                         .folder = replay_new_folder(site->home_path),
                         .stage = -1,
                         .dirty = table_new(NULL),
                         .touched = table_new(NULL),
                         .leftovers = table_new(NULL)};
    return builder;
}

void builder_free(Builder *builder) {
    fd_clear(&builder->stage);
    tree_remove(AT_FDCWD, builder->folder);
    g_clear_pointer(&builder->tree, g_hash_table_unref);
    g_hash_table_unref(builder->dirty);
    g_hash_table_unref(builder->touched);
    g_hash_table_unref(builder->leftovers);
    recipe_free(builder->recipe);
    g_free(builder->folder);
    g_free(builder);
}

Way builder_way(const Builder *builder) {
    return builder->way;
}

GHashTable *builder_touched(const Builder *builder) {
    return builder->touched;
}

GHashTable *builder_leftovers(const Builder *builder) {
    return builder->leftovers;
}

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
    const Site *site = builder->site;
    g_autofree char *script = script_write(builder);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    g_autoptr(Case) test_case = case_of_script(builder->recipe);
    g_autoptr(GHashTable) code = table_new(NULL);
    g_autofree char *stage = g_build_filename(builder->folder, BUILDER_STAGE, NULL);
    ReplayRequest request = {.home = site->home,
                             .home_path = site->home_path,
                             .root = builder->recipe->root,
                             .test_case = test_case,
                             .settings = site->settings,
                             .code = code,
                             .time_bound = MAX_BUILD_S * NS_PER_S,
                             .cancel_fd = site->cancel_fd,
                             .stage = stage,
                             .observes = site->observes};
    return stage_put(builder, BUILDER_SCRIPT, bytes, 0, 0, error) ? replay_run(&request, error)
                                                                  : NULL;
}

/* The first line that tells of an error, or else the last. */
static char *complaint_of(const ReplayOutcome *outcome) {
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
        return g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_COMPLAINT));
    }
    return g_strdup(failure->title ? failure->title : "a call fails without a message");
}

static const char *missing_output(const Builder *builder) {
    FOR_EACH (const char, place, builder->recipe->wanted)
        if (!stage_file_mode(builder, place))
            return place;
    return NULL;
}

bool builder_build(Builder *builder, Tree *tree, char **complaint, GError **error) {
    const Recipe *recipe = builder->recipe;
    if (recipe->obstacle) {
        *complaint = g_strdup(recipe->obstacle);
        return false;
    }
    bool is_clean = !builder->tree || builder->way == WAY_COMMAND;
    if (!(is_clean ? stage_set(builder, tree, error) : stage_update(builder, tree, error)))
        return false;
    if (recipe->steps->len == 0)
        return true;
    g_autoptr(ReplayOutcome) outcome = run_script(builder, error);
    if (!outcome)
        return false;
    if (outcome->observation)
        observation_merge_paths(builder->touched, outcome->observation->touched);
    const char *missing = missing_output(builder);
    /* The top-level command may go on to run tests, which are not what is asked here. */
    bool has_failed = outcome->failure && (missing || builder->way != WAY_COMMAND);
    if (has_failed || outcome->report->ending != ENDING_EXITED)
        *complaint = complaint_of(outcome);
    else if (missing)
        *complaint = g_strdup_printf("nothing makes %s", missing);
    else
        g_hash_table_remove_all(builder->dirty);
    return !*complaint;
}

bool builder_made(const Code *code) {
    return !code->content || g_str_has_prefix(code->content, BUILDER_STAGE "/");
}

/* Whether the stage has it. */
static bool take_content(const Builder *builder, Code *code, const char *place) {
    unsigned mode = stage_file_mode(builder, place);
    if (mode) {
        string_replace(&code->content, g_strconcat(BUILDER_STAGE, place, NULL));
        code->mode = mode & S_IXUSR ? 0755 : 0644;
    }
    return mode != 0;
}

static void offer_new(const Builder *builder, ReplayRequest *request, const char *path,
                      CodeKind kind) {
    g_autoptr(Code) code = record_copy(
        &code_schema, &(Code){.path = (char *)path, .kind = kind, .place = (char *)path});
    if (!g_hash_table_contains(request->code, path) && take_content(builder, code, path))
        g_hash_table_insert(request->code, g_strdup(path), g_steal_pointer(&code));
}

/* Other sources may make other classes. */
static void offer_classes(const Builder *builder, ReplayRequest *request) {
    g_autoptr(GHashTable) folders = table_new(NULL);
    FOR_EACH (const Step, step, builder->recipe->steps)
        FOR_EACH (const Artifact, output, step->outputs)
            if (output->kind == CODE_BYTECODE)
                g_hash_table_add(folders, g_path_get_dirname(output->place));
    FOR_EACH_ENTRY (folder, void, value, folders) {
        g_autoptr(GPtrArray) names = folder_names(builder->stage, folder + 1);
        FOR_EACH (const char, name, names) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            if (path_has_extension(name, "class "))
                offer_new(builder, request, path, CODE_BYTECODE);
        }
    }
}

void builder_offer(const Builder *builder, ReplayRequest *request) {
    const char *root = builder->recipe->root;
    const char *extensions = request->test_case->script_extensions;
    request->extra_blobs = builder->folder;
    FOR_EACH_ENTRY (path, Code, code, request->code) {
        bool is_script = code->kind == CODE_SCRIPT;
        const char *place = code->place ? code->place : path;
        if (take_content(builder, code, place) || !is_script)
            continue;
        /* One that lies outside the project has no revisions, and stays as it is. */
        if (path_below(place, root)) {
            string_replace(&code->content, NULL);
            code->mode = 0;
        }
    }
    offer_classes(builder, request);
    FOR_EACH_ENTRY (relative, void, file, builder->tree) {
        g_autofree char *path = g_build_filename(root, relative, NULL);
        if (extensions && path_has_extension(path, extensions) && !path_is_binary(path))
            offer_new(builder, request, path, CODE_SCRIPT);
    }
}

#include "workshop_parts.h"

#include "files.h"
#include "paths.h"
#include "text.h"

#include <fcntl.h>

enum {
    MAX_BUILD_S = 24 * 3600, /* the caller's budget ends it sooner */
    MAX_COMPLAINT = 200,
};

Workshop *workshop_new(const Site *site, Recipe *recipe, Way way) {
    Workshop *workshop = g_new0(Workshop, 1);
    *workshop = (Workshop){.site = site,
                           .recipe = recipe,
                           .way = recipe->build ? way : WAY_CALLS,
                           .folder = replay_new_folder(site->home_path),
                           .stage = -1,
                           .dirty = table_new(NULL),
                           .touched = table_new(NULL),
                           .leftovers = table_new(NULL)};
    return workshop;
}

void workshop_free(Workshop *workshop) {
    fd_clear(&workshop->stage);
    tree_remove(AT_FDCWD, workshop->folder);
    g_clear_pointer(&workshop->tree, g_hash_table_unref);
    g_hash_table_unref(workshop->dirty);
    g_hash_table_unref(workshop->touched);
    g_hash_table_unref(workshop->leftovers);
    recipe_free(workshop->recipe);
    g_free(workshop->folder);
    g_free(workshop);
}

Way workshop_way(const Workshop *workshop) {
    return workshop->way;
}

GHashTable *workshop_touched(const Workshop *workshop) {
    return workshop->touched;
}

GHashTable *workshop_leftovers(const Workshop *workshop) {
    return workshop->leftovers;
}

static Case *case_of_script(const Recipe *recipe) {
    Case *test = case_new();
    test->program = g_strdup("/bin/sh");
    g_ptr_array_add(test->argv, g_strdup("sh"));
    g_ptr_array_add(test->argv, g_strdup(WORKSHOP_SCRIPT));
    g_ptr_array_add(test->variables, g_strdup("PATH=/usr/bin:/bin"));
    g_ptr_array_add(test->code, record_copy(&code_schema, &(Code){.path = WORKSHOP_SCRIPT}));
    strings_add_all(test->toolchains, recipe->toolchains);
    test->cwd = g_strdup("/tmp");
    test->umask = 022;
    test->failure = failure_new();
    test->failure->kind = KIND_EXIT;
    return test;
}

static ReplayOutcome *run_script(const Workshop *workshop, GError **error) {
    const Site *site = workshop->site;
    g_autofree char *script = script_write(workshop);
    g_autoptr(GBytes) bytes = g_bytes_new_static(script, strlen(script));
    g_autoptr(Case) test = case_of_script(workshop->recipe);
    g_autoptr(GHashTable) code = table_new(NULL);
    g_autofree char *stage = g_build_filename(workshop->folder, WORKSHOP_STAGE, NULL);
    ReplayRequest request = {.home = site->home,
                             .home_path = site->home_path,
                             .root = workshop->recipe->root,
                             .test = test,
                             .settings = site->settings,
                             .code = code,
                             .time_bound = MAX_BUILD_S * NS_PER_S,
                             .cancel_fd = site->cancel_fd,
                             .stage = stage,
                             .observes = site->observes};
    return stage_put(workshop, WORKSHOP_SCRIPT, bytes, 0, 0, error) ? replay_run(&request, error)
                                                                    : NULL;
}

/* The first line that tells of an error, or else the last. */
static char *complaint_of(const ReplayOutcome *outcome) {
    static GRegex *sign;
    if (outcome->unmapped || outcome->report->detail || !outcome->failure)
        return g_strdup(outcome->unmapped         ? outcome->unmapped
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

static const char *missing_output(const Workshop *workshop) {
    FOR_EACH (const char, place, workshop->recipe->wanted)
        if (!stage_file_mode(workshop, place))
            return place;
    return NULL;
}

bool workshop_build(Workshop *workshop, Tree *tree, char **complaint, GError **error) {
    const Recipe *recipe = workshop->recipe;
    if (recipe->obstacle) {
        *complaint = g_strdup(recipe->obstacle);
        return false;
    }
    bool is_clean = !workshop->tree || workshop->way == WAY_COMMAND;
    if (!(is_clean ? stage_set(workshop, tree, error) : stage_update(workshop, tree, error)))
        return false;
    if (recipe->steps->len == 0)
        return true;
    g_autoptr(ReplayOutcome) outcome = run_script(workshop, error);
    if (!outcome)
        return false;
    if (outcome->conduct)
        conduct_merge_paths(workshop->touched, outcome->conduct->touched);
    const char *missing = missing_output(workshop);
    /* The top-level command may go on to run tests, which are not what is asked here. */
    bool has_failed = outcome->failure && (missing || workshop->way != WAY_COMMAND);
    if (has_failed || outcome->report->ending != ENDING_EXITED)
        *complaint = complaint_of(outcome);
    else if (missing)
        *complaint = g_strdup_printf("nothing makes %s", missing);
    else
        g_hash_table_remove_all(workshop->dirty);
    return !*complaint;
}

bool workshop_made(const Code *code) {
    return !code->content || g_str_has_prefix(code->content, WORKSHOP_STAGE "/");
}

/* Whether the stage has it. */
static bool take_content(const Workshop *workshop, Code *code, const char *place) {
    unsigned mode = stage_file_mode(workshop, place);
    if (mode) {
        string_replace(&code->content, g_strconcat(WORKSHOP_STAGE, place, NULL));
        code->mode = mode & S_IXUSR ? 0755 : 0644;
    }
    return mode != 0;
}

static void offer_new(const Workshop *workshop, ReplayRequest *request, const char *path,
                      CodeKind kind) {
    g_autoptr(Code) code = record_copy(
        &code_schema, &(Code){.path = (char *)path, .kind = kind, .place = (char *)path});
    if (!g_hash_table_contains(request->code, path) && take_content(workshop, code, path))
        g_hash_table_insert(request->code, g_strdup(path), g_steal_pointer(&code));
}

/* Other sources may make other classes. */
static void offer_classes(const Workshop *workshop, ReplayRequest *request) {
    g_autoptr(GHashTable) folders = table_new(NULL);
    FOR_EACH (const Step, step, workshop->recipe->steps)
        FOR_EACH (const Artifact, output, step->outputs)
            if (output->kind == CODE_BYTECODE)
                g_hash_table_add(folders, g_path_get_dirname(output->place));
    FOR_EACH_ENTRY (folder, void, value, folders) {
        g_autoptr(GPtrArray) names = folder_names(workshop->stage, folder + 1);
        FOR_EACH (const char, name, names) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            if (path_has_extension(name, "class "))
                offer_new(workshop, request, path, CODE_BYTECODE);
        }
    }
}

void workshop_offer(const Workshop *workshop, ReplayRequest *request) {
    const char *root = workshop->recipe->root;
    const char *extensions = request->test->script_extensions;
    request->loose = workshop->folder;
    FOR_EACH_ENTRY (path, Code, code, request->code) {
        bool is_script = code->kind == CODE_SCRIPT;
        const char *place = code->place ? code->place : path;
        if (take_content(workshop, code, place) || !is_script)
            continue;
        /* One that lies outside the project has no revisions, and stays as it is. */
        if (path_below(place, root)) {
            string_replace(&code->content, NULL);
            code->mode = 0;
        }
    }
    offer_classes(workshop, request);
    FOR_EACH_ENTRY (relative, void, file, workshop->tree) {
        g_autofree char *path = g_build_filename(root, relative, NULL);
        if (extensions && path_has_extension(path, extensions) && !path_is_binary(path))
            offer_new(workshop, request, path, CODE_SCRIPT);
    }
}

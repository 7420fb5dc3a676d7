/* Lists all that a packed bundle holds, and has each of its files checked. */
#include "share/export/last_check.h"

#include "base/paths.h"
#include "base/str.h"
#include "util/text.h"

DEFINE_RECORD(InventoryItem, inventory_item, FIELD(InventoryItem, role, NAME),
              FIELD(InventoryItem, name, NAME), FIELD(InventoryItem, size, NUMBER));

DEFINE_RECORD(Excerpt, excerpt, FIELD(Excerpt, title, NAME), FIELD(Excerpt, text, NAME));

DEFINE_RECORD(Leak, leak, FIELD(Leak, name, NAME), FIELD(Leak, line, NUMBER),
              FIELD(Leak, what, NAME));

DEFINE_RECORD(Inventory, inventory, FIELD_OF(Inventory, items, RECORDS, &inventory_item_schema),
              FIELD(Inventory, builds, TEXTS), FIELD(Inventory, commands, TEXTS),
              FIELD(Inventory, variables, TEXTS),
              FIELD_OF(Inventory, excerpts, RECORDS, &excerpt_schema),
              FIELD(Inventory, packages, TEXTS), FIELD(Inventory, paths, TEXTS),
              FIELD(Inventory, words, TEXTS), FIELD_OF(Inventory, secrets, RECORDS, &leak_schema),
              FIELD_OF(Inventory, mentions, RECORDS, &leak_schema),
              FIELD_OF(Inventory, remarks, RECORDS, &leak_schema),
              FIELD(Inventory, concerns, TEXTS));

enum {
    COMMIT_LENGTH = 40
};

typedef struct {
    const Bundle *bundle;
    Inventory *inventory;
    LastCheck *check;
    GHashTable *seen;    /* of contents and items */
    GHashTable *checked; /* the set of members */
    GHashTable *shown;   /* the set of texts of the records that are listed */
    const Case *run;     /* whose contents are being visited, or NULL */
    const char *role;
} Clerk;

/* The versions of a source are one item. Inputs of one name are not: each is data of its own. */
static void add_item(const Clerk *clerk, const char *role, const char *name, GBytes *bytes) {
    InventoryItem item = {(char *)role, (char *)name, (int64_t)g_bytes_get_size(bytes)};
    set_add(clerk->shown, name);
    if (clerk->run || g_hash_table_add(clerk->seen, g_strconcat(role, "\n", name, NULL)))
        g_ptr_array_add(clerk->inventory->items, record_copy(&inventory_item_schema, &item));
}

static void add_excerpt(const Clerk *clerk, const char *title, const char *text) {
    if (text && *text && set_add(clerk->shown, text))
        g_ptr_array_add(clerk->inventory->excerpts,
                        record_copy(&excerpt_schema, &(Excerpt){(char *)title, (char *)text}));
}

static bool add_revision(const Clerk *clerk, History *history, const char *revision,
                         GError **error) {
    g_autoptr(Tree) tree = history_tree(history, revision, error);
    g_autoptr(GPtrArray) paths = tree ? table_sorted_keys(tree) : g_ptr_array_new();
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(tree, path);
        g_autoptr(GBytes) bytes = g_hash_table_add(clerk->seen, g_strconcat(file->blob, path, NULL))
                                      ? history_blob(history, file->blob, error)
                                      : NULL;
        if (bytes) {
            add_item(clerk, "source", path, bytes);
            last_check_file(clerk->check, path, bytes);
        }
    }
    return !*error;
}

static void add_sources(const Clerk *clerk, GError **error) {
    const Manifest *manifest = clerk->bundle->manifest;
    g_autoptr(History) history = bundle_history(clerk->bundle, HISTORY_READ, error);
    set_add(clerk->checked, BUNDLE_SOURCES);
    if (!history || !add_revision(clerk, history, manifest->fixed, error) ||
        !add_revision(clerk, history, manifest->isolated, error))
        return;
    FOR_EACH (const TimelineEntry, moment, manifest->timeline)
        if (moment->revision)
            add_revision(clerk, history, moment->revision, error);
}

static void add_concern(const Clerk *clerk, const char *text, const char *path) {
    g_autofree char *concern = g_strconcat(text, path, NULL);
    strings_add_once(clerk->inventory->concerns, concern);
}

static bool is_in_build_folder(const Clerk *clerk, const char *path) {
    g_autoptr(GPtrArray) steps = recipe_list_steps(clerk->bundle->recipes);
    FOR_EACH (const Step, step, steps)
        if (path_below(path, step->cwd))
            return true;
    return false;
}

/* The user can open a file, but has nowhere to look up what went through a stream. */
static bool is_stream(const Case *run, const Content *content) {
    return run && !content->input &&
           !(run->ambient &&
             (content->slot == &run->ambient->values || content->slot == &run->ambient->zone)) &&
           !(run->network && content->slot == &run->network->steps);
}

static void add_stream(const Clerk *clerk, const char *name, GBytes *bytes) {
    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    for (gsize i = 0; i < text->len; i++)
        text->str[i] = (char)(text->str[i] ? text->str[i] : ' ');
    g_autofree char *title = g_strdup_printf("%s (%s)", name, clerk->role);
    add_excerpt(clerk, title, text->str);
}

static void add_content(const Content *content, void *context) {
    const Clerk *clerk = context;
    const Case *run = clerk->run;
    const char *what =
        str_after(content->what, "its ") ? str_after(content->what, "its ") : content->what;
    const char *path =
        run && content->slot == &run->stdin_content && run->stdin_path ? run->stdin_path : what;
    const char *name = bundle_shown_path(clerk->bundle, path);
    g_autoptr(GBytes) bytes = g_hash_table_add(clerk->seen, g_strconcat(*content->slot, name, NULL))
                                  ? bundle_blob(clerk->bundle, *content->slot)
                                  : NULL;
    if (!bytes)
        return;
    g_hash_table_add(clerk->checked, g_strconcat("blobs/", *content->slot, NULL));
    add_item(clerk, clerk->role, name, bytes);
    last_check_file(clerk->check, name, bytes);
    if (is_stream(run, content))
        add_stream(clerk, what, bytes);
    if (name[0] == '/' && (run || !is_in_build_folder(clerk, name)))
        add_concern(clerk, "it has an input from outside the project: ", name);
}

static void add_command(const Clerk *clerk, GPtrArray *commands, const GPtrArray *argv,
                        const GPtrArray *variables) {
    g_autofree char *command = text_command(argv);
    if (g_hash_table_add(clerk->seen, g_strconcat("command\n", command, NULL)))
        g_ptr_array_add(commands, g_steal_pointer(&command));
    FOR_EACH (const char, word, argv)
        set_add(clerk->shown, word);
    FOR_EACH (const char, entry, variables)
        if (set_add(clerk->shown, entry))
            g_ptr_array_add(clerk->inventory->variables, g_strdup(entry));
}

static void add_failure(const Clerk *clerk, const Failure *failure) {
    add_excerpt(clerk, "stderr (failing run)", failure->errors);
    add_excerpt(clerk, "stdout (failing run)", failure->output);
}

static void add_stream_concerns(const Clerk *clerk, const Case *run) {
    bool is_anonymized = clerk->bundle->manifest->anonymized;
    if (run->network && run->network->connections->len + run->network->lookups->len > 0)
        add_concern(clerk, "it has network data", NULL);
    if (!is_anonymized && run->stdin_size > 0 && !run->stdin_path)
        add_concern(clerk, "it has piped input, whose origin is unknown", NULL);
    if (!is_anonymized && case_typed_size(run) > 0)
        add_concern(clerk, "it has typed input, whose origin is unknown", NULL);
}

static void add_bundle_case(Clerk *clerk, const BundleCase *bundle_case) {
    Case *run = bundle_case->test_case;
    clerk->run = run;
    case_each_content(run, add_content, clerk);
    add_failure(clerk, run->failure);
    clerk->role = "output";
    FOR_EACH (Response, response, bundle_case->responses) {
        if (response->output)
            add_content(&(Content){.slot = &response->output, .what = "stdout"}, clerk);
        add_excerpt(clerk, "stderr (output)", response->errors);
    }
    add_command(clerk, clerk->inventory->commands, run->argv, run->variables);
    FOR_EACH (const char, name, run->withheld) {
        g_autofree char *entry = g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL);
        strings_add_once(clerk->inventory->variables, entry);
        set_add(clerk->shown, name);
    }
    add_stream_concerns(clerk, run);
}

static void add_member(const Clerk *clerk, const char *role, const char *member, const char *name) {
    g_autoptr(GBytes) bytes =
        set_add(clerk->checked, member) ? bundle_member(clerk->bundle, member) : NULL;
    if (!bytes)
        return;
    add_item(clerk, role, name, bytes);
    if (g_str_has_suffix(member, ".patch"))
        last_check_derived_file(clerk->check, name, bytes);
    else
        last_check_file(clerk->check, name, bytes);
}

static void add_line(char **slot, void *lines) {
    g_string_append_c(g_string_append(lines, *slot), '\n');
}

/* In the JSON, some bytes of a string are encoded. */
static void check_strings(const Clerk *clerk, const char *name, const Schema *schema,
                          void *record) {
    GString *lines = g_string_new(NULL);
    record_each_text(schema, record, add_line, lines);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(lines);
    last_check_derived_file(clerk->check, name, bytes);
}

/* The records, the patches, and any member that nothing else names. */
static void add_other_members(const Clerk *clerk) {
    const Manifest *manifest = clerk->bundle->manifest;
    add_member(clerk, "record", BUNDLE_MANIFEST, BUNDLE_MANIFEST);
    FOR_EACH (const Member, member, manifest->files) {
        add_member(clerk, g_str_has_suffix(member->name, ".patch") ? "patch" : "record",
                   member->name, member->name);
        set_add(clerk->shown, member->name);
    }
    check_strings(clerk, BUNDLE_MANIFEST, &manifest_schema, clerk->bundle->manifest);
    check_strings(clerk, BUNDLE_CASES, &suite_schema, clerk->bundle->suite);
    check_strings(clerk, BUNDLE_RECIPE, &recipe_list_schema, clerk->bundle->recipes);
}

static void add_packages(const Clerk *clerk) {
    FOR_EACH (const Package, package, clerk->bundle->manifest->environment->packages) {
        if (!package->name || !package->version)
            continue;
        g_ptr_array_add(clerk->inventory->packages,
                        g_strconcat(package->name, " ", package->version, NULL));
        set_add(clerk->shown, package->name);
        set_add(clerk->shown, package->version);
        FOR_EACH (const char, path, package->files)
            set_add(clerk->shown, path);
    }
}

static bool is_hash(const char *text) {
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && (length == BUNDLE_UID_LENGTH || length == COMMIT_LENGTH);
}

static void add_other_text(char **slot, void *context) {
    const Clerk *clerk = context;
    const char *text = bundle_shown_path(clerk->bundle, *slot);
    if (!*text || is_hash(text) || g_hash_table_contains(clerk->shown, *slot) ||
        !set_add(clerk->shown, text))
        return;
    g_ptr_array_add(**slot == '/' ? clerk->inventory->paths : clerk->inventory->words,
                    g_strdup(text));
}

Inventory *inventory_take(const Draft *draft, const Bundle *bundle, const Disguise *disguise,
                          const ExportOptions *order, GError **error) {
    g_autoptr(Inventory) inventory = inventory_new();
    g_autoptr(LastCheck) check = last_check_new(draft, bundle, disguise, order, inventory);
    g_autoptr(GHashTable) seen = table_new(NULL);
    g_autoptr(GHashTable) checked = table_new(NULL);
    g_autoptr(GHashTable) shown = table_new(NULL);
    Clerk clerk = {bundle, inventory, check, seen, checked, shown, NULL, "prebuilt"};
    add_sources(&clerk, error);
    if (bundle->manifest->licence)
        add_member(&clerk, "licence", BUNDLE_LICENCE, bundle->manifest->licence);
    recipe_list_each_content(bundle->recipes, add_content, &clerk);
    add_failure(&clerk, bundle->manifest->failure);
    g_autoptr(GPtrArray) bundle_cases = suite_all_cases(bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, bundle_cases) {
        clerk.role = bundle_case_index < bundle->suite->cases->len ? "input" : "guard";
        add_bundle_case(&clerk, bundle_case);
    }
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (const Step, step, steps)
        add_command(&clerk, inventory->builds, step->argv, step->variables);
    clerk.run = NULL;
    add_other_members(&clerk);
    last_check_finish(check);
    add_packages(&clerk);
    record_each_text(&manifest_schema, bundle->manifest, add_other_text, &clerk);
    record_each_text(&suite_schema, bundle->suite, add_other_text, &clerk);
    record_each_text(&recipe_list_schema, bundle->recipes, add_other_text, &clerk);
    g_ptr_array_sort(inventory->variables, strings_compare);
    g_ptr_array_sort(inventory->paths, strings_compare);
    return *error ? NULL : g_steal_pointer(&inventory);
}

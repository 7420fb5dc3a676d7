/* Lists all that a packed bundle holds, and passes each of its files to the leak check. */
#include "share/export/leak_check.h"

DEFINE_RECORD(InventoryItem, inventory_item, FIELD(InventoryItem, role, NAME),
              FIELD(InventoryItem, name, NAME), FIELD(InventoryItem, size, NUMBER));

DEFINE_RECORD(Excerpt, excerpt, FIELD(Excerpt, title, NAME), FIELD(Excerpt, text, NAME));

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
    LeakCheck *check;
    GHashTable *seen;      /* the set of contents, items and commands that are listed already */
    GHashTable *checked;   /* the set of members that the leak check has seen */
    GHashTable *shown;     /* the set of texts that some list shows already */
    const Case *test_case; /* whose contents are being visited, or NULL */
    const char *role;
} Lister;

/* All versions of a source are listed as one item. Inputs of the same name are each listed, because
 * each is different data. */
static void add_item(const Lister *lister, const char *role, const char *name, GBytes *bytes) {
    InventoryItem item = {(char *)role, (char *)name, (int64_t)g_bytes_get_size(bytes)};
    set_add(lister->shown, name);
    if (lister->test_case || g_hash_table_add(lister->seen, g_strconcat(role, "\n", name, NULL)))
        g_ptr_array_add(lister->inventory->items, record_copy(&inventory_item_schema, &item));
}

static void add_excerpt(const Lister *lister, const char *title, const char *text) {
    if (text && *text && set_add(lister->shown, text))
        g_ptr_array_add(lister->inventory->excerpts,
                        record_copy(&excerpt_schema, &(Excerpt){(char *)title, (char *)text}));
}

static bool add_revision(const Lister *lister, History *history, const char *revision,
                         GError **error) {
    g_autoptr(Tree) tree = history_tree(history, revision, error);
    g_autoptr(GPtrArray) paths = tree ? table_sorted_keys(tree) : g_ptr_array_new();
    FOR_EACH (const char, path, paths) {
        const TreeFile *file = g_hash_table_lookup(tree, path);
        g_autoptr(GBytes) bytes =
            g_hash_table_add(lister->seen, g_strconcat(file->blob, path, NULL))
                ? history_blob(history, file->blob, error)
                : NULL;
        if (bytes) {
            add_item(lister, "source", path, bytes);
            leak_check_file(lister->check, path, bytes);
        }
    }
    return !*error;
}

static void add_sources(const Lister *lister, GError **error) {
    const Manifest *manifest = lister->bundle->manifest;
    g_autoptr(History) history = bundle_history(lister->bundle, HISTORY_READ, error);
    set_add(lister->checked, BUNDLE_SOURCES);
    if (!history || !add_revision(lister, history, manifest->fixed, error) ||
        !add_revision(lister, history, manifest->isolated, error))
        return;
    FOR_EACH (const TimelineEntry, entry, manifest->timeline)
        if (entry->revision)
            add_revision(lister, history, entry->revision, error);
}

static void add_concern(const Lister *lister, const char *text, const char *path) {
    g_autofree char *concern = g_strconcat(text, path, NULL);
    strings_add_once(lister->inventory->concerns, concern);
}

static bool is_in_build_folder(const Lister *lister, const char *path) {
    g_autoptr(GPtrArray) steps = recipe_list_steps(lister->bundle->recipes);
    FOR_EACH (const Step, step, steps)
        if (path_below(path, step->cwd))
            return true;
    return false;
}

/* Whether the content is stdin, typed or received data. The user has no file in which to read that,
 * so it is shown as an excerpt. */
static bool is_stream(const Case *test_case, const Content *content) {
    return test_case && !content->input &&
           !(test_case->ambient && (content->slot == &test_case->ambient->values ||
                                    content->slot == &test_case->ambient->zone)) &&
           !(test_case->network && content->slot == &test_case->network->steps);
}

static void add_stream(const Lister *lister, const char *name, GBytes *bytes) {
    g_autoptr(GString) text =
        g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    for (gsize i = 0; i < text->len; i++)
        text->str[i] = (char)(text->str[i] ? text->str[i] : ' ');
    g_autofree char *title = g_strdup_printf("%s (%s)", name, lister->role);
    add_excerpt(lister, title, text->str);
}

static void add_content(const Content *content, void *context) {
    const Lister *lister = context;
    const Case *test_case = lister->test_case;
    const char *what =
        str_after(content->what, "its ") ? str_after(content->what, "its ") : content->what;
    const char *path =
        test_case && content->slot == &test_case->stdin_content && test_case->stdin_path
            ? test_case->stdin_path
            : what;
    const char *name = bundle_shown_path(lister->bundle, path);
    g_autoptr(GBytes) bytes =
        g_hash_table_add(lister->seen, g_strconcat(*content->slot, name, NULL))
            ? bundle_blob(lister->bundle, *content->slot)
            : NULL;
    if (!bytes)
        return;
    g_hash_table_add(lister->checked, g_strconcat("blobs/", *content->slot, NULL));
    add_item(lister, lister->role, name, bytes);
    leak_check_file(lister->check, name, bytes);
    if (is_stream(test_case, content))
        add_stream(lister, what, bytes);
    if (name[0] == '/' && (test_case || !is_in_build_folder(lister, name)))
        add_concern(lister, "it has an input from outside the project: ", name);
}

static void add_command(const Lister *lister, GPtrArray *commands, const GPtrArray *argv,
                        const GPtrArray *variables) {
    g_autofree char *command = text_command(argv);
    if (g_hash_table_add(lister->seen, g_strconcat("command\n", command, NULL)))
        g_ptr_array_add(commands, g_steal_pointer(&command));
    set_add_all(lister->shown, argv);
    FOR_EACH (const char, entry, variables)
        if (set_add(lister->shown, entry))
            g_ptr_array_add(lister->inventory->variables, g_strdup(entry));
}

static void add_failure(const Lister *lister, const Failure *failure) {
    add_excerpt(lister, "stderr (failing run)", failure->errors);
    add_excerpt(lister, "stdout (failing run)", failure->output);
}

static void add_origin(const Lister *lister, const Origin *origin) {
    add_excerpt(lister, "repository (origin)", origin->url);
    add_excerpt(lister, "message of the fixing commit (origin)", origin->message);
    add_excerpt(lister, "changes since the base commit (origin)", origin->test_patch);
}

static void add_stream_concerns(const Lister *lister, const Case *test_case) {
    bool is_anonymized = lister->bundle->manifest->anonymized;
    if (test_case->network &&
        test_case->network->connections->len + test_case->network->lookups->len > 0)
        add_concern(lister, "it has network data", NULL);
    if (!is_anonymized && test_case->stdin_size > 0 && !test_case->stdin_path)
        add_concern(lister, "it has piped input, whose origin is unknown", NULL);
    if (!is_anonymized && case_typed_size(test_case) > 0)
        add_concern(lister, "it has typed input, whose origin is unknown", NULL);
}

static void add_bundle_case(Lister *lister, const BundleCase *bundle_case) {
    Case *test_case = bundle_case->test_case;
    lister->test_case = test_case;
    case_each_content(test_case, add_content, lister);
    add_failure(lister, test_case->failure);
    lister->role = "output";
    FOR_EACH (Response, response, bundle_case->responses) {
        if (response->output)
            add_content(&(Content){.slot = &response->output, .what = "stdout"}, lister);
        add_excerpt(lister, "stderr (output)", response->errors);
    }
    add_command(lister, lister->inventory->commands, test_case->argv, test_case->variables);
    FOR_EACH (const char, name, test_case->withheld) {
        g_autofree char *entry = g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL);
        strings_add_once(lister->inventory->variables, entry);
        set_add(lister->shown, name);
    }
    add_stream_concerns(lister, test_case);
}

static void add_member(const Lister *lister, const char *role, const char *member,
                       const char *name) {
    g_autoptr(GBytes) bytes =
        set_add(lister->checked, member) ? bundle_member(lister->bundle, member) : NULL;
    if (!bytes)
        return;
    add_item(lister, role, name, bytes);
    if (g_str_has_suffix(member, ".patch"))
        leak_check_derived_file(lister->check, name, bytes);
    else
        leak_check_file(lister->check, name, bytes);
}

static void add_line(char **slot, void *lines) {
    g_string_append_c(g_string_append(lines, *slot), '\n');
}

/* Checks a record's strings as they are. The check of its JSON could miss a key, because some bytes
 * are escaped there. */
static void check_strings(const Lister *lister, const char *name, const Schema *schema,
                          void *record) {
    GString *lines = g_string_new(NULL);
    record_each_text(schema, record, add_line, lines);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(lines);
    leak_check_derived_file(lister->check, name, bytes);
}

/* The records, the patches, and any member that nothing else names. */
static void add_other_members(const Lister *lister) {
    const Manifest *manifest = lister->bundle->manifest;
    add_member(lister, "record", BUNDLE_MANIFEST, BUNDLE_MANIFEST);
    FOR_EACH (const Member, member, manifest->files) {
        add_member(lister, g_str_has_suffix(member->name, ".patch") ? "patch" : "record",
                   member->name, member->name);
        set_add(lister->shown, member->name);
    }
    check_strings(lister, BUNDLE_MANIFEST, &manifest_schema, lister->bundle->manifest);
    check_strings(lister, BUNDLE_CASES, &suite_schema, lister->bundle->suite);
    check_strings(lister, BUNDLE_RECIPE, &recipe_list_schema, lister->bundle->recipes);
}

static void add_packages(const Lister *lister) {
    FOR_EACH (const Package, package, lister->bundle->manifest->environment->packages) {
        if (!package->name || !package->version)
            continue;
        g_ptr_array_add(lister->inventory->packages,
                        g_strconcat(package->name, " ", package->version, NULL));
        set_add(lister->shown, package->name);
        set_add(lister->shown, package->version);
        set_add_all(lister->shown, package->files);
    }
}

static bool is_hash(const char *text) {
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && (length == BUNDLE_UID_LENGTH || length == COMMIT_LENGTH);
}

/* Lists a text of the records that no other list shows, so that nothing leaves unseen. */
static void add_other_text(char **slot, void *context) {
    const Lister *lister = context;
    const char *text = bundle_shown_path(lister->bundle, *slot);
    if (!*text || is_hash(text) || g_hash_table_contains(lister->shown, *slot) ||
        !set_add(lister->shown, text))
        return;
    g_ptr_array_add(**slot == '/' ? lister->inventory->paths : lister->inventory->words,
                    g_strdup(text));
}

Inventory *inventory_of_bundle(const Draft *draft, const Bundle *bundle, const Scrubber *scrubber,
                               const ExportOptions *options, GError **error) {
    g_autoptr(Inventory) inventory = inventory_new();
    g_autoptr(LeakCheck) check = leak_check_new(draft, bundle, scrubber, options, inventory);
    g_autoptr(GHashTable) seen = table_new(NULL);
    g_autoptr(GHashTable) checked = table_new(NULL);
    g_autoptr(GHashTable) shown = table_new(NULL);
    Lister lister = {bundle, inventory, check, seen, checked, shown, NULL, "prebuilt"};
    add_sources(&lister, error);
    if (bundle->manifest->licence)
        add_member(&lister, "licence", BUNDLE_LICENCE, bundle->manifest->licence);
    recipe_list_each_content(bundle->recipes, add_content, &lister);
    add_failure(&lister, bundle->manifest->failure);
    if (bundle->manifest->origin)
        add_origin(&lister, bundle->manifest->origin);
    g_autoptr(GPtrArray) cases = suite_all_cases(bundle->suite);
    FOR_EACH (const BundleCase, bundle_case, cases) {
        lister.role = bundle_case_index < bundle->suite->cases->len ? "input" : "guard";
        add_bundle_case(&lister, bundle_case);
    }
    g_autoptr(GPtrArray) steps = recipe_list_steps(bundle->recipes);
    FOR_EACH (const Step, step, steps)
        add_command(&lister, inventory->builds, step->argv, step->variables);
    lister.test_case = NULL;
    add_other_members(&lister);
    leak_check_finish(check);
    add_packages(&lister);
    record_each_text(&manifest_schema, bundle->manifest, add_other_text, &lister);
    record_each_text(&suite_schema, bundle->suite, add_other_text, &lister);
    record_each_text(&recipe_list_schema, bundle->recipes, add_other_text, &lister);
    g_ptr_array_sort(inventory->variables, strings_compare);
    g_ptr_array_sort(inventory->paths, strings_compare);
    return *error ? NULL : g_steal_pointer(&inventory);
}

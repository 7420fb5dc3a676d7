/* Lists what a packed bundle holds, and what in it should not leave. */
#include "export_parts.h"

#include "files.h"
#include "paths.h"
#include "secrets.h"
#include "text.h"
#include "words.h"

DEFINE_RECORD(Item, item, FIELD(Item, role, NAME), FIELD(Item, name, NAME),
              FIELD(Item, size, NUMBER));

DEFINE_RECORD(Flaw, flaw, FIELD(Flaw, name, NAME), FIELD(Flaw, line, NUMBER),
              FIELD(Flaw, what, NAME));

DEFINE_RECORD(Inventory, inventory, FIELD_OF(Inventory, items, RECORDS, &item_schema),
              FIELD(Inventory, commands, TEXTS), FIELD(Inventory, variables, TEXTS),
              FIELD_OF(Inventory, secrets, RECORDS, &flaw_schema),
              FIELD_OF(Inventory, mentions, RECORDS, &flaw_schema),
              FIELD(Inventory, concerns, TEXTS));

typedef struct {
    const Bundle *bundle;
    const Disguise *disguise;
    const Veil *veil; /* or NULL */
    const Order *order;
    Inventory *inventory;
    GHashTable *seen;    /* of contents, items and flaws */
    GPtrArray *values;   /* of each of the inventory's secrets */
    GHashTable *excused; /* the values that are in a file that is allowed */
    const Case *run;     /* whose contents are being visited, or NULL */
    const char *role;
} Clerk;

static const char *shown_name(const Clerk *clerk, const char *path) {
    const char *relative = path_below(path, clerk->bundle->manifest->folder);
    return relative && *relative ? relative : path;
}

static bool is_allowed(const Clerk *clerk, const char *name) {
    for (char *const *given = clerk->order->allowed; given && *given; given++) {
        g_autofree char *absolute = g_canonicalize_filename(*given, NULL);
        g_autofree char *resolved = path_resolve(absolute);
        g_autofree char *path = disguise_text(clerk->disguise, resolved);
        if (strcmp(*given, name) == 0 || strcmp(shown_name(clerk, path), name) == 0)
            return true;
    }
    return false;
}

static int64_t line_at(GBytes *bytes, int64_t offset) {
    const char *data = g_bytes_get_data(bytes, NULL);
    int64_t line = 1;
    for (int64_t i = 0; i < offset; i++)
        line += data[i] == '\n';
    return line;
}

static bool add_flaw(const Clerk *clerk, GPtrArray *flaws, Flaw flaw) {
    bool is_new = g_hash_table_add(clerk->seen, record_to_text(&flaw_schema, &flaw));
    if (is_new)
        g_ptr_array_add(flaws, record_copy(&flaw_schema, &flaw));
    return is_new;
}

static void find_secrets(const Clerk *clerk, const char *name, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    const char *token = clerk->order->token;
    g_autoptr(GArray) secrets = secrets_find(bytes);
    const char *own =
        token && size && strlen(token) > 15 ? memmem(data, size, token, strlen(token)) : NULL;
    if (own && secrets->len == 0)
        g_array_append_vals(secrets,
                            &(Secret){own - data, (int64_t)strlen(token), "your afid token"}, 1);
    for (guint i = 0; i < secrets->len; i++) {
        const Secret *secret = &g_array_index(secrets, Secret, i);
        g_autofree char *value = g_strndup(data + secret->offset, (gsize)secret->length);
        if (is_allowed(clerk, name))
            set_add(clerk->excused, value);
        else if (add_flaw(
                     clerk, clerk->inventory->secrets,
                     (Flaw){(char *)name, line_at(bytes, secret->offset), (char *)secret->what}))
            g_ptr_array_add(clerk->values, g_steal_pointer(&value));
    }
}

/* Only the first of its kind in each file. */
static void add_mention(const Clerk *clerk, const char *name, GBytes *bytes, int64_t offset,
                        const char *what) {
    if (offset >= 0 && g_hash_table_add(clerk->seen, g_strconcat(what, "\n", name, NULL)))
        add_flaw(clerk, clerk->inventory->mentions,
                 (Flaw){(char *)name, line_at(bytes, offset), (char *)what});
}

/* The versions of a source are one item. Inputs of one name are not: each is data of its own. */
static void add_item(const Clerk *clerk, const char *role, const char *name, GBytes *bytes) {
    Item item = {(char *)role, (char *)name, (int64_t)g_bytes_get_size(bytes)};
    if (clerk->run || g_hash_table_add(clerk->seen, g_strconcat(role, "\n", name, NULL)))
        g_ptr_array_add(clerk->inventory->items, record_copy(&item_schema, &item));
    find_secrets(clerk, name, bytes);
    add_mention(clerk, name, bytes, disguise_find_name(clerk->disguise, bytes),
                "your user or host name");
    if (clerk->veil)
        add_mention(clerk, name, bytes, veil_find(clerk->veil, bytes),
                    "a line of the original input");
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
        if (bytes)
            add_item(clerk, "source", path, bytes);
    }
    return !*error;
}

static void add_sources(const Clerk *clerk, GError **error) {
    const Manifest *manifest = clerk->bundle->manifest;
    g_autoptr(History) history = bundle_history(clerk->bundle, HISTORY_READ, error);
    if (!history || !add_revision(clerk, history, manifest->fixed, error) ||
        !add_revision(clerk, history, manifest->isolated, error))
        return;
    FOR_EACH (const Moment, moment, manifest->timeline)
        if (moment->revision)
            add_revision(clerk, history, moment->revision, error);
}

static void add_concern(const Clerk *clerk, const char *text, const char *path) {
    g_autofree char *concern = g_strconcat(text, path, NULL);
    strings_add_once(clerk->inventory->concerns, concern);
}

static bool is_in_build_folder(const Clerk *clerk, const char *path) {
    g_autoptr(GPtrArray) operations = cookbook_operations(clerk->bundle->cookbook);
    FOR_EACH (const Operation, operation, operations)
        if (path_below(path, operation->cwd))
            return true;
    return false;
}

static void add_content(const Content *content, void *context) {
    const Clerk *clerk = context;
    const Case *run = clerk->run;
    const char *name = run && content->slot == &run->stdin_content && run->stdin_path
                           ? run->stdin_path
                       : words_after(content->what, "its ") ? words_after(content->what, "its ")
                                                            : content->what;
    g_autoptr(GBytes) bytes = g_hash_table_add(clerk->seen, g_strconcat(*content->slot, name, NULL))
                                  ? bundle_blob(clerk->bundle, *content->slot)
                                  : NULL;
    if (!bytes)
        return;
    add_item(clerk, clerk->role, shown_name(clerk, name), bytes);
    if (shown_name(clerk, name)[0] == '/' && (run || !is_in_build_folder(clerk, name)))
        add_concern(clerk, "it has an input from outside the project: ", name);
}

static void add_specimen(Clerk *clerk, const Specimen *specimen) {
    Case *run = specimen->run;
    clerk->run = run;
    case_each_content(run, add_content, clerk);
    clerk->role = "output";
    FOR_EACH (Response, response, specimen->responses)
        if (response->output)
            add_content(&(Content){.slot = &response->output, .what = "stdout"}, clerk);
    g_autofree char *command = text_command(run->argv);
    strings_add_once(clerk->inventory->commands, command);
    FOR_EACH (const char, entry, run->variables)
        strings_add_once(clerk->inventory->variables, entry);
    FOR_EACH (const char, name, run->withheld) {
        g_autofree char *entry = g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL);
        strings_add_once(clerk->inventory->variables, entry);
    }
    if (run->network && run->network->connections->len + run->network->lookups->len > 0)
        add_concern(clerk, "it has network data", NULL);
}

static void add_member(const Clerk *clerk, const char *role, const char *member, const char *name) {
    g_autoptr(GBytes) bytes = name ? bundle_member(clerk->bundle, member) : NULL;
    if (bytes)
        add_item(clerk, role, name, bytes);
}

/* A key that may leave in its file may also leave where the program has printed it. */
static void drop_excused(const Clerk *clerk) {
    for (guint i = clerk->values->len; i-- > 0;)
        if (g_hash_table_contains(clerk->excused, clerk->values->pdata[i]))
            g_ptr_array_remove_index(clerk->inventory->secrets, i);
}

Inventory *inventory_take(const Bundle *bundle, const Disguise *disguise, const Veil *veil,
                          const Order *order, GError **error) {
    g_autoptr(Inventory) inventory = inventory_new();
    g_autoptr(GHashTable) seen = table_new(NULL);
    g_autoptr(GPtrArray) values = strings_new();
    g_autoptr(GHashTable) excused = table_new(NULL);
    Clerk clerk = {bundle, disguise, veil,    order, inventory,
                   seen,   values,   excused, NULL,  "prebuilt"};
    add_sources(&clerk, error);
    add_member(&clerk, "licence", BUNDLE_LICENCE, bundle->manifest->licence);
    cookbook_each_content(bundle->cookbook, add_content, &clerk);
    g_autoptr(GPtrArray) specimens = suite_specimens(bundle->suite);
    FOR_EACH (const Specimen, specimen, specimens) {
        clerk.role = specimen_index < bundle->suite->cases->len ? "input" : "guard";
        add_specimen(&clerk, specimen);
    }
    g_autoptr(GPtrArray) operations = cookbook_operations(bundle->cookbook);
    FOR_EACH (const Operation, operation, operations)
        FOR_EACH (const char, entry, operation->variables)
            strings_add_once(inventory->variables, entry);
    clerk.run = NULL;
    add_member(&clerk, "record", BUNDLE_MANIFEST, BUNDLE_MANIFEST);
    add_member(&clerk, "record", BUNDLE_CASES, BUNDLE_CASES);
    add_member(&clerk, "record", BUNDLE_RECIPE, BUNDLE_RECIPE);
    drop_excused(&clerk);
    g_ptr_array_sort(inventory->variables, strings_compare);
    return *error ? NULL : g_steal_pointer(&inventory);
}

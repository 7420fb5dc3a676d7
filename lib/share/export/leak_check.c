#include "share/export/leak_check.h"

#include "project/vcs.h"
#include "share/export/archives.h"
#include "share/export/secrets.h"

DEFINE_RECORD(Leak, leak, FIELD(Leak, name, NAME), FIELD(Leak, line, NUMBER),
              FIELD(Leak, what, NAME));

enum {
    MIN_AUTHOR = 4 /* a shorter git name would match by chance */
};

static const struct {
    const char *setting;
    const char *variable;
    const char *what;
} author_sources[] = {{"user.name", NULL, "your git name"},
                      {"user.email", NULL, "your git address"},
                      {NULL, "GIT_AUTHOR_NAME", "your git name"},
                      {NULL, "GIT_AUTHOR_EMAIL", "your git address"}};

struct LeakCheck {
    const Bundle *bundle;
    const Scrubber *scrubber;
    const Blanker *blanker; /* or NULL */
    const ExportOptions *options;
    Inventory *inventory;
    Mask *known;
    char *author[G_N_ELEMENTS(author_sources)]; /* each may be NULL */
    GHashTable *seen;           /* the set of findings so far, to report each once */
    GPtrArray *values;          /* the text of each of Inventory.secrets */
    GHashTable *allowed_values; /* the set of secrets in files that the user has allowed */
};

typedef struct {
    LeakCheck *check;
    const char *name;
    const char *member; /* if the file is an archive; else NULL */
    bool is_derived;
} Place;

LeakCheck *leak_check_new(const Draft *draft, const Bundle *bundle, const Scrubber *scrubber,
                          const ExportOptions *options, Inventory *inventory) {
    LeakCheck *check = g_new0(LeakCheck, 1);
    *check = (LeakCheck){bundle,         scrubber,        draft->blanker,
                         options,        inventory,       known_secrets_find(draft, options),
                         {NULL},         table_new(NULL), strings_new(),
                         table_new(NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(author_sources); i++)
        check->author[i] = author_sources[i].setting
                               ? vcs_setting(draft_root(draft), author_sources[i].setting)
                               : g_strdup(g_getenv(author_sources[i].variable));
    return check;
}

void leak_check_free(LeakCheck *check) {
    mask_free(check->known);
    for (size_t i = 0; i < G_N_ELEMENTS(author_sources); i++)
        g_free(check->author[i]);
    g_hash_table_unref(check->seen);
    g_ptr_array_unref(check->values);
    g_hash_table_unref(check->allowed_values);
    g_free(check);
}

const char *bundle_shown_path(const Bundle *bundle, const char *path) {
    const char *relative = path_below(path, bundle->manifest->folder);
    return relative && *relative ? relative : path;
}

/* Whether the user has named the file in --allow, either as the inventory lists it or by its real
 * path. */
static bool is_allowed(const LeakCheck *check, const char *name) {
    for (char *const *given = check->options->allowed; given && *given; given++) {
        g_autofree char *absolute = g_canonicalize_filename(*given, NULL);
        g_autofree char *resolved = path_resolve(absolute);
        g_autofree char *path = scrub_text(check->scrubber, resolved);
        if (strcmp(*given, name) == 0 || strcmp(bundle_shown_path(check->bundle, path), name) == 0)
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

static bool add_leak(const Place *place, GPtrArray *leaks, int64_t line, const char *what) {
    g_autofree char *inner =
        place->member ? g_strdup_printf("%s, in %s", what, place->member) : NULL;
    Leak leak = {(char *)place->name, line, inner ? inner : (char *)what};
    bool is_new = g_hash_table_add(place->check->seen, record_to_text(&leak_schema, &leak));
    if (!is_new)
        return false;
    g_debug("the bundle has %s in %s, line %" G_GINT64_FORMAT, what, place->name, line);
    g_ptr_array_add(leaks, record_copy(&leak_schema, &leak));
    return true;
}

static void add_secret(const Place *place, int64_t line, const char *what, const char *value) {
    LeakCheck *check = place->check;
    if (is_allowed(check, place->name))
        set_add(check->allowed_values, value);
    else if (!(place->is_derived && strings_contain(check->values, value)) &&
             add_leak(place, check->inventory->secrets, line, what))
        g_ptr_array_add(check->values, g_strdup(value));
}

static void find_secrets(const Place *place, GBytes *bytes) {
    const char *data = g_bytes_get_data(bytes, NULL);
    g_autoptr(GArray) secrets = secrets_find(bytes, place->check->known);
    for (guint i = 0; i < secrets->len; i++) {
        const FoundSecret *secret = &g_array_index(secrets, FoundSecret, i);
        g_autofree char *value = g_strndup(data + secret->offset, (gsize)secret->length);
        add_secret(place, line_at(bytes, secret->offset), secret->what, value);
    }
}

/* Reports only the first mention of each kind in each file. `offset` is -1 if there is none. */
static void add_mention(const Place *place, GPtrArray *mentions, GBytes *bytes, int64_t offset,
                        const char *what) {
    GHashTable *seen = place->check->seen;
    if (offset >= 0 && (set_add(seen, what) || !place->is_derived) &&
        g_hash_table_add(seen, g_strconcat(what, "\n", place->name, NULL)))
        add_leak(place, mentions, line_at(bytes, offset), what);
}

static void find_author(const Place *place, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t i = 0; size > 0 && i < G_N_ELEMENTS(author_sources); i++) {
        const char *author = place->check->author[i];
        const char *found = author && strlen(author) >= MIN_AUTHOR
                                ? memmem(data, size, author, strlen(author))
                                : NULL;
        add_mention(place, place->check->inventory->remarks, bytes, found ? found - data : -1,
                    author_sources[i].what);
    }
}

static void search(const Place *place, GBytes *bytes) {
    const LeakCheck *check = place->check;
    find_secrets(place, bytes);
    find_author(place, bytes);
    add_mention(place, check->inventory->mentions, bytes,
                scrubber_find_name(check->scrubber, bytes), "your user or host name");
    if (check->blanker)
        add_mention(place, check->inventory->mentions, bytes, blanker_find(check->blanker, bytes),
                    "a line of the original input");
}

/* Text from Windows is often UTF-16, which starts with a byte order mark. */
static void search_in_any_encoding(const Place *place, GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    search(place, bytes);
    if (size < 2 || (memcmp(data, "\xff\xfe", 2) != 0 && memcmp(data, "\xfe\xff", 2) != 0))
        return;
    char *text =
        g_convert(data, (gssize)(size - size % 2), "UTF-8//IGNORE", "UTF-16", NULL, &size, NULL);
    g_autoptr(GBytes) converted = text ? g_bytes_new_take(text, size) : NULL;
    if (converted)
        search(place, converted);
}

static void search_member(const char *name, GBytes *bytes, void *context) {
    Place place = *(const Place *)context;
    place.member = name ? name : "its compressed data";
    if (name && g_bytes_get_size(bytes) > 0 && path_is_secret(name))
        add_secret(&place, 1, "a secret file", name);
    search_in_any_encoding(&place, bytes);
}

void leak_check_file(LeakCheck *check, const char *name, GBytes *bytes) {
    Place place = {check, name, NULL, false};
    search_in_any_encoding(&place, bytes);
    ArchiveReading reading = archives_visit(bytes, search_member, &place);
    g_autofree char *concern = g_strconcat(
        "it has an archive that is damaged or encrypted, and was not all searched: ", name, NULL);
    if (reading == ARCHIVE_OVER_LIMIT)
        add_secret(&place, 1, "more compressed data than afid searches for keys", name);
    else if (reading == ARCHIVE_UNREADABLE)
        strings_add_once(check->inventory->concerns, concern);
}

void leak_check_derived_file(LeakCheck *check, const char *name, GBytes *bytes) {
    search(&(Place){check, name, NULL, true}, bytes);
}

/* A key that the user has allowed in one file may also leave elsewhere, such as where the program
 * printed it. */
void leak_check_finish(LeakCheck *check) {
    for (guint i = check->values->len; i-- > 0;)
        if (g_hash_table_contains(check->allowed_values, check->values->pdata[i]))
            g_ptr_array_remove_index(check->inventory->secrets, i);
}

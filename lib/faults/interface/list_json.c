/* Writes faults as `afid list --json` prints them, which is also how `afid show --json` starts.
 *
 * The text is made from templates, in the layout that jansson gives to all other JSON. Building and
 * dumping a json_t takes 50 µs for each fault, and 10,000 faults must be listed within 100 ms. */
#include "faults/faults.h"

#include "store/store_listing.h"
#include "util/shown.h"

/* The faults that one build fixed. */
typedef struct {
    GPtrArray *faults;                   /* at most FAULTS_MAX_LINKED + 1, in order */
    GString *text;                       /* a comma and a line for each */
    gsize starts[FAULTS_MAX_LINKED + 2]; /* of each fault in `text`, and then its end */
} FixedTogether;

/* All faults to write, with what they refer to. Writing them makes no query, and cannot fail. */
typedef struct {
    GPtrArray *rows;       /* ListingRow */
    GHashTable *revisions; /* by build id: its revision as JSON */
    GHashTable *fixes;     /* by build id: FixedTogether */
} Listing;

static void listing_clear(Listing *listing) {
    g_ptr_array_unref(listing->rows);
    g_hash_table_unref(listing->revisions);
    g_hash_table_unref(listing->fixes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static void fixed_together_free(gpointer data) {
    FixedTogether *together = data;
    g_ptr_array_unref(together->faults);
    g_string_free(together->text, TRUE);
    g_free(together);
}

/* Takes `value`, and indents it as a member of a fault. */
static char *dump(json_t *value) {
    g_autofree char *flat = json_dumps(value, SHOWN_FORMAT(SHOWN_DIGITS) | JSON_ENCODE_ANY);
    json_decref(value);
    GString *text = g_string_new(flat);
    g_string_replace(text, "\n", "\n    ", 0);
    return g_string_free(text, FALSE);
}

/* Returns a JSON string, or null. Most texts need no escapes, and so need not go through jansson.
 */
static char *quote(const char *text) {
    if (!text)
        return g_strdup("null");
    const char *end = text;
    while (g_ascii_isprint(*end) && *end != '"' && *end != '\\')
        end++;
    return *end ? dump(shown_text(text)) : g_strconcat("\"", text, "\"", NULL);
}

static void load_revision(Listing *listing, Store *store, int64_t build, GError **error) {
    if (g_hash_table_contains(listing->revisions, GSIZE_TO_POINTER(build)))
        return;
    g_autofree char *revision = store_revision(store, build, error);
    g_hash_table_insert(listing->revisions, GSIZE_TO_POINTER(build), quote(revision));
}

static void load_fixed_together(Listing *listing, Store *store, int64_t build, GError **error) {
    if (g_hash_table_contains(listing->fixes, GSIZE_TO_POINTER(build)))
        return;
    FixedTogether *together = g_new0(FixedTogether, 1);
    together->faults = store_faults_fixed_by(store, build, FAULTS_MAX_LINKED + 1, error);
    together->text = g_string_new(NULL);
    FOR_EACH (const Fault, fault, together->faults) {
        g_string_append_printf(together->text, ",\n      %" PRId64, fault->number);
        together->starts[fault_index + 1] = together->text->len;
    }
    g_hash_table_insert(listing->fixes, GSIZE_TO_POINTER(build), together);
}

/* Takes `rows`. */
static Listing listing_load(Store *store, GPtrArray *rows, GError **error) {
    Listing listing = {rows, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_hash_table_new_full(NULL, NULL, NULL, fixed_together_free)};
    FOR_EACH (const ListingRow, row, rows) {
        load_revision(&listing, store, row->found_build, error);
        FOR_EACH (const ListingRow, earlier, row->earlier) {
            load_revision(&listing, store, earlier->buggy, error);
            load_revision(&listing, store, earlier->fixed, error);
        }
        load_revision(&listing, store, row->buggy, error);
        load_revision(&listing, store, row->fixed, error);
        if (resolution_is_fix(row->resolution))
            load_fixed_together(&listing, store, row->fixed, error);
    }
    return listing;
}

static const char *revision_of(const Listing *listing, int64_t build) {
    return g_hash_table_lookup(listing->revisions, GSIZE_TO_POINTER(build));
}

/* Returns one side's revision as JSON. */
static char *side_of(const Listing *listing, const ListingRow *row, bool is_fixed) {
    return row->mined ? quote(is_fixed ? row->mined->fixed : row->mined->buggy)
                      : g_strdup(revision_of(listing, is_fixed ? row->fixed : row->buggy));
}

static const char *verified_of(const ListingRow *row) {
    return row->verified < 0 ? "null" : row->verified ? "true" : "false";
}

static void write_head(const Listing *listing, const ListingRow *row, FILE *to) {
    g_autofree char *summary = quote(row->summary);
    g_autofree char *first_seen = text_time(row->first_seen);
    g_autofree char *last_seen =
        row->last_seen == row->first_seen ? g_strdup(first_seen) : text_time(row->last_seen);
    g_autofree char *notes = row->notes->len > 0 ? dump(shown_words(row->notes)) : NULL;
    g_autofree char *introduced = quote(row->introduced);
    (void)fprintf(to,
                  "{\n"
                  "    \"id\": %" PRId64 ",\n"
                  "    \"state\": \"%s\",\n"
                  "    \"kind\": \"%s\",\n"
                  "    \"summary\": %s,\n"
                  "    \"occurrences\": %" PRId64 ",\n"
                  "    \"first_seen\": \"%s\",\n"
                  "    \"last_seen\": \"%s\",\n"
                  "    \"notes\": %s,\n"
                  "    \"introduced_revision\": %s,\n"
                  "    \"found_revision\": %s,\n",
                  row->number, state_names[row->state], failure_kind_names[row->kind], summary,
                  row->occurrences, first_seen, last_seen, notes ? notes : "[]", introduced,
                  revision_of(listing, row->found_build));
}

static void write_newest_triple(const Listing *listing, const ListingRow *row, FILE *to) {
    g_autofree char *resolution =
        quote(row->obsolete              ? "obsolete"
              : row->fixed || row->mined ? resolution_names[row->resolution]
                                         : NULL);
    g_autofree char *reason = quote(row->reason ? row->reason : row->proof_reason);
    g_autofree char *buggy = side_of(listing, row, false);
    g_autofree char *fixed = side_of(listing, row, true);
    (void)fprintf(to,
                  "    \"buggy_revision\": %s,\n"
                  "    \"fixed_revision\": %s,\n"
                  "    \"resolution\": %s,\n"
                  "    \"verified\": %s,\n"
                  "    \"reason\": %s,\n"
                  "    \"isolation\": %s",
                  buggy, fixed, resolution, verified_of(row), reason,
                  row->is_isolated ? "" : "null,\n");
    if (row->is_isolated)
        (void)fprintf(to,
                      "{\n"
                      "      \"hunks\": %" PRId64 ",\n"
                      "      \"kept\": %" PRId64 ",\n"
                      "      \"rebuilds\": %" PRId64 ",\n"
                      "      \"complete\": %s\n"
                      "    },\n",
                      row->hunks, row->kept, row->rebuilds, row->complete ? "true" : "false");
}

static void write_linked(const Listing *listing, const ListingRow *row, FILE *to) {
    const FixedTogether *together =
        resolution_is_fix(row->resolution)
            ? g_hash_table_lookup(listing->fixes, GSIZE_TO_POINTER(row->fixed))
            : NULL;
    if (!together || together->faults->len < 2) {
        (void)fputs("    \"linked\": [],\n", to);
        return;
    }
    guint left_out = linked_index_to_drop(together->faults, row->number);
    gsize before = together->starts[left_out];
    const char *after = together->text->str + together->starts[left_out + 1];
    /* The first element goes without its comma. */
    (void)fprintf(to, "    \"linked\": [%.*s%s\n    ],\n", before ? (int)before - 1 : 0,
                  together->text->str + 1, before ? after : after + 1);
}

static void write_triples(const Listing *listing, const ListingRow *newest, FILE *to) {
    bool has_any = false;
    (void)fputs("    \"triples\": [", to);
    for (guint i = 0; i <= newest->earlier->len; i++) {
        const ListingRow *row = i < newest->earlier->len ? newest->earlier->pdata[i] : newest;
        if (!resolution_is_fix(row->resolution))
            continue;
        g_autofree char *buggy = side_of(listing, row, false);
        g_autofree char *fixed = side_of(listing, row, true);
        (void)fprintf(to,
                      "%s\n      {\n"
                      "        \"buggy_revision\": %s,\n"
                      "        \"fixed_revision\": %s,\n"
                      "        \"resolution\": \"%s\",\n"
                      "        \"verified\": %s\n"
                      "      }",
                      has_any ? "," : "", buggy, fixed, resolution_names[row->resolution],
                      verified_of(row));
        has_any = true;
    }
    (void)fputs(has_any ? "\n    ],\n" : "],\n", to);
}

static char *failure_rate_of(const Steadiness *steadiness) {
    if (steadiness->runs == 0)
        return g_strdup("null");
    return steadiness->failures == steadiness->runs
               ? g_strdup("1.0")
               : dump(json_real((double)steadiness->failures / (double)steadiness->runs));
}

static char *flakiness_of(const Steadiness *steadiness) {
    if (steadiness->runs == 0 || !steadiness_is_flaky(steadiness))
        return g_strdup("null");
    return dump(json_pack("{sIsIsosi}", "runs", (json_int_t)steadiness->runs, "failures",
                          (json_int_t)steadiness->failures, "schedule",
                          steadiness->schedule ? json_integer(steadiness->schedule) : json_null(),
                          "streak", steadiness_streak(steadiness)));
}

static void write_fault(const Listing *listing, const ListingRow *row, FILE *to) {
    write_head(listing, row, to);
    write_newest_triple(listing, row, to);
    write_linked(listing, row, to);
    write_triples(listing, row, to);
    Steadiness steadiness = {
        .runs = row->runs, .failures = row->failures, .schedule = row->schedule};
    g_autofree char *commit = quote(row->commit_id);
    g_autofree char *failure_rate = failure_rate_of(&steadiness);
    g_autofree char *flakiness = flakiness_of(&steadiness);
    (void)fprintf(to,
                  "    \"fixed_commit\": %s,\n"
                  "    \"mined\": %s,\n"
                  "    \"failure_rate\": %s,\n"
                  "    \"flakiness\": %s\n"
                  "  }",
                  commit, row->mined ? "true" : "false", failure_rate, flakiness);
}

static bool write_array(Store *store, ListingQuery query, FILE *to, GError **error) {
    g_auto(Listing) listing = listing_load(store, store_listing(store, query, error), error);
    if (*error)
        return false;
    (void)fputs("[", to);
    FOR_EACH (const ListingRow, row, listing.rows) {
        (void)fputs(row_index > 0 ? ",\n  " : "\n  ", to);
        write_fault(&listing, row, to);
    }
    (void)fputs(listing.rows->len > 0 ? "\n]\n" : "]\n", to);
    return true;
}

bool faults_list_json(const Faults *faults, FaultFilter filter, FILE *to, GError **error) {
    ListingQuery query = {faults_project_id(faults), 1, INT64_MAX, filter.with_dismissed};
    return write_array(faults->store, query, to, error);
}

json_t *faults_list_json_element(const Faults *faults, const Fault *fault, GError **error) {
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (memory) {
        ListingQuery query = {fault->project, fault->number, fault->number, true};
        write_array(faults->store, query, memory, error);
        (void)fclose(memory);
    }
    g_autoptr(json_t) array = text ? json_loads(text, 0, NULL) : NULL;
    json_t *object = json_incref(json_array_get(array, 0));
    if (!object)
        error_set(error, AFID_ERROR_FAILED, 0, "fault %" PRId64 " cannot be listed", fault->number);
    return object;
}

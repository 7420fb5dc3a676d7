#include "store/store_listing.h"

#include "store/sql.h"

extern const char store_listing_query[];

DEFINE_RECORD(ListingRow, listing_row, FIELD(ListingRow, number, NUMBER),
              FIELD_OF(ListingRow, state, CHOICE, state_names),
              FIELD_OF(ListingRow, kind, CHOICE, failure_kind_names),
              FIELD(ListingRow, summary, TEXT), FIELD(ListingRow, reason, TEXT),
              FIELD(ListingRow, occurrences, NUMBER), FIELD(ListingRow, first_seen, NUMBER),
              FIELD(ListingRow, last_seen, NUMBER), FIELD(ListingRow, found_build, NUMBER),
              FIELD(ListingRow, obsolete, FLAG), FIELD(ListingRow, introduced, TEXT),
              FIELD(ListingRow, notes, TEXTS), FIELD(ListingRow, commit_id, TEXT),
              FIELD_OF(ListingRow, mined, RECORD, &mined_schema), FIELD(ListingRow, runs, NUMBER),
              FIELD(ListingRow, failures, NUMBER), FIELD(ListingRow, schedule, NUMBER),
              FIELD_OF(ListingRow, earlier, RECORDS, &listing_row_schema),
              FIELD(ListingRow, buggy, NUMBER), FIELD(ListingRow, fixed, NUMBER),
              FIELD_OF(ListingRow, resolution, CHOICE, resolution_names),
              FIELD(ListingRow, verified, NUMBER), FIELD(ListingRow, proof_reason, TEXT),
              FIELD(ListingRow, is_isolated, FLAG), FIELD(ListingRow, hunks, NUMBER),
              FIELD(ListingRow, kept, NUMBER), FIELD(ListingRow, rebuilds, NUMBER),
              FIELD(ListingRow, complete, FLAG));

GPtrArray *store_listing(Store *store, ListingQuery query, GError **error) {
    GPtrArray *rows =
        sql_rows(store, error, &listing_row_schema, store_listing_query, "iiii", query.project,
                 query.first, query.last, (int64_t)query.with_dismissed);
    FOR_EACH (ListingRow, row, rows)
        if (row->mined) {
            row->verified = 1;
            row->is_isolated = row->complete = true;
            row->hunks = row->mined->hunks;
            row->kept = row->mined->kept;
        } else if (!resolution_is_fix(row->resolution)) {
            row->verified = -1;
            row->is_isolated = false;
            string_replace(&row->proof_reason, NULL);
        }
    return rows;
}

char *store_revision(Store *store, int64_t build, GError **error) {
    g_autoptr(BuildRow) row = sql_row(store, error, &build_row_schema,
                                      "SELECT revision FROM builds WHERE id = ?", "i", build);
    return row ? g_steal_pointer(&row->revision) : NULL;
}

guint linked_index_to_drop(const GPtrArray *fixed, int64_t number) {
    guint index = fixed->len - 1;
    while (index > 0 && ((const Fault *)fixed->pdata[index])->number > number)
        index--;
    return index;
}

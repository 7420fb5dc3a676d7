#include "faults/store_update.h"

static const char *const update_kind_names[] = {
    "proof", "introduced",     "note",      "reject",  "dismiss",  "forget", "upload",
    "move",  "forget-project", "minimized", "ranking", "decision", "accept", NULL};

DEFINE_RECORD(StoreUpdate, store_update, FIELD_OF(StoreUpdate, kind, CHOICE, update_kind_names),
              FIELD(StoreUpdate, fault, NUMBER), FIELD(StoreUpdate, text, TEXT),
              FIELD_OF(StoreUpdate, basis, RECORD, &triple_schema),
              FIELD_OF(StoreUpdate, upload, RECORD, &upload_schema),
              FIELD_OF(StoreUpdate, minimized, RECORD, &case_row_schema),
              FIELD_OF(StoreUpdate, ranking, RECORD, &ranking_schema),
              FIELD_OF(StoreUpdate, proof, RECORD, &proof_schema),
              FIELD_OF(StoreUpdate, verdicts, RECORDS, &verdict_schema));

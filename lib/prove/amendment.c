#include "prove.h"

static const char *const amendment_kind_names[] = {
    "proof",  "introduced", "note",           "reject",    "dismiss", "forget",
    "upload", "move",       "forget-project", "minimized", "ranking", NULL};

DEFINE_RECORD(Amendment, amendment, FIELD_OF(Amendment, kind, CHOICE, amendment_kind_names),
              FIELD(Amendment, fault, NUMBER), FIELD(Amendment, text, TEXT),
              FIELD_OF(Amendment, basis, RECORD, &triple_schema),
              FIELD_OF(Amendment, upload, RECORD, &upload_schema),
              FIELD_OF(Amendment, minimized, RECORD, &case_row_schema),
              FIELD_OF(Amendment, ranking, RECORD, &ranking_schema),
              FIELD_OF(Amendment, proof, RECORD, &proof_schema),
              FIELD_OF(Amendment, verdicts, RECORDS, &verdict_schema));

#include "rows.h"

static const char *const edge_kind_names[] = {"source", "prebuilt", "artifact", "library", NULL};
static const char *const case_status_names[] = {"pending", "confirmed", "unreproduced", "reserve",
                                                NULL};

DEFINE_RECORD(Project, project, FIELD(Project, id, NUMBER), FIELD(Project, root, PATH),
              FIELD(Project, faults, NUMBER));

DEFINE_RECORD(BuildRow, build_row, FIELD(BuildRow, id, NUMBER), FIELD(BuildRow, project, NUMBER),
              FIELD(BuildRow, revision, NAME), FIELD(BuildRow, time, NUMBER),
              FIELD(BuildRow, command, TEXTS), FIELD(BuildRow, cwd, TEXT),
              FIELD(BuildRow, ok, FLAG), FIELD(BuildRow, wrapped, FLAG),
              FIELD(BuildRow, branch, TEXT), FIELD(BuildRow, head, TEXT));

DEFINE_RECORD(CallRow, call_row, FIELD(CallRow, id, NUMBER), FIELD(CallRow, build, NUMBER),
              FIELD(CallRow, argv, TEXTS), FIELD(CallRow, cwd, TEXT),
              FIELD(CallRow, variables, TEXT), FIELD(CallRow, tool, TEXT),
              FIELD(CallRow, tool_stamp, TEXT), FIELD(CallRow, tool_version, TEXT),
              FIELD(CallRow, flags, TEXTS), FIELD(CallRow, ok, FLAG));

DEFINE_RECORD(Artifact, artifact, FIELD(Artifact, id, NUMBER), FIELD(Artifact, project, NUMBER),
              FIELD(Artifact, build, NUMBER), FIELD(Artifact, call, NUMBER),
              FIELD(Artifact, place, PATH), FIELD(Artifact, version, TEXT),
              FIELD(Artifact, content, TEXT), FIELD(Artifact, mode, NUMBER),
              FIELD(Artifact, runnable, FLAG), FIELD_OF(Artifact, kind, CHOICE, code_kind_names),
              FIELD(Artifact, flags, TEXTS));

DEFINE_RECORD(Edge, edge, FIELD(Edge, artifact, NUMBER),
              FIELD_OF(Edge, kind, CHOICE, edge_kind_names), FIELD(Edge, path, NAME),
              FIELD(Edge, input, NUMBER), FIELD(Edge, content, TEXT));

DEFINE_RECORD(Fault, fault, FIELD(Fault, id, NUMBER), FIELD(Fault, project, NUMBER),
              FIELD(Fault, number, NUMBER), FIELD(Fault, signature, TEXT),
              FIELD_OF(Fault, state, CHOICE, state_names),
              FIELD_OF(Fault, failure, RECORD, &failure_schema),
              FIELD(Fault, failure_build, NUMBER), FIELD(Fault, program, NAME),
              FIELD(Fault, reason, TEXT), FIELD(Fault, occurrences, NUMBER),
              FIELD(Fault, first_seen, NUMBER), FIELD(Fault, last_seen, NUMBER),
              FIELD(Fault, found_build, NUMBER), FIELD_OF(Fault, triples, RECORDS, &triple_schema));

DEFINE_RECORD(CaseRow, case_row, FIELD(CaseRow, id, NUMBER), FIELD(CaseRow, fault, NUMBER),
              FIELD(CaseRow, project, NUMBER), FIELD_OF(CaseRow, status, CHOICE, case_status_names),
              FIELD(CaseRow, tentative, FLAG), FIELD(CaseRow, key, TEXT),
              FIELD(CaseRow, run_key, TEXT), FIELD(CaseRow, size, NUMBER),
              FIELD(CaseRow, found_build, NUMBER), FIELD(CaseRow, seen_build, NUMBER),
              FIELD(CaseRow, judged_build, NUMBER), FIELD(CaseRow, places, TEXTS),
              FIELD(CaseRow, run, TEXT), FIELD_OF(CaseRow, body, RECORD, &case_schema));

const Triple *fault_triple(const Fault *fault) {
    return fault->triples->len > 0 ? fault->triples->pdata[fault->triples->len - 1] : NULL;
}

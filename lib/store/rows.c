/* The fields of each row. Their names are those of the columns, and of the keys in stored JSON. */
#include "store/rows.h"

static const char *const edge_kind_names[] = {"source", "prebuilt", "artifact", "library", NULL};
static const char *const proof_status_names[] = {
    "verified", "refuted", "unverifiable", "moot", "accepted", "revoked", NULL};
static const char *const case_status_names[] = {
    "pending", "confirmed", "unreproduced", "reserve", "suite", "retired", NULL};

DEFINE_RECORD(KnownFile, known_file, FIELD(KnownFile, path, NAME), FIELD(KnownFile, size, NUMBER),
              FIELD(KnownFile, mtime, NUMBER));

DEFINE_RECORD(Project, project, FIELD(Project, id, NUMBER), FIELD(Project, root, PATH),
              FIELD(Project, faults, NUMBER), FIELD(Project, identity, TEXT),
              FIELD_OF_AS(Project, known_files, "witnesses", RECORDS, &known_file_schema),
              FIELD(Project, former_roots, TEXTS), FIELD(Project, last_commit, TEXT));

DEFINE_RECORD(BuildRow, build_row, FIELD(BuildRow, id, NUMBER), FIELD(BuildRow, project, NUMBER),
              FIELD(BuildRow, revision, NAME), FIELD(BuildRow, time, NUMBER),
              FIELD(BuildRow, command, TEXTS), FIELD(BuildRow, cwd, TEXT),
              FIELD(BuildRow, ok, FLAG), FIELD(BuildRow, wrapped, FLAG),
              FIELD(BuildRow, lost, FLAG), FIELD(BuildRow, branch, TEXT),
              FIELD(BuildRow, head, TEXT), FIELD(BuildRow, variables, TEXT),
              FIELD(BuildRow, toolchains, TEXTS), FIELD_OF(BuildRow, links, RECORDS, &link_schema));

DEFINE_RECORD(CallRow, call_row, FIELD(CallRow, id, NUMBER), FIELD(CallRow, build, NUMBER),
              FIELD(CallRow, argv, TEXTS), FIELD(CallRow, cwd, TEXT),
              FIELD(CallRow, variables, TEXT), FIELD(CallRow, tool, TEXT),
              FIELD(CallRow, tool_stamp, TEXT), FIELD(CallRow, tool_version, TEXT),
              FIELD(CallRow, flags, TEXTS), FIELD(CallRow, ok, FLAG));

DEFINE_RECORD(Artifact, artifact, FIELD(Artifact, id, NUMBER), FIELD(Artifact, project, NUMBER),
              FIELD(Artifact, build, NUMBER), FIELD(Artifact, call, NUMBER),
              FIELD(Artifact, previous, NUMBER), FIELD(Artifact, place, PATH),
              FIELD(Artifact, written_as, TEXT), FIELD(Artifact, version, TEXT),
              FIELD(Artifact, content, TEXT), FIELD(Artifact, unstripped, TEXT),
              FIELD(Artifact, mode, NUMBER), FIELD(Artifact, runnable, FLAG),
              FIELD_OF(Artifact, kind, CHOICE, code_kind_names), FIELD(Artifact, flags, TEXTS));

DEFINE_RECORD(Edge, edge, FIELD(Edge, artifact, NUMBER),
              FIELD_OF(Edge, kind, CHOICE, edge_kind_names), FIELD(Edge, path, NAME),
              FIELD(Edge, input, NUMBER), FIELD(Edge, content, TEXT));

DEFINE_RECORD(FixedCommit, fixed_commit, FIELD(FixedCommit, build, NUMBER),
              FIELD(FixedCommit, id, NAME), FIELD(FixedCommit, subject, NAME));

DEFINE_RECORD(Mined, mined, FIELD(Mined, bundle, NAME), FIELD(Mined, parent, NAME),
              FIELD(Mined, message, NAME), FIELD(Mined, test_patch, NAME),
              FIELD(Mined, buggy, NAME), FIELD(Mined, fixed, NAME),
              FIELD_OF(Mined, resolution, CHOICE, resolution_names), FIELD(Mined, hunks, NUMBER),
              FIELD(Mined, kept, NUMBER));

DEFINE_RECORD(Fault, fault, FIELD(Fault, id, NUMBER), FIELD(Fault, project, NUMBER),
              FIELD(Fault, number, NUMBER), FIELD(Fault, signature, TEXT),
              FIELD_OF(Fault, state, CHOICE, state_names),
              FIELD_OF(Fault, failure, RECORD, &failure_schema),
              FIELD(Fault, failure_build, NUMBER),
              FIELD_OF(Fault, kind, CHOICE, failure_kind_names), FIELD(Fault, summary, NAME),
              FIELD_OF(Fault, resolution, CHOICE, resolution_names),
              FIELD(Fault, failing_build, NUMBER), FIELD(Fault, program, NAME),
              FIELD(Fault, reason, TEXT), FIELD(Fault, occurrences, NUMBER),
              FIELD(Fault, first_seen, NUMBER), FIELD(Fault, last_seen, NUMBER),
              FIELD(Fault, found_build, NUMBER), FIELD_OF(Fault, triples, RECORDS, &triple_schema),
              FIELD_OF(Fault, rejected, RECORDS, &triple_schema),
              FIELD_OF(Fault, steadiness, RECORD, &steadiness_schema),
              FIELD(Fault, awaits_proof, FLAG), FIELD(Fault, obsolete, FLAG),
              FIELD(Fault, introduced, TEXT), FIELD(Fault, notes, TEXTS),
              FIELD_OF(Fault, fixed_commit, RECORD, &fixed_commit_schema),
              FIELD_OF(Fault, ranking, RECORD, &ranking_schema),
              FIELD_OF(Fault, mined, RECORD, &mined_schema));

DEFINE_RECORD(CaseRow, case_row, FIELD(CaseRow, id, NUMBER), FIELD(CaseRow, fault, NUMBER),
              FIELD(CaseRow, project, NUMBER), FIELD_OF(CaseRow, status, CHOICE, case_status_names),
              FIELD(CaseRow, tentative, FLAG), FIELD(CaseRow, key, TEXT),
              FIELD(CaseRow, run_key, TEXT), FIELD(CaseRow, size, NUMBER),
              FIELD(CaseRow, found_build, NUMBER), FIELD(CaseRow, seen_build, NUMBER),
              FIELD(CaseRow, judged_build, NUMBER), FIELD(CaseRow, repeats, NUMBER),
              FIELD(CaseRow, due, NUMBER), FIELD(CaseRow, places, TEXTS), FIELD(CaseRow, run, TEXT),
              FIELD(CaseRow, command, NUMBER), FIELD(CaseRow, origin, NUMBER),
              FIELD(CaseRow, suite, NUMBER), FIELD(CaseRow, follows, NUMBER),
              FIELD(CaseRow, awaits_renaming, FLAG),
              FIELD_OF(CaseRow, steadiness, RECORD, &steadiness_schema),
              FIELD_OF(CaseRow, body, RECORD, &case_schema));

DEFINE_RECORD(Isolation, isolation, FIELD(Isolation, patch, TEXT), FIELD(Isolation, hunks, NUMBER),
              FIELD(Isolation, kept, NUMBER), FIELD(Isolation, rebuilds, NUMBER),
              FIELD(Isolation, complete, FLAG), FIELD(Isolation, marks, NUMBERS));

DEFINE_RECORD(Proof, proof, FIELD_AS(Proof, case_id, "test", NUMBER), FIELD(Proof, buggy, NUMBER),
              FIELD(Proof, fixed, NUMBER), FIELD_OF(Proof, status, CHOICE, proof_status_names),
              FIELD(Proof, reason, TEXT), FIELD(Proof, by_command, FLAG),
              FIELD(Proof, sanitized, FLAG), FIELD(Proof, by_chance, FLAG),
              FIELD(Proof, duration, NUMBER), FIELD(Proof, skipped, TEXTS),
              FIELD(Proof, evidence, TEXT), FIELD(Proof, part, NUMBERS),
              FIELD(Proof, test_programs, TEXTS),
              FIELD_OF(Proof, isolation, RECORD, &isolation_schema));

const Triple *fault_triple(const Fault *fault) {
    return fault->triples->len > 0 ? fault->triples->pdata[fault->triples->len - 1] : NULL;
}

int64_t fault_buggy_build(const Fault *fault) {
    return fault_triple(fault) ? fault_triple(fault)->buggy : fault->failing_build;
}

bool fault_has_triple_of(const Fault *fault, int64_t case_id) {
    FOR_EACH (const Triple, triple, fault->triples)
        if (triple->case_id == case_id)
            return true;
    return false;
}

const char *const upload_state_names[] = {"waiting",     "held",      "sent",
                                          "withdrawing", "withdrawn", NULL};

DEFINE_RECORD(Upload, upload, FIELD(Upload, id, NUMBER), FIELD(Upload, project, NUMBER),
              FIELD(Upload, fault, NUMBER), FIELD_OF(Upload, triple, RECORD, &triple_schema),
              FIELD_OF(Upload, state, CHOICE, upload_state_names), FIELD(Upload, since, NUMBER),
              FIELD(Upload, server, TEXT), FIELD(Upload, uid, TEXT), FIELD(Upload, reason, TEXT),
              FIELD(Upload, attempts, NUMBER), FIELD(Upload, due, NUMBER),
              FIELD_AS(Upload, server_set_due, "is_told", FLAG));

char *build_message(const BuildRow *build) {
    return build->wrapped ? text_command(build->command) : g_strdup("Changed outside afid");
}

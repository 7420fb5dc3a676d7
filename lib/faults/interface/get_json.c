/* A fault and its cases as `afid show --json` prints it. */
#include "faults/faults.h"

#include "util/shown.h"

static json_t *dialogue_json(const Faults *faults, const Case *test_case) {
    json_t *turns = json_array();
    g_autoptr(GPtrArray) answers = faults_typed_answers(faults, test_case);
    FOR_EACH (const Turn, turn, test_case->dialogue)
        json_array_append_new(
            turns,
            json_pack("{soso}", "prompt", shown_text(turn->prompt ? turn->prompt : ""), "answer",
                      shown_text(turn->hidden ? NULL : answers->pdata[turn_index])));
    return turns;
}

static json_t *ambient_json(const Ambient *ambient) {
    if (!ambient)
        return json_null();
    g_autofree char *zone = ambient_zone_name(ambient);
    return json_pack("{so sI sI so so so}", "started", shown_time(ambient_started(ambient)),
                     "clock_readings", (json_int_t)ambient->readings, "random_size",
                     (json_int_t)ambient->random_size, "pid",
                     ambient->pid ? json_integer(ambient->pid) : json_null(), "host",
                     shown_text(ambient->host), "time_zone", shown_text(zone));
}

static json_t *network_json(const Network *network) {
    if (!network)
        return json_null();
    json_t *connections = json_array();
    FOR_EACH (const Connection, connection, network->connections)
        json_array_append_new(
            connections,
            json_pack(
                "{ss so so sI so}", "role", connection->listener ? "server" : "client", "peer",
                shown_text(connection->peer), "local", shown_text(connection->local), "size",
                (json_int_t)connection->size, "error",
                shown_text(connection->error ? strerrorname_np((int)connection->error) : NULL)));
    json_t *lookups = json_array();
    FOR_EACH (const Lookup, lookup, network->lookups)
        json_array_append_new(lookups, json_pack("{so so so}", "name", shown_text(lookup->name),
                                                 "canonical", shown_text(lookup->canonical),
                                                 "addresses", shown_words(lookup->addresses)));
    return json_pack("{so so so}", "connections", connections, "sha256",
                     shown_text(network->received), "lookups", lookups);
}

static json_t *case_to_json(const Faults *faults, const CaseRow *row) {
    const Case *test_case = row->body;
    json_t *inputs = json_array();
    json_t *absent = json_array();
    json_t *symlinks = json_array();
    json_t *folders = json_array();
    FOR_EACH (const Input, input, test_case->inputs) {
        if (input->type == INPUT_SYMLINK && (input->use != USE_NEARBY || input->added))
            json_array_append_new(symlinks, json_pack("{soso}", "path", shown_text(input->path),
                                                      "target", shown_text(input->target)));
        else if (input->listed)
            json_array_append_new(folders, json_pack("{soso}", "path", shown_text(input->path),
                                                     "entries", shown_words(input->entries)));
        else if (input->type == INPUT_ABSENT && input->use != USE_NEARBY)
            json_array_append_new(absent, shown_text(input->path));
        else if (input->content && input->use != USE_NEARBY)
            json_array_append_new(inputs,
                                  json_pack("{sosIss}", "path", shown_text(input->path), "size",
                                            (json_int_t)input->size, "sha256", input->content));
    }
    json_t *code = json_array();
    FOR_EACH (const Code, one, test_case->code)
        json_array_append_new(code, shown_text(one->path));
    return json_pack("{so so ss sI so so so so so so so so so so so sb}", "argv",
                     shown_words(test_case->argv), "cwd", shown_text(test_case->cwd), "stdin",
                     stdin_kind_names[test_case->stdin_kind], "stdin_size",
                     (json_int_t)test_case->stdin_size +
                         (test_case->stdin_kind == STDIN_TERMINAL ? case_typed_size(test_case) : 0),
                     "dialogue", dialogue_json(faults, test_case), "expected",
                     shown_text(test_case->expected_name), "inputs", inputs, "absent", absent,
                     "symlinks", symlinks, "folders", folders, "code", code, "ambient",
                     ambient_json(test_case->ambient), "network", network_json(test_case->network),
                     "withheld_variables", shown_words(test_case->withheld), "gaps",
                     shown_words(test_case->gaps), "minimized", row->origin != 0);
}

static void add_failure(json_t *object, const Failure *failure) {
    json_t *own = json_array();
    json_t *all = json_array();
    FOR_EACH (const Frame, frame, failure->frames) {
        json_t *value = json_pack("{sososo}", "function", shown_text(frame->function), "file",
                                  shown_text(frame->file), "line",
                                  frame->line ? json_integer(frame->line) : json_null());
        if (frame->own)
            json_array_append(own, value);
        json_array_append_new(all, value);
    }
    json_object_update_new(object, json_pack("{so so so so so}", "frames", own, "stack", all,
                                             "stderr", shown_text(failure->errors), "message",
                                             shown_text(failure->detail), "tests",
                                             shown_words(failure->tests)));
}

static void add_verdicts(json_t *object, const GPtrArray *by_build) {
    json_t *verdicts = json_array();
    json_t *stale = json_array();
    FOR_EACH (const BuildVerdict, judged, by_build) {
        const Verdict *verdict = judged->verdict;
        json_array_append_new(
            verdict->stale ? stale : verdicts,
            json_pack("{sososo}", "revision",
                      shown_text(judged->build ? judged->build->revision : NULL), "result",
                      shown_text(verdict->stale ? NULL : result_names[verdict->result]), "detail",
                      shown_text(verdict->detail)));
    }
    json_object_update_new(object, json_pack("{soso}", "verdicts", verdicts, "stale", stale));
}

static json_t *upload_to_json(const Upload *upload) {
    bool is_pending = upload->state == UPLOAD_WAITING || upload->state == UPLOAD_WITHDRAWING;
    return json_pack("{sssosososIso}", "state", upload_state_names[upload->state], "server",
                     shown_text(upload->server), "uid", shown_text(upload->uid), "reason",
                     shown_text(upload->reason), "attempts", (json_int_t)upload->attempts, "due",
                     is_pending && upload->due ? shown_time(upload->due) : json_null());
}

json_t *faults_get_json(const Faults *faults, const FaultDetails *details, GError **error) {
    json_t *object = faults_list_json_element(faults, details->fault, error);
    if (!object)
        return NULL;
    add_failure(object, details->fault->failure);
    json_object_set_new(object, "passing_tests", shown_words(details->passing_tests));
    const Proof *proof = details->proof;
    json_object_set_new(object, "evidence", shown_text(proof ? proof->evidence : NULL));
    json_object_set_new(object, "accepted", json_boolean(proof && proof->status == PROOF_ACCEPTED));
    const Mined *mined = details->fault->mined;
    json_object_set_new(object, "commit_message", shown_text(mined ? mined->message : NULL));
    json_t *cases = json_array();
    FOR_EACH (const CaseRow, row, details->cases)
        json_array_append_new(cases, case_to_json(faults, row));
    json_object_set_new(object, "cases", cases);
    add_verdicts(object, details->verdicts);
    json_t *uploads = json_array();
    FOR_EACH (const Upload, upload, details->uploads)
        json_array_append_new(uploads, upload_to_json(upload));
    json_object_set_new(object, "uploads", uploads);
    return object;
}

/* A fault as `afid show --json` prints it. */
#include "faults/interface/json.h"

#include "util/shown.h"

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
    json_object_update_new(object, json_pack("{sososo}", "frames", own, "stack", all, "stderr",
                                             shown_text(failure->errors)));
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
    json_t *object = list_json_of_fault(faults, details->fault, error);
    if (!object)
        return NULL;
    add_failure(object, details->fault->failure);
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

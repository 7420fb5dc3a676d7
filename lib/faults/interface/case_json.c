/* A case as `afid show --json` prints it. */
#include "faults/interface/json.h"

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

json_t *case_to_json(const Faults *faults, const CaseRow *row) {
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

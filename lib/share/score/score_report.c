/* The report on all predictions of a model, with the fields of SWE-bench's harness. */
#include "share/score/score_parts.h"

#include "util/fields.h"
#include "util/shown.h"

enum {
    HARNESS_SCHEMA_VERSION = 2
};

const char *const score_result_names[] = {"resolved", "unresolved", "empty_patch", "error", NULL};

static json_t *ids_of(json_t *report, const char *group) {
    g_autofree char *name = g_strconcat(group, "_ids", NULL);
    if (!json_object_get(report, name))
        json_object_set_new(report, name, json_array());
    return json_object_get(report, name);
}

static void add_id(json_t *report, const char *group, const char *id) {
    json_array_append_new(ids_of(report, group), shown_text(id));
}

json_t *score_report(const Predictions *predictions, GHashTable *instances, GHashTable *scores,
                     const GPtrArray *problems) {
    static const char *const groups[] = {"submitted",   "completed", "resolved",   "unresolved",
                                         "empty_patch", "error",     "incomplete", "unknown"};
    g_autoptr(json_t) lists = json_object();
    g_autoptr(GPtrArray) submitted = table_sorted_keys(predictions->by_id);
    FOR_EACH (const char, id, submitted) {
        const Score *score = g_hash_table_lookup(scores, id);
        add_id(lists, "submitted", id);
        add_id(lists, score ? score_result_names[score->result] : "unknown", id);
        if (score && (score->result == SCORE_RESOLVED || score->result == SCORE_UNRESOLVED))
            add_id(lists, "completed", id);
    }
    g_autoptr(GPtrArray) known = table_sorted_keys(instances);
    FOR_EACH (const char, id, known)
        if (!g_hash_table_contains(scores, id))
            add_id(lists, "incomplete", id);
    json_t *report = json_pack("{so}", "model_name_or_path", shown_text(predictions->model));
    field_set_number(report, "total_instances", known->len);
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        g_autofree char *name = g_strconcat(groups[i], "_instances", NULL);
        field_set_number(report, name, (int64_t)json_array_size(ids_of(lists, groups[i])));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        json_array_extend(ids_of(report, groups[i]), ids_of(lists, groups[i]));
    json_object_set_new(report, "problems", shown_words(problems));
    field_set_number(report, "schema_version", HARNESS_SCHEMA_VERSION);
    return report;
}

bool score_save_json(const char *path, const json_t *value, GError **error) {
    g_autofree char *dump = json_dumps(value, SHOWN_FORMAT(SHOWN_DIGITS));
    g_autofree char *text = g_strconcat(dump, "\n", NULL);
    return file_save_text(path, text, 0666, error);
}

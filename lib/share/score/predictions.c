/* Reads a file of predictions. It is taken as a series of JSON values, each of which is a
 * prediction, an array of them, or an object of them by ID. That covers JSON, JSON Lines, and files
 * that were joined with cat. */
#include "share/score/score.h"

#include "util/fields.h"

#define ID_KEY "instance_id"
#define MODEL_KEY "model_name_or_path"
#define PATCH_KEY "model_patch"
#define UNNAMED_MODEL "unnamed"
#define BLANKS " \t\r\n"

enum {
    MAX_NAMED_MODELS = 8
};

typedef struct {
    const char *name;
    const char *wanted; /* the model, or NULL for any */
    GHashTable *models; /* the set of all that the file has */
    GHashTable *by_id;
    GPtrArray *problems;
} Reader;

static void prediction_free(Prediction *prediction) {
    g_free(prediction->place);
    g_clear_pointer(&prediction->patch, g_bytes_unref);
    g_free(prediction);
}

void predictions_free(Predictions *predictions) {
    g_free(predictions->model);
    g_hash_table_unref(predictions->by_id);
    g_free(predictions);
}

static GBytes *patch_of(const json_t *value) {
    const char *text = json_string_value(value);
    size_t length = json_string_length(value);
    return text && strspn(text, BLANKS) < length ? g_bytes_new(text, length) : NULL;
}

static bool is_same_patch(GBytes *a, GBytes *b) {
    return a && b ? g_bytes_equal(a, b) : a == b;
}

/* Returns why the entry is no prediction, or NULL. */
static const char *flaw_of(const json_t *entry, const char *id, const char *key) {
    const json_t *patch = json_object_get(entry, PATCH_KEY);
    const json_t *model = json_object_get(entry, MODEL_KEY);
    if (!json_is_object(entry))
        return "it is no JSON object";
    if (!id || !*id)
        return "it has no " ID_KEY " that is a string";
    if (key && strcmp(id, key) != 0)
        return "its " ID_KEY " differs from its key";
    if (!json_is_string(patch) && !json_is_null(patch))
        return "it has no " PATCH_KEY " that is a string or null";
    return model && !json_is_string(model) && !json_is_null(model) ? "its " MODEL_KEY
                                                                     " is no string"
                                                                   : NULL;
}

/* `key` is the ID under which an object has the entry, or NULL. */
static void add_entry(Reader *reader, const json_t *entry, const char *key, const char *place) {
    const char *id = field_text(entry, ID_KEY) ?: key;
    const char *flaw = flaw_of(entry, id, key);
    if (flaw) {
        g_ptr_array_add(reader->problems, g_strdup_printf("%s is left out: %s", place, flaw));
        return;
    }
    const char *model = field_text(entry, MODEL_KEY);
    model = model && *model ? model : UNNAMED_MODEL;
    set_add(reader->models, model);
    if (reader->wanted ? strcmp(model, reader->wanted) != 0 : g_hash_table_size(reader->models) > 1)
        return;
    Prediction *prediction = g_new(Prediction, 1);
    *prediction = (Prediction){g_strdup(place), patch_of(json_object_get(entry, PATCH_KEY))};
    const Prediction *earlier = g_hash_table_lookup(reader->by_id, id);
    if (earlier && !is_same_patch(earlier->patch, prediction->patch))
        g_ptr_array_add(reader->problems,
                        g_strdup_printf("%s is left out: %s has a later patch for %.300s",
                                        earlier->place, place, id));
    g_hash_table_insert(reader->by_id, g_strdup(id), prediction);
}

static bool is_keyed_by_id(json_t *value) {
    if (json_object_get(value, ID_KEY) || json_object_get(value, PATCH_KEY))
        return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (json_is_object(json_object_iter_value(at)))
            return true;
    return false;
}

static void add_value(Reader *reader, json_t *value, size_t line) {
    if (is_keyed_by_id(value)) {
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            const char *key = json_object_iter_key(at);
            g_autofree char *place =
                g_strdup_printf("%s:%zu (key %.300s)", reader->name, line, key);
            add_entry(reader, json_object_iter_value(at), key, place);
        }
    } else if (json_is_array(value)) {
        FOR_EACH_JSON(entry, value) {
            g_autofree char *place =
                g_strdup_printf("%s:%zu (item %zu)", reader->name, line, entry_index + 1);
            add_entry(reader, entry, NULL, place);
        }
    } else {
        g_autofree char *place = g_strdup_printf("%s:%zu", reader->name, line);
        add_entry(reader, value, NULL, place);
    }
}

static size_t count_newlines(const char *from, const char *to) {
    size_t count = 0;
    for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
        count++;
    return count;
}

/* Names the value that starts at `at`, and returns the start of the next line that is not indented
 * and does not close a value. */
static const char *skip_damage(Reader *reader, const char *at, const char *end, size_t line,
                               const json_error_t *cause) {
    const char *next = at;
    const char *last = at;
    do {
        last = strchr("\r\n", *next) ? last : next;
        next = memchr(next, '\n', (size_t)(end - next));
        next = next ? next + 1 : end;
    } while (next < end && *next && strchr(BLANKS "]}", *next));
    size_t more = count_newlines(at, last);
    g_ptr_array_add(reader->problems,
                    more ? g_strdup_printf("%s:%zu-%zu is left out: it is no JSON (line %zu: %s)",
                                           reader->name, line, line + more,
                                           line + (size_t)MAX(cause->line, 1) - 1, cause->text)
                         : g_strdup_printf("%s:%zu is left out: it is no JSON (%s)", reader->name,
                                           line, cause->text));
    return next;
}

static void read_values(Reader *reader, const char *at, const char *end) {
    const size_t flags = JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    const size_t mark = strlen(BYTE_ORDER_MARK);
    for (size_t line = 1; at < end;) {
        const char *start = at;
        if (*at && strchr(BLANKS, *at)) {
            at++;
        } else if ((size_t)(end - at) >= mark && memcmp(at, BYTE_ORDER_MARK, mark) == 0) {
            at += mark;
        } else {
            json_error_t cause;
            g_autoptr(json_t) value = json_loadb(at, (size_t)(end - at), flags, &cause);
            if (value)
                add_value(reader, value, line);
            at = value ? at + cause.position : skip_damage(reader, at, end, line, &cause);
        }
        line += count_newlines(start, at);
    }
}

/* Windows PowerShell saves what is redirected in UTF-16, with a byte order mark. */
static GBytes *as_utf8(GBytes *content, const char *name, GError **error) {
    gsize size = 0;
    const char *data = g_bytes_get_data(content, &size);
    if (size < 2 || (memcmp(data, "\xff\xfe", 2) != 0 && memcmp(data, "\xfe\xff", 2) != 0))
        return g_bytes_ref(content);
    char *text = g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
    return text ? g_bytes_new_take(text, size)
                : FAIL_WITH(NULL, error, "%s is not valid UTF-16; save it as UTF-8", name);
}

static char *name_models(GHashTable *models) {
    g_autoptr(GPtrArray) names = table_sorted_keys(models);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MAX_NAMED_MODELS); i++)
        g_string_append_printf(text, "%s%.200s", i ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(g_string_append(text, names->len > MAX_NAMED_MODELS ? ", ..." : ""),
                         FALSE);
}

Predictions *predictions_read(GBytes *content, const char *name, const char *model,
                              GPtrArray *problems, GError **error) {
    g_autoptr(GBytes) text = as_utf8(content, name, error);
    if (!text)
        return NULL;
    g_autoptr(GHashTable) models = table_new(NULL);
    g_autoptr(GHashTable) by_id = table_new((GDestroyNotify)prediction_free);
    gsize size = 0;
    const char *data = g_bytes_get_data(text, &size);
    if (size > 0)
        read_values(&(Reader){name, model, models, by_id, problems}, data, data + size);
    g_autofree char *names = name_models(models);
    g_autoptr(GPtrArray) all = table_sorted_keys(models);
    if (all->len == 0)
        return FAIL_WITH(NULL, error,
                         "%s has no prediction: a JSON object with " ID_KEY " and " PATCH_KEY,
                         name);
    if (model && !g_hash_table_contains(models, model))
        return FAIL_WITH(NULL, error, "%s has no prediction of %s, only of %s", name, model, names);
    if (!model && all->len > 1)
        return FAIL_WITH(NULL, error, "%s has predictions of %u models (%s); choose one by --model",
                         name, all->len, names);
    Predictions *predictions = g_new(Predictions, 1);
    *predictions = (Predictions){g_strdup(model ? model : all->pdata[0]), g_steal_pointer(&by_id)};
    return predictions;
}

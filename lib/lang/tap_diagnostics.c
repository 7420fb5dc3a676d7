#include "lang/tap_diagnostics.h"

#include "lang/report.h"
#include "lang/suite_lines.h"

enum {
    MAX_BLOCK = 4 << 10 /* bytes */
};

struct TapErrors {
    GHashTable *blocks; /* by description: a GQueue of GString */
};

static void block_free(GString *block) {
    g_string_free(block, TRUE);
}

static void blocks_free(GQueue *blocks) {
    g_queue_free_full(blocks, (GDestroyNotify)block_free);
}

static GString *start_block(TapErrors *errors, const char *heading) {
    const char *open = str_after(heading, " '");
    const char *close = open ? strrchr(open, '\'') : NULL;
    g_autofree char *description = close ? g_strndup(open, (gsize)(close - open)) : g_strdup("");
    GQueue *blocks = g_hash_table_lookup(errors->blocks, description);
    if (!blocks)
        g_hash_table_insert(errors->blocks, g_steal_pointer(&description), blocks = g_queue_new());
    g_queue_push_tail(blocks, g_string_new(NULL));
    return g_queue_peek_tail(blocks);
}

TapErrors *tap_errors_read(const char *errors) {
    TapErrors *read = g_new(TapErrors, 1);
    read->blocks = table_new((GDestroyNotify)blocks_free);
    GString *block = NULL;
    while (*errors) {
        size_t length = strcspn(errors, "\n");
        g_autofree char *line = g_strstrip(g_strndup(errors, length));
        errors += length + (errors[length] != '\0');
        const char *text = line[0] == '#' ? line + 1 + strspn(line + 1, " ") : NULL;
        if (!text || str_after(text, "Looks like"))
            block = NULL;
        else if (str_after(text, "Failed test"))
            block = start_block(read, text + strlen("Failed test"));
        if (block && block->len + length < MAX_BLOCK)
            g_string_append_printf(block, "%s\n", line);
    }
    return read;
}

void tap_errors_free(TapErrors *errors) {
    g_hash_table_unref(errors->blocks);
    g_free(errors);
}

/* The value of the first key that the pattern matches. It may stand on the next line, after a |. */
static char *value_of(Pattern *pattern, const char *yaml) {
    g_autoptr(GMatchInfo) match = pattern_search(pattern, yaml);
    return match ? report_named_group(match, "value") : NULL;
}

#define KEY(names)                                                                                 \
    { "", "^[# ]*(?:" names "): ++(?:[|>][+-]?\\n ++)?(['\"]?)(?<value>.*?)\\1$", NULL }

static void add_place(Failure *failure, const char *text) {
    static Pattern file_key = KEY("file|fileName");
    static Pattern line_key = KEY("line|lineNumber");
    static Pattern place_key = KEY("at|location");
    g_autofree char *file = value_of(&file_key, text);
    g_autofree char *number = value_of(&line_key, text);
    g_autofree char *place = value_of(&place_key, text);
    int64_t line = number ? g_ascii_strtoll(number, NULL, 10) : 0;
    if (!file || line <= 0)
        string_replace(&file, suite_text_place(place ? place : text, &line));
    if (file)
        report_add_frame(failure, NULL, g_steal_pointer(&file), line)->in_test = true;
}

/* Without a message, the other lines make one, such as "got: '2' expected: '4'". */
static char *message_of(const char *text) {
    static Pattern message_key = KEY("message|error");
    static GRegex *places;
    static GRegex *spaces;
    char *message = value_of(&message_key, text);
    if (message)
        return message;
    message = g_strdup(text);
    report_rewrite(&message, &places,
                   "^# (?:[\\w-]+:)?ERROR:\\S+:\\d+:\\w*:|^assertions: \\d+\\nfailures:\\n.*|"
                   "^stack:(?s:.*)|^[# ]*+(?:Failed test|\\(in test file|(?:at|file|line|column|"
                   "location|severity|duration_ms|operator)[: ]).*",
                   "");
    report_rewrite(&message, &spaces, "(?:^#|\\s)++", " ");
    if (!*g_strstrip(message))
        string_replace(&message, NULL);
    return message;
}

void tap_describe_failure(Failure *failure, const char *diagnostics, TapErrors *errors,
                          const char *description) {
    GQueue *blocks = g_hash_table_lookup(errors->blocks, description);
    g_autoptr(GString) block = blocks ? g_queue_pop_head(blocks) : NULL;
    const char *text = block ? block->str : diagnostics;
    if (!*text)
        return;
    failure->errors = g_strdup(text);
    failure->detail = message_of(text);
    add_place(failure, text);
}

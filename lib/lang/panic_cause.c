#include "lang/panic_cause.h"

#include "lang/language.h"

enum {
    MAX_WORDS = 64, /* of a message. Each takes a search of the programs */
};

/* Whether the message ends in an error's value, with the names of its type and its variants. */
static bool prints_error_value(const Failure *failure) {
    FOR_EACH (const Frame, frame, failure->frames)
        if (frame->function && LANGUAGE_WITH_MATCH(error_panics, frame->function))
            return true;
    return LANGUAGE_WITH_MATCH(error_panics, failure->title) != NULL;
}

bool panic_may_have_cause(const Failure *failure) {
    return failure && failure->kind == KIND_EXCEPTION && failure->title && failure->detail &&
           g_str_has_prefix(failure->title, PANIC_PREFIX) &&
           (!LANGUAGE_WITH_MATCH(runtime_panics, failure->title) || prints_error_value(failure));
}

static void add_type_names(GPtrArray *words, const char *unquoted) {
    static GRegex *name;
    const char *value = strstr(unquoted, ": ");
    g_autoptr(GMatchInfo) match =
        value ? report_search(&name, "", "(?:: |[(\\[]|, )([A-Z]\\w+)(?=$|[(),\\]]| [{}])", value)
              : NULL;
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *word = report_group(match, 1);
        strings_add_once(words, word);
    }
}

static bool is_in_any(const GPtrArray *files, const char *text) {
    FOR_EACH (GBytes, bytes, files)
        if (bytes_contain(bytes, text))
            return true;
    return false;
}

/* A large program has most single words somewhere, so two in a row are looked for. */
static void add_own_words(GPtrArray *words, const char *message, const GPtrArray *programs) {
    static GRegex *pairs;
    g_autoptr(GMatchInfo) match = report_search(
        &pairs, " ", "(?<![\\w./-])(\\pL{2,}) (?=(\\pL{2,})(?![\\w/-]|\\.\\w))", message);
    for (int i = 0; match && g_match_info_matches(match) && i < MAX_WORDS;
         i++, g_match_info_next(match, NULL)) {
        g_autofree char *first = report_group(match, 1);
        g_autofree char *second = report_group(match, 2);
        g_autofree char *both = g_strjoin(" ", first, second, NULL);
        if (!is_in_any(programs, both))
            continue;
        strings_add_once(words, first);
        strings_add_once(words, second);
    }
}

/* An error may be a single word, as in "cannot load: EOF". It counts unless the input has it. */
static void add_last_word(GPtrArray *words, const char *message, const PanicSources *sources) {
    static GRegex *last;
    g_autoptr(GMatchInfo) match =
        report_search(&last, "", "(?:\\A|: )\"?(\\pL{3,})\"?[ )}]*\\z", message);
    g_autofree char *word = match ? report_group(match, 1) : NULL;
    if (word && is_in_any(sources->programs, word) && !is_in_any(sources->inputs, word))
        strings_add_once(words, word);
}

void panic_find_cause(Failure *failure, const PanicSources *sources) {
    if (!panic_may_have_cause(failure))
        return;
    static GRegex *quoted;
    g_autofree char *unquoted = g_strdup(failure->detail);
    report_rewrite(&unquoted, &quoted, "\"(?:[^\"\\\\]|\\\\.)*\"", "\"\"");
    g_autoptr(GPtrArray) words = strings_new();
    /* An error's value has its own texts in quotes too. */
    bool is_value = prints_error_value(failure);
    if (is_value)
        add_type_names(words, unquoted);
    add_own_words(words, is_value ? failure->detail : unquoted, sources->programs);
    add_last_word(words, is_value ? failure->detail : unquoted, sources);
    g_ptr_array_add(words, NULL);
    string_replace(&failure->cause, words->len > 1 ? g_strjoinv(" ", (GStrv)words->pdata) : NULL);
}

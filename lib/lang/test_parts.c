#include "lang/test_parts.h"

#include "lang/framework.h"
#include "lang/lexer.h"

enum {
    MAX_TEST_BLOCKS = 100 /* in one source; further ones count as code */
};

typedef struct {
    size_t start;
    size_t end;
} Part;

typedef struct {
    const char *text;
    size_t size;
    /* Of the same size, in ASCII. Comments are blank, and strings are all quotation marks. */
    char *code;
    GArray *parts; /* in order, without overlap */
} Source;

static void source_clear(Source *source) {
    g_free(source->code);
    g_array_unref(source->parts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static bool applies_to(const TestFramework *framework, const char *path) {
    return framework->test_extensions && path_has_extension(path, framework->test_extensions);
}

static const TestFramework *framework_of_config(const char *path) {
    const char *name = path_name(path);
    FOR_EACH_FRAMEWORK (framework)
        if (framework->shared_configs &&
            word_list_has(framework->shared_configs, name, strlen(name)))
            return framework;
    return NULL;
}

bool test_parts_are_marked(const char *path) {
    FOR_EACH_FRAMEWORK (framework)
        if (framework->has_marked_tests && applies_to(framework, path))
            return true;
    return framework_of_config(path) != NULL;
}

static bool is_example(const char *path, const char *text, size_t size) {
    FOR_EACH_FRAMEWORK (framework)
        if (framework->example_mark && applies_to(framework, path) &&
            memmem(text, size, framework->example_mark, strlen(framework->example_mark)))
            return true;
    return false;
}

/* Fills in `code`, and adds the strings that hold examples as parts. */
static void read_tokens(Source *source, const char *path) {
    const Language *language = language_of_file(path);
    source->code = g_malloc0(source->size + 1);
    for (size_t at = 0; at < source->size;) {
        Token token = lexer_token(language, source->text + at, source->size - at);
        bool is_comment = token.mark && token.mark->kind == MARK_COMMENT;
        size_t end = MIN(at + token.length, source->size);
        if (token.mark && !is_comment && is_example(path, source->text + at, end - at))
            g_array_append_vals(source->parts, &(Part){at, end}, 1);
        for (; at < end; at++) {
            char byte = source->text[at];
            if (token.mark && !is_comment)
                byte = '"';
            else if (is_comment && byte != '\n')
                byte = ' ';
            else if (!g_ascii_isprint(byte) && !g_ascii_isspace(byte))
                byte = '_';
            source->code[at] = byte;
        }
    }
}

static int depth_step(char byte) {
    return (byte == '(' || byte == '[' || byte == '{') -
           (byte == ')' || byte == ']' || byte == '}');
}

static size_t skip(const char *code, size_t at, const char *bytes) {
    return at + strspn(code + at, bytes);
}

/* The end of an item in a language with braces. One that is a call, such as test(...), needs no
 * semicolon. */
static size_t end_by_brackets(const char *code, size_t at, bool is_call) {
    for (int depth = 0; code[at]; at++) {
        depth += depth_step(code[at]);
        if (depth < 0)
            return at;
        if (depth > 0)
            continue;
        if (code[at] == ';' || code[at] == '}')
            return at + 1 + (code[at + 1] == ';');
        bool may_end = code[at] == ',' || (is_call && code[at] == ')');
        if (may_end && code[skip(code, at + 1, " \t\r")] == '\n' &&
            code[skip(code, at + 1, " \t\r\n")] != '{')
            return at + 1;
    }
    return at;
}

/* The end of the last line that is indented further than the one on which `match` starts, or of the
 * word `closing` after it. */
static size_t end_by_indentation(const char *code, Part match, const char *closing) {
    size_t indentation = strspn(code + match.start, " \t");
    size_t at = match.start;
    for (int depth = 0; code[at]; at++) {
        depth += depth_step(code[at]);
        if (at < match.end || depth > 0 || code[at] != '\n')
            continue;
        size_t word = skip(code, at, " \t\r\n");
        size_t line = word;
        while (code[line - 1] != '\n')
            line--;
        if (code[word] && word - line > indentation) {
            at = word - 1;
            continue;
        }
        bool closes = closing && word - line == indentation && str_after(code + word, closing);
        return closes ? word + strlen(closing) : at;
    }
    return at;
}

static void add_definitions(Source *source, const TestFramework *framework, const char *path) {
    const Language *language = language_of_file(path);
    bool is_indented = framework->test_end || (language && language->has_indented_blocks);
    g_autoptr(GMatchInfo) match = pattern_search(framework->test_definition, source->code);
    Part part = {0};
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if ((size_t)end <= part.end)
            continue;
        part = (Part){(size_t)start, (size_t)end};
        part.end = is_indented
                       ? end_by_indentation(source->code, part, framework->test_end)
                       : end_by_brackets(source->code, part.start, source->code[end - 1] == '(');
        part.start = skip(source->code, part.start, " \t\r\n");
        g_array_append_val(source->parts, part);
    }
}

/* Returns the end of the line with the #endif for the #if before `at`. Returns 0 if there is none,
 * or an #else comes first, whose branch would be no test code. */
static size_t end_of_conditional(const char *code, size_t at) {
    for (int depth = 0; code[at += strcspn(code + at, "\n")];) {
        at = skip(code, at, " \t\r\n");
        const char *word = code[at] == '#' ? code + skip(code, at + 1, " \t") : "";
        if (depth == 0 && str_after(word, "endif"))
            return at + strcspn(code + at, "\n");
        if (depth == 0 && (str_after(word, "else") || str_after(word, "elif")))
            return 0;
        depth += (str_after(word, "if") != NULL) - (str_after(word, "endif") != NULL);
    }
    return 0;
}

/* A C library may carry its own test program, under "#ifdef LIB_TEST_MAIN" or the like. If no such
 * block has a main(), they are only options, such as TEST_VERBOSE. */
static void add_self_test(Source *source) {
    static Pattern condition = {
        "TEST",
        "(?m)^[ \\t]*+\\K#[ \\t]*+if(?:def|[ \\t]++defined)?[ \\t(]++"
        "(?=(?:\\w*_)?(?:SELF|UNIT)?TEST(?:S|ING)?(?:_|\\b))\\w++[ \\t)\\r]*+$",
        NULL};
    static GRegex *main_function;
    guint others = source->parts->len;
    bool has_main = false;
    size_t covered = 0;
    g_autoptr(GMatchInfo) match = pattern_search(&condition, source->code);
    for (int i = 0; match && g_match_info_matches(match) && i < MAX_TEST_BLOCKS; i++) {
        int start = 0;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_match_info_next(match, NULL);
        Part part = {(size_t)start, end_of_conditional(source->code, (size_t)start)};
        if (part.end <= covered)
            continue;
        g_autofree char *block = g_strndup(source->code + part.start, part.end - part.start);
        has_main |= text_matches(&main_function, "\\bmain\\s*\\(", block);
        g_array_append_val(source->parts, part);
        covered = part.end;
    }
    if (!has_main)
        g_array_set_size(source->parts, others);
}

/* Goes back over blanks and comments, to the end of the last line that has code. */
static size_t start_with_blanks(const char *code, size_t start) {
    size_t at = start;
    while (at > 0 && g_ascii_isspace(code[at - 1]))
        at--;
    const char *line_end = at > 0 ? memchr(code + at, '\n', start - at) : NULL;
    return line_end ? (size_t)(line_end - code) : at;
}

static int by_start(const void *a, const void *b) {
    size_t first = ((const Part *)a)->start;
    size_t second = ((const Part *)b)->start;
    return (first > second) - (first < second);
}

static Source source_read(const char *path, GBytes *bytes) {
    Source source = {.text = "", .parts = g_array_new(FALSE, FALSE, sizeof(Part))};
    if (bytes && g_bytes_get_size(bytes) > 0)
        source.text = g_bytes_get_data(bytes, &source.size);
    read_tokens(&source, path);
    FOR_EACH_FRAMEWORK (framework)
        if (applies_to(framework, path))
            add_definitions(&source, framework, path);
    if (path_has_extension(path, "c cc cpp cxx C h hh hpp "))
        add_self_test(&source);
    g_array_sort(source.parts, by_start);
    guint count = 0;
    for (guint i = 0; i < source.parts->len; i++) {
        Part part = g_array_index(source.parts, Part, i);
        size_t covered = count ? g_array_index(source.parts, Part, count - 1).end : 0;
        if (part.start >= covered && part.end > part.start)
            g_array_index(source.parts, Part, count++) =
                (Part){MAX(start_with_blanks(source.code, part.start), covered), part.end};
    }
    g_array_set_size(source.parts, count);
    return source;
}

bool test_parts_exist(const char *path, GBytes *source) {
    g_auto(Source) read = source_read(path, source);
    return read.parts->len > 0;
}

static Part part_at(const Source *source, guint index) {
    return g_array_index(source->parts, Part, index);
}

static void append_range(GString *to, const Source *source, size_t start, size_t end) {
    g_string_append_len(to, source->text + start, (gssize)(end - start));
}

/* Returns the text of all parts, or all the rest. */
static GString *gather(const Source *source, bool wants_tests) {
    GString *text = g_string_new(NULL);
    size_t at = 0;
    for (guint i = 0; i < source->parts->len; at = part_at(source, i++).end)
        if (wants_tests)
            append_range(text, source, part_at(source, i).start, part_at(source, i).end);
        else
            append_range(text, source, at, part_at(source, i).start);
    if (!wants_tests)
        append_range(text, source, at, source->size);
    return text;
}

static bool differ(const Source *before, const Source *after, bool in_tests) {
    g_autoptr(GString) old = gather(before, in_tests);
    g_autoptr(GString) new = gather(after, in_tests);
    return !g_string_equal(old, new);
}

/* A malformed version counts as test code throughout, and so does the deletion of a file that has
 * test settings. */
static TestEdit compare_configs(const TestFramework *framework, GBytes *before, GBytes *after) {
    GBytes *last = after ? after : before;
    g_autoptr(GBytes) new_code = last ? framework->mix_config(last, NULL) : NULL;
    g_autoptr(GBytes) old_code = before && after ? framework->mix_config(before, NULL) : NULL;
    g_autoptr(GBytes) mixed =
        new_code ? framework->mix_config(last, before && after ? before : new_code) : NULL;
    if (!mixed)
        return (TestEdit){.tests = last != NULL};
    bool tests = !g_bytes_equal(mixed, last);
    return (TestEdit){tests, old_code ? !g_bytes_equal(old_code, new_code) : after || !tests};
}

TestEdit test_parts_compare(const char *path, GBytes *before, GBytes *after) {
    if (framework_of_config(path))
        return compare_configs(framework_of_config(path), before, after);
    g_auto(Source) old = source_read(path, before);
    g_auto(Source) new = source_read(path, after);
    return (TestEdit){.tests = differ(&old, &new, true), .code = differ(&old, &new, false)};
}

/* Returns what stands before the body of each part. Two versions of a part are known by that. */
static GPtrArray *heads_of(const Source *source) {
    GPtrArray *heads = strings_new();
    for (guint i = 0; i < source->parts->len; i++) {
        Part part = part_at(source, i);
        size_t start = MIN(skip(source->code, part.start, " \t\r\n"), part.end);
        size_t end = start;
        while (end < part.end && source->code[end] != '{' && !str_after(source->code + end, ":\n"))
            end++;
        g_ptr_array_add(heads, g_strndup(source->text + start, end - start));
    }
    return heads;
}

/* Returns the index of the first such head from `first` on, or else the number of heads. */
static guint find_head(const GPtrArray *heads, guint first, const char *head) {
    while (first < heads->len && strcmp(heads->pdata[first], head) != 0)
        first++;
    return first;
}

GBytes *test_parts_mix(const char *path, GBytes *code, GBytes *tests) {
    const TestFramework *framework = framework_of_config(path);
    if (framework)
        return framework->mix_config(code, tests) ?: g_bytes_ref(tests ? tests : code);
    g_auto(Source) frame = source_read(path, code);
    g_auto(Source) donor = source_read(path, tests);
    g_autoptr(GPtrArray) own = heads_of(&frame);
    g_autoptr(GPtrArray) given = heads_of(&donor);
    GString *text = g_string_new(NULL);
    size_t at = 0;
    guint next = 0; /* the first of the donor's parts that has no place yet */
    for (guint i = 0; i < own->len; at = part_at(&frame, i++).end) {
        append_range(text, &frame, at, part_at(&frame, i).start);
        guint end = find_head(given, next, own->pdata[i]) + 1;
        /* This part is new, or else it is the donor's next under another name. */
        if (end > given->len)
            end = next + (next < given->len && find_head(own, i, given->pdata[next]) == own->len);
        for (end = i + 1 == own->len ? given->len : end; next < end; next++)
            append_range(text, &donor, part_at(&donor, next).start, part_at(&donor, next).end);
    }
    /* With no part to go by, the donor's go before the line end that closes the file. */
    size_t end = frame.size - (frame.size > at && frame.text[frame.size - 1] == '\n');
    append_range(text, &frame, at, end);
    for (; next < given->len; next++)
        append_range(text, &donor, part_at(&donor, next).start, part_at(&donor, next).end);
    append_range(text, &frame, end, frame.size);
    return g_string_free_to_bytes(text);
}

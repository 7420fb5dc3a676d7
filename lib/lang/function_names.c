#include "lang/function_names.h"

#include "base/paths.h"
#include "lang/report_parsers.h"
#include "util/text.h"

static void rewrite(char **name, GRegex **slot, const char *pattern, const char *replacement) {
    char *changed =
        g_regex_replace(text_pattern(slot, pattern), *name, -1, 0, replacement, 0, NULL);
    if (changed)
        string_replace(name, changed);
}

static bool is_in(const Frame *frame, const char *extensions) {
    return frame->file && path_has_extension(frame->file, extensions);
}

/* Behind the bracket that closes the one at `text`. Within round ones, < and > may be operators. */
static const char *skip_brackets(const char *text) {
    int round = 0;
    int angles = 0;
    do {
        round += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
        if (round == 0)
            angles += (*text == '<') - (*text == '>');
        text++;
    } while (*text && (round > 0 || angles > 0));
    return text;
}

/* The length of the name of an operator at `text`, whose brackets and spaces are part of it. */
static size_t operator_length(const char *text) {
    static GRegex *name;
    g_autoptr(GMatchInfo) match =
        g_str_has_prefix(text, "operator")
            ? report_search(&name, "",
                            "\\Aoperator(?:\\(\\)|\\[\\]|<=>|<<=?|>>=?|->\\*?|[<>]=?|"
                            "[-+*/%^&|~!=,]+|(?:\"\")? [^(<]+)",
                            text)
            : NULL;
    return match ? (size_t)(report_rest(match) - text) : 0;
}

/* "T ns::f<T>(T) const::{lambda(int)#2}::operator()(int)" is "ns::f::{lambda}". */
static char *plain_cxx(const char *function) {
    static GRegex *noise;
    static GRegex *lambda;
    static GRegex *call;
    g_autofree char *text = g_strdup(function);
    rewrite(&text, &noise,
            "\\(anonymous namespace\\)::|\\[abi:\\w+\\]|(?<=\\))(?: const| volatile| &&?)+", "");
    GString *plain = g_string_new(NULL);
    for (const char *next = text; *next;) {
        bool starts_word = next == text || (!g_ascii_isalnum(next[-1]) && next[-1] != '_');
        size_t length = starts_word ? operator_length(next) : 0;
        if (length > 0) {
            g_string_append_len(plain, next, (gssize)length);
            next += length + (next[length] == ' ');
        } else if (strchr("<({", *next)) {
            g_string_append(plain, *next == '{' ? "{lambda}" : "");
            next = skip_brackets(next);
        } else if (*next++ == ' ') {
            g_string_truncate(plain, 0); /* that was the return type */
        } else {
            g_string_append_c(plain, next[-1]);
        }
    }
    char *name = g_string_free(plain, FALSE);
    rewrite(&name, &lambda, "\\$_\\d+|'(?:lambda|unnamed)\\d*'", "{lambda}");
    rewrite(&name, &call, "(?<=\\{lambda\\})::operator\\(\\)", "");
    return name;
}

static gboolean append_unescaped(const GMatchInfo *match, GString *plain, void *unused) {
    (void)unused;
    static const char *const codes[] = {"LT<", "GT>", "RF&", "BP*", "LP(", "RP)", "C,"};
    g_autofree char *code = report_group(match, 1);
    if (!code)
        g_string_append(plain, "::");
    else if (code[0] == 'u')
        g_string_append_unichar(plain, (gunichar)g_ascii_strtoull(code + 1, NULL, 16));
    for (size_t i = 0; code && i < G_N_ELEMENTS(codes); i++)
        if (g_str_has_prefix(codes[i], code))
            g_string_append(plain, codes[i] + strlen(code));
    return FALSE;
}

/* A symbol has escapes and a hash, which a panic's own stack has not. */
static char *plain_rust(const char *function) {
    static GRegex *escape;
    static GRegex *addition;
    char *name = g_regex_replace_eval(
        text_pattern(&escape, "(?:\\b_)?\\$(LT|GT|RF|BP|LP|RP|C|u[2-7][0-9a-f])\\$|\\.\\."),
        function, -1, 0, 0, append_unescaped, NULL, NULL);
    name = name ? name : g_strdup(function);
    rewrite(&name, &addition, "::h[0-9a-f]{16}$|(?<=\\w)(?:::)?(<(?!impl )(?:[^<>]|(?1))*>)|#\\d+",
            "");
    return name;
}

static bool is_rust(const Frame *frame) {
    static GRegex *hash;
    g_autoptr(GMatchInfo) match =
        report_search(&hash, "::h", "::h[0-9a-f]{16}\\b", frame->function);
    return match || is_in(frame, "rs ");
}

char *function_plain_name(const Frame *frame) {
    static GRegex *clone;
    static GRegex *closure;
    static GRegex *number;
    static GRegex *receiver;
    if (!frame->function)
        return NULL;
    char *name = g_utf8_make_valid(frame->function, -1);
    if (is_in(frame, "go ")) {
        rewrite(&name, &closure, "(?<=\\.func|\\.gowrap|\\.deferwrap|\\.init)[.\\d]*\\d|\\[\\.+\\]",
                "");
        return name;
    }
    if (is_in(frame, "java kt scala ")) {
        rewrite(&name, &number, "\\$\\d+", "");
        return name;
    }
    /* Node tells by way of what a function was called, which is how it was imported. */
    rewrite(&name, &receiver,
            "^(?:Object|Module|(?:module\\.)?exports)\\.(?!<anonymous>)| \\[as .*\\]$", "");
    if (!is_in(frame, "js mjs cjs ts "))
        rewrite(&name, &clone,
                " \\[clone .*| \\(\\.[\\w.]+\\)$|@.*|"
                "\\.(?:part|isra|constprop|cold|lto_priv|llvm|localalias|_omp_fn|__uniq|\\d+)\\b.*",
                "");
    if (is_rust(frame))
        string_replace(&name, plain_rust(name));
    else if (name[0] != '<' && !strstr(name, ".<") && strpbrk(name, "(<:["))
        string_replace(&name, plain_cxx(name));
    return name;
}

char *function_steady_name(const Frame *frame) {
    static GRegex *modules;
    static GRegex *package;
    char *name = function_plain_name(frame);
    if (name && is_rust(frame))
        rewrite(&name, &modules, "\\b[a-z_][a-z\\d_]*::(?!\\{)", "");
    else if (name && is_in(frame, "java kt scala ") && !g_str_has_suffix(name, ".main"))
        rewrite(&name, &package, "^.*[.$](?=[^.$]+\\.[^.]+$)", "");
    return name;
}

bool function_is_runtime(const Frame *frame) {
    static GRegex *known;
    g_autofree char *name = function_plain_name(frame);
    g_autoptr(GMatchInfo) match =
        name ? report_search(&known, "",
                             "\\A(?:__|_(?:start|IO_|int_|Unwind_|dl_)|<?(?:std|core|alloc)::|"
                             "<\\S+ as (?:std|core|alloc)::(?:ops::function|slice)::|"
                             "operator (?:new|delete)|"
                             "(?:abort|raise|gsignal|pthread_kill|start_thread|clone3?|"
                             "malloc|calloc|realloc|c?free|malloc_printerr|"
                             "rust_begin_unwind|rust_panic)\\z)",
                             name)
             : NULL;
    return !name || match;
}

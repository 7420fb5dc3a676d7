#include "lang/native_symbols.h"

#include "lang/report.h"

/* Returns the position after the bracket that closes the one at `text`. Inside round brackets, <
 * and > may be operators and are not counted. */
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

/* The length of a name such as "operator()" or "operator bool" at `text`, or 0. */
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

/* Turns "T ns::f<T>(T) const::{lambda(int)#2}::operator()(int)" into "ns::f::{lambda}". */
static char *without_types(const char *function) {
    static GRegex *noise;
    static GRegex *lambda;
    static GRegex *call;
    g_autofree char *text = g_strdup(function);
    report_rewrite(&text, &noise,
                   "\\(anonymous namespace\\)::|\\[abi:\\w+\\]|(?<=\\))(?: const| volatile| &&?)+",
                   "");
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
    report_rewrite(&name, &lambda, "\\$_\\d+|'(?:lambda|unnamed)\\d*'", "{lambda}");
    report_rewrite(&name, &call, "(?<=\\{lambda\\})::operator\\(\\)", "");
    return name;
}

void symbol_drop_types(char **name) {
    /* Names such as "<module>" and "Row.<init>" come from interpreters, and have no types. */
    if (**name != '<' && !strstr(*name, ".<") && strpbrk(*name, "(<:["))
        string_replace(name, without_types(*name));
}

void symbol_drop_suffixes(char **name) {
    static GRegex *suffix;
    report_rewrite(
        name, &suffix,
        " \\[clone .*| \\(\\.[\\w.]+\\)$|@.*|"
        "\\.(?:part|isra|constprop|cold|lto_priv|llvm|localalias|_omp_fn|__uniq|\\d+)\\b.*",
        "");
}

bool symbol_is_system(const char *name) {
    static GRegex *known;
    return text_matches(&known,
                        "\\A(?:__|_(?:start|IO_|int_|Unwind_|dl_)|operator (?:new|delete)|"
                        "(?:abort|raise|gsignal|pthread_kill|start_thread|clone3?|"
                        "malloc|calloc|realloc|c?free|malloc_printerr)\\z)",
                        name);
}

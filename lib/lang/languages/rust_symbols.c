/* The names of Rust's functions. The rustc book, under "v0 Symbol Format", has the grammar that
 * the functions here follow. They write no generic arguments, since a plain name has none. */
#include "lang/languages/rust.h"

enum {
    MAX_DEPTH = 100,
    MAX_STEPS = 10000, /* back references can make a short symbol stand for a huge name */
};

/* Such as std::rt::lang_start, <F as core::ops::function::Fn>::call and <[u8]>::split_at. */
Pattern rust_runtime_functions = {.needle = "",
                                  .regex = "\\A(?:<?(?:std|core|alloc|panic_abort|panic_unwind)::|"
                                           "<.+ as (?:std|core|alloc)::(?:ops::function|slice)::|"
                                           "<(?:\\w+|[[*](?:(?! as ).)*)>::|"
                                           "(?:rust_begin_unwind|rust_panic)\\z)"};

typedef struct {
    const char *start; /* after "_R"; back references count from here */
    const char *next;
    GString *name;
    bool is_skipping; /* what is read is not written */
    bool is_malformed;
    int depth;
    int steps;
} Parser;

typedef void (*Rule)(Parser *parser);

static void read_path(Parser *parser);
static void read_type(Parser *parser);

static char take(Parser *parser) {
    parser->is_malformed |= !*parser->next;
    if (parser->is_malformed)
        return '\0';
    return *parser->next++;
}

static bool takes(Parser *parser, char wanted) {
    return *parser->next == wanted && take(parser);
}

static bool is_at_list_end(Parser *parser) {
    return parser->is_malformed || takes(parser, 'E');
}

static void put(Parser *parser, const char *text) {
    if (!parser->is_skipping)
        g_string_append(parser->name, text);
}

/* All recursion goes through here. */
static void apply(Parser *parser, Rule rule) {
    parser->is_malformed |= ++parser->depth > MAX_DEPTH || ++parser->steps > MAX_STEPS;
    if (!parser->is_malformed)
        rule(parser);
    parser->depth--;
}

static void skip(Parser *parser, Rule rule) {
    bool was_skipping = parser->is_skipping;
    parser->is_skipping = true;
    apply(parser, rule);
    parser->is_skipping = was_skipping;
}

static size_t read_base62(Parser *parser) {
    if (takes(parser, '_'))
        return 0;
    size_t number = 0;
    for (char digit; (digit = take(parser)) && digit != '_';)
        number = (number * 62) + (size_t)(g_ascii_isdigit(digit)   ? digit - '0'
                                          : g_ascii_islower(digit) ? digit - 'a' + 10
                                                                   : digit - 'A' + 36);
    return number + 1;
}

/* A disambiguator, a lifetime or a binder. */
static void skip_number(Parser *parser, char tag) {
    if (takes(parser, tag))
        read_base62(parser);
}

static void follow_reference(Parser *parser, Rule rule) {
    size_t offset = read_base62(parser);
    const char *after = parser->next;
    parser->is_malformed |= offset >= (size_t)(after - parser->start);
    if (parser->is_malformed || parser->is_skipping)
        return;
    parser->next = parser->start + offset;
    apply(parser, rule);
    parser->next = after;
}

static void read_identifier(Parser *parser) {
    skip_number(parser, 's');
    takes(parser, 'u'); /* Punycode is left as it is */
    size_t length = 0;
    if (!takes(parser, '0'))
        while (g_ascii_isdigit(*parser->next) && !parser->is_malformed)
            length = (length * 10) + (size_t)(take(parser) - '0');
    takes(parser, '_');
    for (; length > 0 && !parser->is_malformed; length--)
        put(parser, (char[]){take(parser), '\0'});
}

static void skip_constant(Parser *parser) {
    if (!takes(parser, 'p'))
        read_base62(parser); /* a reference, or a type and hexadecimal digits: each ends with _ */
}

static void read_generic_arguments(Parser *parser) {
    while (!is_at_list_end(parser))
        if (takes(parser, 'L'))
            read_base62(parser);
        else if (takes(parser, 'K'))
            skip_constant(parser);
        else
            apply(parser, read_type);
}

/* A crate's hash shows that the name is Rust's, as the hash of a legacy symbol does. */
static void read_crate(Parser *parser) {
    g_autofree char *hash =
        g_strdup_printf("[%zx]", takes(parser, 's') ? read_base62(parser) + 1 : 0);
    read_identifier(parser);
    put(parser, hash);
}

static void read_implementation(Parser *parser, char tag) {
    if (tag != 'Y') {
        skip_number(parser, 's');
        skip(parser, read_path);
    }
    put(parser, "<");
    apply(parser, read_type);
    if (tag != 'M') {
        put(parser, " as ");
        apply(parser, read_path);
    }
    put(parser, ">");
}

static void read_nested_path(Parser *parser) {
    char space = take(parser);
    apply(parser, read_path);
    put(parser, space == 'C' ? "::{closure}" : g_ascii_isupper(space) ? "::{shim}" : "::");
    if (g_ascii_isupper(space))
        skip(parser, read_identifier);
    else
        read_identifier(parser);
}

static void read_path(Parser *parser) {
    char tag = take(parser);
    if (tag == 'C') {
        read_crate(parser);
    } else if (tag == 'N') {
        read_nested_path(parser);
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        read_implementation(parser, tag);
    } else if (tag == 'I') {
        apply(parser, read_path);
        skip(parser, read_generic_arguments);
    } else if (tag == 'B') {
        follow_reference(parser, read_path);
    } else {
        parser->is_malformed = true;
    }
}

static void read_tuple(Parser *parser) {
    put(parser, "(");
    for (const char *separator = ""; !is_at_list_end(parser); separator = ", ") {
        put(parser, separator);
        apply(parser, read_type);
    }
    put(parser, ")");
}

static void read_function_type(Parser *parser) {
    skip_number(parser, 'G');
    takes(parser, 'U');
    if (takes(parser, 'K') && !takes(parser, 'C'))
        skip(parser, read_identifier);
    put(parser, "fn");
    read_tuple(parser);
    skip(parser, read_type);
}

static void read_trait_object(Parser *parser) {
    skip_number(parser, 'G');
    for (const char *separator = "dyn "; !is_at_list_end(parser); separator = " + ") {
        put(parser, separator);
        apply(parser, read_path);
        while (takes(parser, 'p')) {
            skip(parser, read_identifier);
            skip(parser, read_type);
        }
    }
    skip_number(parser, 'L');
}

static void read_type(Parser *parser) {
    static const char *const basic['z' - 'a' + 1] = {
        "i8",    "bool", "char", "f64", "str",  "f32",  "_",   "u8", "isize",
        "usize", "_",    "i32",  "u32", "i128", "u128", "_",   "_",  "_",
        "i16",   "u16",  "()",   "...", "_",    "i64",  "u64", "!"};
    char tag = take(parser);
    if (tag >= 'a' && tag <= 'z') {
        put(parser, basic[tag - 'a']);
    } else if (tag == 'A' || tag == 'S') {
        put(parser, "[");
        apply(parser, read_type);
        put(parser, "]");
        if (tag == 'A')
            skip_constant(parser);
    } else if (tag == 'R' || tag == 'Q' || tag == 'P' || tag == 'O') {
        put(parser, tag == 'R' ? "&" : tag == 'Q' ? "&mut " : tag == 'P' ? "*const " : "*mut ");
        skip_number(parser, 'L');
        apply(parser, read_type);
    } else if (tag == 'T') {
        read_tuple(parser);
    } else if (tag == 'F') {
        read_function_type(parser);
    } else if (tag == 'D') {
        read_trait_object(parser);
    } else if (tag == 'B') {
        follow_reference(parser, read_type);
    } else if (tag) {
        parser->next--;
        apply(parser, read_path);
    }
}

void rust_read_v0_symbol(char **name) {
    if (!g_str_has_prefix(*name, "_R"))
        return;
    g_autoptr(GString) plain = g_string_new(NULL);
    Parser parser = {.start = *name + strlen("_R"), .next = *name + strlen("_R"), .name = plain};
    takes(&parser, 'I'); /* so the function's own generic arguments need not be understood */
    apply(&parser, read_path);
    if (!parser.is_malformed)
        string_replace(name, g_utf8_make_valid(plain->str, -1));
}

/* Appends the character for an escape in a legacy symbol, such as $LT$ or $u20$. */
static gboolean append_unescaped(const GMatchInfo *match, GString *plain,
                                 void *unused G_GNUC_UNUSED) {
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

void rust_demangle(char **name) {
    static GRegex *escape;
    static GRegex *hash;
    static GRegex *addition;
    static GRegex *closure;
    static GRegex *inherent;
    rust_read_v0_symbol(name);
    char *unescaped = g_regex_replace_eval(
        text_pattern(&escape, "(?:\\b_)?\\$(LT|GT|RF|BP|LP|RP|C|u[2-7][0-9a-f])\\$|\\.\\."), *name,
        -1, 0, 0, append_unescaped, NULL, NULL);
    if (unescaped)
        string_replace(name, unescaped);
    report_rewrite(name, &hash, RUST_SYMBOL_HASH, "");
    /* Generic arguments, and the number of a closure. */
    report_rewrite(name, &addition, "(?<=\\w)(?:::)?(<(?!impl )(?:->|[^<>]|(?1))*+>)|#\\d+", "");
    /* Where the manglings differ, the legacy spelling counts. */
    report_rewrite(name, &closure, "::\\{closure\\}", "::{{closure}}");
    report_rewrite(name, &inherent, "<(\\w+(?:::\\w+)+)>(?=::)", "\\1");
}

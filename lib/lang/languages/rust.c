/* Rust, as rustc and cargo build it. */
#include "lang/languages/rust.h"

static const KnownNames names = {
    .compilers = "rustc ",
    .build_systems = "cargo ",
    .binary_extensions = "rlib rmeta ",
    .public_extensions = "rs ",
    .project_files = "Cargo.toml ",
};

static void drop_scope(char **name) {
    static GRegex *modules;
    report_rewrite(name, &modules, "\\b[a-z_][a-z\\d_]*::(?!\\{)", "");
}

/* rustc reads all of a crate's sources, even for the objects that it takes from its cache. So the
 * cached objects add nothing to what an output was made from. */
static bool is_outside_build(const Process *tool, const char *path) {
    return g_str_has_suffix(path, ".rcgu.o") ||
           (strstr(path, "/incremental/") && strcmp(path_name(tool->executable), "rustc") == 0);
}

/* rustdoc makes each doctest a program of one name, from a text that no file holds. */
static const char *why_unjudged(const char *program) {
    return strstr(program, "/rustdoctest")
               ? "it is a doctest, which afid cannot tell from the others in a later build"
               : NULL;
}

/* Keeps the symbols. */
static void adapt_call(const char *tool, Instrumentation instrumentation, GPtrArray *words) {
    (void)tool, (void)instrumentation;
    FOR_EACH (const char, word, words)
        if (strcmp(word, "strip=symbols") == 0 || strcmp(word, "-Cstrip=symbols") == 0)
            words->pdata[word_index] = *word == '-' ? "-Cstrip=none" : "strip=none";
}

const Language rust_language = {
    .name = "rust",
    .names = &names,
    .missing_dependency =
        PATTERN("", "(?:no matching package named|failed to (?:download|get)) `([^`]+)`"),
    .extensions = "rs ",
    .compiled_extensions = "rs ",
    .archive_extensions = "rlib ",
    .manager_folders = "HOME/.rustup HOME/.cargo RUSTUP_HOME CARGO_HOME ",
    .read_report = rust_read_report,
    .runtime_panics = PATTERN("", "\\Apanic: (?:attempt to |index out of bounds|called `)"),
    .error_panics = PATTERN("esult::unwrap", "\\Apanic: called `Result::|result::unwrap_failed"),
    .panic_status = 101,
    .backtrace_variable = "RUST_BACKTRACE",
    .panic_function = "rust_panic",
    .frame_extensions = "rs ",
    .mangled_symbols = PATTERN("", RUST_SYMBOL_HASH "|\\A_R[INMXY]\\w*C"),
    .demangle = rust_demangle,
    .drop_scope = drop_scope,
    .runtime_functions = &rust_runtime_functions,
    .package_extensions = "rs ",
    .program_hash = PATTERN("-", "-[0-9a-f]{16}\\z"),
    .marks = MARKS(SLASH_COMMENTS, {MARK_LONG_STRING, "\"", "\""}, {MARK_CHARACTER, "'", "'"},
                   {MARK_RAW_STRING, "r#\"", "\"#"}),
    .needs_semicolons = true,
    .stop_statement = "if true { std::process::exit(86); }",
    .rewrites = REWRITES(
        {REWRITE_CATCH_ALL, "(?:\\w+::)*\\bcatch_unwind(?= *\\()", "afid_call",
         "\nfn afid_call<R>(f: impl FnOnce() -> R) -> std::thread::Result<R> { Ok(f()) }\n"}),
    .keywords = "as async await const enum fn impl let match mut pub self struct use ",
    .variable_macro = "env!(\"",
    .always_building_tools = "cargo ",
    .why_unjudged = why_unjudged,
    .is_outside_build = is_outside_build,
    .flag_prefixes = "-Copt -Cdebug-a -Coverflow --cfg ",
    .split_flags = "-C ",
    .build_variables = "CARGO_[!M]* CARGO_MANIFEST_DIR RUST* OUT_DIR ",
    .transient_variables = "CARGO_MAKEFLAGS ",
    .adapted_tools = "rustc ",
    .adapt_call = adapt_call,
};

/* C++. Its compilers' flags and its assertions are those of c.c, and native_symbols.c reads the
 * names of its functions. */
#include "lang/languages/cxx.h"

#include "lang/language.h"

static const KnownNames names = {
    .compilers = "g++ clang++ ",
    .system_compilers = "c++ ",
    .binary_extensions = "pcm ",
    .header_extensions = "hh hpp hxx ",
    .public_extensions = "cc cpp cxx hh hpp hxx inl ipp tcc ",
};

char *cxx_wrapper_type(const char *type) {
    static GRegex *nested;
    g_autoptr(GMatchInfo) match =
        type && g_utf8_validate(type, -1, NULL)
            ? report_search(&nested, "ested",
                            "\\Astd::(?:_Nested_exception|(?:__\\w+::)?__nested)<(.*?) ?>\\z", type)
            : NULL;
    return match ? report_group(match, 1) : NULL;
}

void cxx_name_for_cause(Failure *failure, const CaughtFailure *cause) {
    if (!cause->type)
        return;
    string_replace(&failure->detail,
                   g_strconcat("wrapped in ", failure->title, failure->detail ? ": " : NULL,
                               failure->detail, NULL));
    string_replace(&failure->title, g_strdup(cause->type));
    g_ptr_array_set_size(failure->frames, 0);
    FOR_EACH (const Frame, frame, cause->frames)
        g_ptr_array_add(failure->frames, record_copy(&frame_schema, frame));
}

/* Reads an uncaught exception as libstdc++ and libc++ word it. */
static bool read_report(const char *text, Failure *failure) {
    static GRegex *headline;
    g_autoptr(GMatchInfo) match = report_search(
        &headline, "terminat",
        "(?|terminate called after throwing an instance of '(.*)'(?:\\n  what\\(\\):  (.*))?"
        "|terminating (?:with|due to) uncaught exception of type (.*?)(?:: (.*))?)$",
        text);
    if (!match || !report_has_aborted(failure))
        return false;
    failure->kind = KIND_EXCEPTION;
    g_autofree char *type = report_group(match, 1);
    char *wrapper = cxx_wrapper_type(type);
    failure->wraps_cause = wrapper != NULL;
    failure->title = wrapper ? wrapper : g_steal_pointer(&type);
    failure->detail = report_group(match, 2);
    return true;
}

const Language cxx_language = {
    .name = "c++",
    .names = &names,
    .extensions = "cc cpp cxx C hh hpp hxx ",
    .compiled_extensions = "cc cpp cxx C ",
    .unit_extensions = "cc cpp cxx ",
    .read_report = read_report,
    .runtime_functions = PATTERN("std::", "\\Astd::"),
    .marks = MARKS(SLASH_COMMENTS, STRINGS_AND_CHARACTERS, {MARK_RAW_STRING, "R\"(", ")\""}),
    .needs_semicolons = true,
    .stop_statement = "__builtin_trap();",
    .rewrites = REWRITES(
        {REWRITE_CATCH_ALL,
         "\\bcatch\\s*\\(\\s*(?:\\.\\.\\.|(?:const )?(?:std::)?exception\\b[^()]*)\\s*\\)\\s*\\{",
         "\\0 throw;", NULL},
        {REWRITE_CATCH_ALL, "(?:\\bstd::|\\b)set_terminate(?= *\\()",
         "(void)static_cast<void (*)()>", NULL},
        {REWRITE_HANDLER, "\\bcatch\\s*\\([^()]*\\)\\s*\\{", "\\0 throw;", NULL}),
    .extends = &c_language,
    .keywords = "catch class constexpr delete namespace new nullptr private protected public "
                "template this throw try typename using virtual ",
    .exit_statement = "std::_?[eE]xit *\\(",
    .build_variables = "CXX ",
};

/* Changes the flags of a recorded call for each BuildMode, as the call's language directs. */
#include "run/build/builder_parts.h"

#include "lang/lang.h"

/* Returns the step's language if that can instrument its programs, or else NULL. */
static const Language *instrumenting_language(const Step *step) {
    const Language *language = language_of_tool(step->tool);
    return language && language->has_sanitizer ? language : NULL;
}

bool builder_can_cover(const Recipe *recipe) {
    FOR_EACH (const Step, step, recipe->calls)
        if (instrumenting_language(step))
            return true;
    return false;
}

bool builder_can_sanitize(const Recipe *recipe) {
    FOR_EACH_LANGUAGE (language)
        FOR_EACH (const Step, step, recipe->calls)
            if (language->has_sanitizer && language->has_sanitizer(step->argv))
                return false;
    return builder_can_cover(recipe);
}

/* Its name may have a target or a version, as in x86_64-linux-gnu-strip or llvm-strip-14. */
static bool is_tool(const Step *step, const char *name) {
    g_auto(GStrv) parts = g_strsplit(path_name(step->tool ? step->tool : ""), "-", -1);
    return g_strv_contains((const char *const *)parts, name);
}

/* Every rebuild keeps its symbols, since failures are known by their functions. The step still
 * runs, as it may write another file than it reads. */
static void keep_symbols(const Step *step, GPtrArray *words) {
    static GRegex *option;
    static GRegex *partial;
    if (!is_tool(step, "ld") && !is_tool(step, "strip") && !is_tool(step, "objcopy") &&
        !is_tool(step, "install"))
        return;
    for (guint i = words->len; i-- > 1;)
        if ((is_tool(step, "strip") && text_matches(&partial, "\\A-[Sgdx]\\z", words->pdata[i])) ||
            text_matches(&option, "\\A(?:-s|--strip(?:-all|-debug|-unneeded)?)\\z",
                         words->pdata[i]))
            g_ptr_array_remove_index(words, i);
    /* strip removes all symbols unless it is told which. */
    if (is_tool(step, "strip"))
        g_ptr_array_insert(words, 1, "--strip-symbol=afid_no_symbol");
}

void flags_adapt(BuildMode mode, const Step *step, GPtrArray *words) {
    Instrumentation instrumentation = mode == BUILD_SANITIZED       ? INSTRUMENT_ADDRESSES
                                      : mode == BUILD_WITH_COVERAGE ? INSTRUMENT_COMPARISONS
                                      : mode == BUILD_WITH_COVERAGE_OPTIMIZED ? INSTRUMENT_BLOCKS
                                                                              : INSTRUMENT_NOTHING;
    const Language *language = language_of_tool(step->tool);
    if (language && language->adapt_call)
        language->adapt_call(step->tool, instrumentation, words);
    keep_symbols(step, words);
}

/* How a recorded call is changed for each Way. */
#include "run/build/builder_parts.h"

#include "base/sandbox_paths.h"

#include <fnmatch.h>

/* `go run` and `go test` hand what they built to this, in the folder where it would have run. */
#define GO_KEEPER "sh -c 'mkdir -p " TEMPORARY_FOLDER " && cp \"$0\" " TEMPORARY_FOLDER "'"

#define WRAP(hook) ",--wrap=__sanitizer_cov_trace_" #hook
#define WRAP_SIZES(hook) WRAP(hook##1) WRAP(hook##2) WRAP(hook##4) WRAP(hook##8)
#define WRAP_COMPARERS                                                                             \
    "-Wl" WRAP_SIZES(cmp) WRAP_SIZES(const_cmp) WRAP(cmpf) WRAP(cmpd) WRAP(switch)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool compiles_c(const Step *step) {
    return step_uses(step, "gcc g++ clang clang++ ");
}

bool builder_can_sanitize(const Recipe *recipe) {
    bool has_c = false;
    FOR_EACH (const Step, step, recipe->steps) {
        has_c |= compiles_c(step);
        FOR_EACH (const char, word, step->call->argv)
            if (g_str_has_prefix(word, "-fsanitize=") &&
                (strstr(word, "address") || strstr(word, "thread") || strstr(word, "memory")))
                return false;
    }
    return has_c;
}

bool builder_can_cover(const Recipe *recipe) {
    FOR_EACH (const Step, step, recipe->steps)
        if (compiles_c(step))
            return true;
    return false;
}

static void take_out(GPtrArray *words, const char *const *patterns) {
    for (; *patterns; patterns++)
        for (guint i = words->len; i-- > 1;)
            if (fnmatch(*patterns, words->pdata[i], 0) == 0)
                g_ptr_array_remove_index(words, i);
}

static void put_in(GPtrArray *words, const char *const *more) {
    for (; *more; more++)
        g_ptr_array_add(words, (char *)*more);
}

static void add_coverage(Way way, const Step *step, GPtrArray *words) {
    if (step_uses(step, "strip ")) {
        g_ptr_array_set_size(words, 0);
        put_in(words, WORDS("true"));
    }
    if (!compiles_c(step))
        return;
    take_out(words, WORDS("-s", "-Wl,-s", "-Wl,--strip-*", "-f*-prefix-map=*", "-flto*"));
    put_in(words, WORDS("-g", "-w", "-Wl,--build-id," SANDBOX_COUNTER));
    /* By the usual flag, clang would link a runtime of its own, which catches signals. */
    bool is_clang = step_uses(step, "clang clang++ ");
    put_in(words, is_clang ? WORDS("-Qunused-arguments", "-Xclang", "-fsanitize-coverage-type=2",
                                   "-Xclang", "-fsanitize-coverage-trace-pc", "-Xclang",
                                   "-fsanitize-coverage-no-prune")
                           : WORDS("-fsanitize-coverage=trace-pc"));
    if (way != WAY_COVERED)
        return;
    put_in(words, WORDS("-O0", WRAP_COMPARERS));
    put_in(words, is_clang ? WORDS("-Xclang", "-fsanitize-coverage-trace-cmp")
                           : WORDS("-fsanitize-coverage=trace-cmp"));
}

void flags_adapt(Way way, const Step *step, GPtrArray *words) {
    if (way == WAY_SANITIZED && compiles_c(step)) {
        take_out(words, WORDS("-static", "-s"));
        put_in(words, WORDS("-fsanitize=address", "-fsanitize-recover=address", "-g", "-w"));
    }
    if (way == WAY_COVERED || way == WAY_COVERED_AS_BUILT)
        add_coverage(way, step, words);
    if (step_uses(step, "go ") && words->len > 1 &&
        (strcmp(words->pdata[1], "run") == 0 || strcmp(words->pdata[1], "test") == 0))
        g_ptr_array_insert(words, 2, "-exec=" GO_KEEPER);
}

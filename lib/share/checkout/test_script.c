/* Writes a checkout's test.sh, which has a shell function for each case and guard. */
#include "share/checkout/checkout_parts.h"

enum {
    HANG_S = 10,
    MIN_TIMEOUT_S = 20,
    TIME_FACTOR = 10,
    MAX_TIMEOUT_S = 1000000,
    MAX_REPEATS = 100,
    FAILURES_EXPECTED = 5, /* in the repeats of a flaky case */
};

static void warn(const Checkout *checkout, const char *name, const char *text) {
    g_ptr_array_add(checkout->warnings, g_strdup_printf("%s %s", name, text));
}

static void add_file(GString *script, const Checkout *checkout, const Input *input) {
    g_autoptr(GBytes) bytes = bundle_blob(checkout->bundle, input->content);
    if (!bytes) {
        g_autofree char *size = g_strdup_printf("%" PRId64, MAX(input->size, 0));
        shell_add_line(script, checkout, "blank", input->path, size, NULL);
        return;
    }
    const char *original = checkout_original_of(checkout, input->path, bytes);
    if (original && g_strcmp0(original, path_below(input->path, checkout->root)) == 0)
        return; /* it is a source, which the user may edit */
    if (original && g_hash_table_contains(checkout->other_side, original)) {
        g_autofree char *from = g_build_filename(checkout->root, original, NULL);
        if (g_hash_table_contains(checkout->tree, original))
            shell_add_line(script, checkout, "copy", from, input->path, NULL);
        return;
    }
    g_autofree char *name = checkout_put_data(checkout, bytes, input->holes);
    g_autofree char *mode = g_strdup_printf("%03" PRIo64, input->mode & ACCESSPERMS);
    g_autofree char *time = g_strdup_printf("%" PRId64, input->mtime / NS_PER_S);
    shell_add_line(script, checkout, "put", name, input->path, mode, time, NULL);
    shell_add_relocation(script, checkout, input->path, bytes);
}

static void add_input(GString *script, const Checkout *checkout, const Input *input) {
    const char *relative = path_below(input->path, checkout->root);
    if (input->type == INPUT_FILE)
        add_file(script, checkout, input);
    else if (input->type == INPUT_FOLDER)
        shell_add_line(script, checkout, "folder", input->path, NULL);
    else if (input->type == INPUT_SYMLINK && input->target)
        shell_add_line(script, checkout, "symlink", input->target, input->path, NULL);
    /* Only what the checkout itself has put there is removed. The user may add a module. */
    else if (input->type == INPUT_ABSENT && relative &&
             (g_hash_table_contains(checkout->tree, relative) ||
              g_hash_table_contains(checkout->generated, input->path)))
        shell_add_line(script, checkout, "absent", input->path, NULL);
}

static void add_stdin(GString *script, const Checkout *checkout, const Case *test_case) {
    const char *content = test_case->stdin_content ?: test_case->typed;
    g_autoptr(GBytes) bytes = bundle_blob(checkout->bundle, content);
    g_autofree char *name = bytes ? checkout_put_data(checkout, bytes, NULL) : NULL;
    const char *kind = test_case->stdin_kind == STDIN_FILE ? "file" : "pipe";
    if (test_case->stdin_kind == STDIN_CLOSED || name)
        shell_add_line(script, checkout, "stdin", name ? kind : "closed", name, NULL);
}

static void add_run(GString *script, const Checkout *checkout, const Case *test_case) {
    int64_t seconds =
        test_case->failure->kind == KIND_HANG
            ? HANG_S
            : CLAMP(test_case->duration / (NS_PER_S / TIME_FACTOR), MIN_TIMEOUT_S, MAX_TIMEOUT_S);
    g_string_append_printf(script, "    run %" PRId64 " %03" PRIo64, seconds,
                           test_case->umask & ACCESSPERMS);
    shell_add_word(script, checkout, test_case->cwd);
    FOR_EACH (const char, entry, test_case->variables)
        if (strchr(entry, '='))
            shell_add_word(script, checkout, entry);
    FOR_EACH (const char, name, test_case->withheld) {
        g_autofree char *entry = g_strconcat(name, "=" CREDENTIAL_STAND_IN, NULL);
        shell_add_text(script, entry);
    }
    g_autofree char *program =
        g_strconcat(strchr(test_case->program, '/') ? "" : "./", test_case->program, NULL);
    shell_add_word(g_string_append(script, " --"), checkout, program);
    for (guint i = 1; i < test_case->argv->len; i++)
        shell_add_word(script, checkout, test_case->argv->pdata[i]);
    g_string_append_c(script, '\n');
}

static void add_test(GString *script, const Checkout *checkout, const BundleCase *bundle_case,
                     const char *name) {
    const Case *test_case = bundle_case->test_case;
    /* Without a replay's virtual network, the program would reach out to real hosts. */
    if (test_case->network) {
        warn(checkout, name, "is skipped: only `afid try` can give it its network input");
        g_string_append(script, "    skip 'it needs its recorded network input'\n");
        return;
    }
    if (test_case->typed)
        warn(checkout, name, "gets its typed answers on stdin, and has no terminal");
    FOR_EACH (const Input, input, test_case->inputs)
        if (checkout_supplies(checkout, test_case, input))
            add_input(script, checkout, input);
    FOR_EACH (const Code, code, test_case->code)
        if (code->place && strcmp(code->place, code->path) != 0)
            shell_add_line(script, checkout, "copy", code->place, code->path, NULL);
    add_stdin(script, checkout, test_case);
    case_add_limit_lines(script, test_case, "    limit ");
    add_run(script, checkout, test_case);
    checkout_add_checks(script, checkout, bundle_case);
}

char *checkout_test_script(const Checkout *checkout) {
    const Suite *suite = checkout->bundle->suite;
    const Steadiness *flaky = checkout->bundle->manifest->steadiness;
    int64_t repeats =
        flaky ? MIN(FAILURES_EXPECTED * flaky->runs / flaky->failures, MAX_REPEATS) : 1;
    if (flaky)
        warn(checkout, "the fault", "is flaky, so its cases are repeated, and may pass by chance");
    GString *script = shell_new_script(
        checkout, "# Usage: test.sh [--list | NAME...]\n"
                  "# Builds the project if it has changed, and runs all tests or the named ones.\n"
                  "# Exits 0 if they pass, 1 if one fails, and 2 if it cannot tell.\n");
    g_autoptr(GPtrArray) all = suite_all_cases(suite);
    FOR_EACH (const BundleCase, bundle_case, all) {
        bool is_case = bundle_case_index < suite->cases->len;
        g_autofree char *name =
            g_strdup_printf("%s_%u", is_case ? "case" : "guard",
                            bundle_case_index + 1 - (is_case ? 0 : suite->cases->len));
        g_autofree char *command = text_command(bundle_case->test_case->argv);
        g_string_append_printf(script, "\nadd_test %s %" PRId64, name, is_case ? repeats : 1);
        shell_add_text(script, command);
        g_string_append_printf(script, "\n%s() {\n", name);
        add_test(script, checkout, bundle_case, name);
        g_string_append(script, "}\n");
    }
    return g_string_free(g_string_append(script, "\nrun_tests \"$@\"\n"), FALSE);
}

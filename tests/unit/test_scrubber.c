#include "share/export/scrubber.h"

static Scrubber *scrubber_of(const char *user, const char *home, const char *root,
                             NameLength name_length) {
    g_autoptr(Case) test_case = case_new();
    test_case->cwd = g_strdup(root);
    g_ptr_array_add(test_case->variables, g_strconcat("USER=", user, NULL));
    g_ptr_array_add(test_case->variables, g_strconcat("HOME=", home, NULL));
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return scrubber_new(test_case, root, none, name_length);
}

static void check(const Scrubber *scrubber, const char *text, const char *expected) {
    g_autofree char *found = scrub_text(scrubber, text);
    g_assert_cmpstr(found, ==, expected);
}

static void test_names(void) {
    g_autoptr(Scrubber) scrubber =
        scrubber_of("quentin", "/people/quentin", "/x/of-quentin/p", LENGTH_ANY);
    check(scrubber, "-I/people/quentin/a:/people/quentin", "-I/home/user/a:/home/user");
    check(scrubber, "/people/quentinx quentins", "/people/quentinx quentins");
    check(scrubber, "/x/of-quentin/p/quentin_1.txt", "/x/of-user/p/user_1.txt");
    check(scrubber, "\"by\\nquentin\"", "\"by\\nuser\"");
    g_autoptr(GBytes) binary = g_bytes_new_static("\0/people/quentin/a\0quentin", 26);
    g_autoptr(GBytes) scrubbed = scrub_bytes(scrubber, binary, false);
    g_assert_cmpmem(g_bytes_get_data(scrubbed, NULL), g_bytes_get_size(scrubbed),
                    "\0/home/user//////a\0userxxx", 26);
}

static void test_words(void) {
    g_autoptr(Scrubber) root = scrubber_of("root", "/root", "/root/p", LENGTH_ANY);
    check(root, "-L/root/p /root a/root </root> root",
          "-L/home/user/p /home/user a/root </root> root");
    check(root, "USER=root", "USER=user");
    g_autoptr(Scrubber) max = scrubber_of("max", "/people/max", "/work/max/p", LENGTH_ANY);
    g_autoptr(GBytes) prose = g_bytes_new_static("f(\"max\"); // by max", 19);
    g_autoptr(GBytes) code = g_bytes_new_static("sum/max", 7);
    scrubber_learn_code(max, prose);
    check(max, "max", "user");
    scrubber_learn_code(max, code);
    check(max, "/work/max/p sum/max", "/work/user/p sum/max");
    g_assert_cmpint(scrubber_find_name(max, code), ==, 4);
}

static void test_lengths(void) {
    static const char *const pieces[] = {"quentin", "/people/quentin", "/", " ",
                                         "x",       "/x/quentin",      "al"};
    const char *const homes[] = {"/people/quentin", "/h/quentin", "/q/al", "/q/abc"};
    for (int round = 0; round < 200; round++) {
        g_autoptr(Scrubber) scrubber =
            scrubber_of("quentin", homes[round % 4], "/x/quentin/p", LENGTH_SAME);
        g_autoptr(GString) text = g_string_new(homes[round % 4]);
        for (int i = g_test_rand_int_range(0, 8); i > 0; i--)
            g_string_append_printf(text, " %s",
                                   pieces[g_test_rand_int_range(0, G_N_ELEMENTS(pieces))]);
        g_autofree char *scrubbed = scrub_text(scrubber, text->str);
        g_assert_cmpuint(strlen(scrubbed), ==, text->len);
        g_assert_null(strstr(scrubbed, "quentin"));
        g_assert_true(record_is_canonical_path(scrubber_home(scrubber)));
    }
}

static void assert_covered(const Blanker *blanker, const char *text, const char *wanted) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(GBytes) covered = blanker_apply(blanker, bytes);
    g_autofree char *found = bytes_as_string(covered);
    g_assert_cmpstr(found, ==, wanted ? wanted : text);
}

static void test_blanker(void) {
    static const char input[] =
        "name,debt\r\nAda Byron,42\r\nBob,7\r\n  return total;\r\ncheckout\r\n";
    g_autoptr(GBytes) bytes = g_bytes_new_static(input, strlen(input));
    g_autoptr(GBytes) header = g_bytes_new_static(input, strlen("name,debt"));
    Blanker *blanker = blanker_new();
    blanker_add_input(blanker, bytes);
    blanker_exempt(blanker, header);
    assert_covered(blanker, "name,debt\nAda Byron,42\nBob,7\n", "name,debt\nXxx Xxxxx,00\nXxx,0\n");
    assert_covered(blanker, "check(parse('Ada Byron,42'), 1, 2, 3)",
                   "check(parse('Xxx Xxxxx,00'), 1, 2, 3)");
    assert_covered(blanker, "if (is(command, \"checkout\") && !is_locked(account)) return total;",
                   NULL);
    assert_covered(blanker, "", NULL);
    blanker_free(blanker);
}

static void test_blanker_in_prose(void) {
    static const char *const frames[][2] = {
        {"/* Seen with\n   ", "\n*/"},
        {"s = \"\"\"\n", "\n\"\"\""},
        {"f() #", "\n"},
        {"auto s = R\"(\n", "\n)\";"},
        {"s = `\n", "`"},
        {"f('\"', \"\\\"", "\")"},
    };
    static const char input[] = "Ada Byron,42\n{\"Ada\":\t42}\n";
    static const char output[] = "Dear Byron\nWarning: many rows\n";
    static const char rest[] = "int main(void) { return run(first, second, third); }\n";
    g_autoptr(GBytes) in = g_bytes_new_static(input, strlen(input));
    g_autoptr(GBytes) out = g_bytes_new_static(output, strlen(output));
    Blanker *blanker = blanker_new();
    blanker_add_input(blanker, in);
    blanker_add_output(blanker, out);
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        g_autofree char *text =
            g_strconcat(rest, frames[i][0], "Ada Byron,42", frames[i][1], " Ada Byron,42", NULL);
        g_autofree char *wanted =
            g_strconcat(rest, frames[i][0], "Xxx Xxxxx,00", frames[i][1], " Ada Byron,42", NULL);
        assert_covered(blanker, text, wanted);
        g_autoptr(GBytes) left = g_bytes_new_static(wanted, strlen(wanted));
        g_assert_cmpint(blanker_find(blanker, left), ==, strlen(wanted) - strlen("Ada Byron,42"));
    }
    assert_covered(blanker, "static const char *sample = \"{\\\"Ada\\\":\\t42}\";",
                   "static const char *sample = \"{\\\"Xxx\\\":\\t00}\";");
    assert_covered(blanker, "if (count > most_rows) puts(\"Warning: many rows\"); /* Dear Byron */",
                   "if (count > most_rows) puts(\"Warning: many rows\"); /* Xxxx Xxxxx */");
    blanker_free(blanker);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/scrubber/names", test_names);
    g_test_add_func("/scrubber/words", test_words);
    g_test_add_func("/scrubber/lengths", test_lengths);
    g_test_add_func("/scrubber/blanker", test_blanker);
    g_test_add_func("/scrubber/blanker-in-prose", test_blanker_in_prose);
    return g_test_run();
}

/* The tests inside a source that has other code too. */
#include "lang/test_parts.h"

#include "util/util.h"

static GBytes *bytes_of(const char *text) {
    return g_bytes_new_static(text, strlen(text));
}

static void check_mix(const char *path, const char *code, const char *tests, const char *expected) {
    g_autoptr(GBytes) frame = bytes_of(code);
    g_autoptr(GBytes) donor = bytes_of(tests);
    g_autoptr(GBytes) mixed = test_parts_mix(path, frame, donor);
    g_autofree char *text = bytes_as_string(mixed);
    g_assert_cmpstr(text, ==, expected);
}

static void check_code(const char *path, const char *source, const char *expected) {
    check_mix(path, source, "", expected);
    check_mix(path, source, source, source);
}

static void test_rust(void) {
    check_code("a.rs",
               "fn a() {} // note\n\n// Tests.\n#[cfg(test)]\nmod tests {\n"
               "    #[test] fn b() { f('}', \"}\", \"two\n lines\"); /* } */ }\n}\nfn c() {}\n",
               "fn a() {} // note\nfn c() {}\n");
    check_code("a.rs", "fn a() {}\n#[ignore]\n#[tokio::test]\nfn b() -> Result<(), E>\n{\n}\n",
               "fn a() {}\n");
    check_code("a.rs", "use a;\n#[cfg(all(unix, test))]\nuse b::{c, d};\n#[cfg(test)] mod e;\n",
               "use a;\n");
    check_code("a.rs", "struct A {\n    #[cfg(test)]\n    b: u8,\n    c: u8,\n}\n",
               "struct A {\n    c: u8,\n}\n");
    const char *no_tests = "#[cfg(not(test))]\nfn a() {}\n#[cfg(feature = \"test\")]\nfn b() {}\n"
                           "// #[test]\nfn c() { \"#[test]\" }\n#[cfg(any(test, unix))]\nfn d() {}";
    check_code("a.rs", no_tests, no_tests);
    g_assert_true(test_parts_are_marked("a.rs"));
    g_assert_false(test_parts_are_marked("a.py"));
}

static void test_other_languages(void) {
    check_code("a.py",
               "A = 1\n\n@mark.parametrize('n', [\n(1),\n])\ndef test_a(n):\n    b = '''\nc'''\n\n"
               "    assert n\n\ndef d():\n    '''>>> d()'''\n    pass\n"
               "class E(unittest.TestCase):\n    f = 1\n",
               "A = 1\n\ndef d():\n    pass\n");
    check_code("a.rb", "def a\nend\nclass B < Minitest::Test\n  def test_c\n  end\nend\nd\n",
               "def a\nend\nd\n");
    check_code("a.cpp", "int a() { return 1; }\nTEST(B, C)\n{\n    { a(); }\n}\nint d;\n",
               "int a() { return 1; }\nint d;\n");
    check_code("a.c", "int a;\nstatic void b(void **state) {\n}\nint main(void) {}\n",
               "int a;\nint main(void) {}\n");
    check_code("A.java", "class A {\n  @Disabled(\"a\")\n  @Test\n  void b() {}\n  int c;\n}\n",
               "class A {\n  int c;\n}\n");
    check_code("a.js", "a()\ntest.each([{}])('b', () => c(1))\nit('d', () => {\n});\n/e/.test(f)\n",
               "a()\n/e/.test(f)\n");
    check_code("a.ts", "a()\nif (import.meta.vitest) {\n  const b = 1\n}\n", "a()\n");
}

static void test_self_test_in_c(void) {
    check_code("a.c",
               "int a;\n#if defined(A_TEST_MAIN)\n#  ifdef B\nint b;\n#  else\n#  endif\n"
               "/*\n#endif */ int c;\n#endif /* A */\nint d;\n"
               "  # ifdef SELFTEST\r\nint main(void) {}\n#endif\nint e;\n",
               "int a;\nint d;\nint e;\n");
    const char *no_tests[] = {"#ifdef TEST_VERBOSE\nint a;\n#endif\nint main(void) {}\n",
                              "#ifndef TEST\nint main(void) {}\n#endif\n",
                              "#if !defined(TEST)\nint main(void) {}\n#endif\n",
                              "#ifdef LATEST\nint main(void) {}\n#endif\n",
                              "#ifdef TEST\nint main(void) {}\n#else\nint a;\n#endif\n",
                              "#ifdef TEST\nint main(void) {}\n#"};
    for (size_t i = 0; i < G_N_ELEMENTS(no_tests); i++)
        check_code("a.c", no_tests[i], no_tests[i]);
}

static void test_mixing(void) {
    /* One test is new, one is edited and one is deleted. */
    check_mix("a.rs", "fn a() {2}\n#[test] fn n() {}\nfn b() {2}\n#[test] fn e() {2}\n",
              "fn a() {1}\nfn b() {1}\n#[test] fn e() {1}\n#[test] fn d() {}\n",
              "fn a() {2}\nfn b() {2}\n#[test] fn e() {1}\n#[test] fn d() {}\n");
    /* A renamed test keeps its place. */
    check_mix("a.rs", "mod m {\n#[test] fn new() {}\n}\n#[test] fn z() {}\n",
              "mod m {\n#[test] fn old() {}\n}\n#[test] fn z() {}\n",
              "mod m {\n#[test] fn old() {}\n}\n#[test] fn z() {}\n");
    check_mix("a.rs", "fn a() {2}\n", "fn a() {1}\n\n#[cfg(test)]\nmod tests {}\n",
              "fn a() {2}\n\n#[cfg(test)]\nmod tests {}\n");
    check_mix("a.rs", "fn a() {2} #[test] fn b() {2}", "fn a() {1} #[test] fn b() {1}",
              "fn a() {2} #[test] fn b() {1}");
}

static void test_comparing(void) {
    g_autoptr(GBytes) before = bytes_of("fn a() {1}\n#[test] fn b() {1}\n");
    g_autoptr(GBytes) fixed = bytes_of("fn a() {2}\n#[test] fn b() {1}\n");
    g_autoptr(GBytes) ignored = bytes_of("fn a() {1}\n\n// Later.\n#[ignore] #[test] fn b() {1}\n");
    TestEdit edit = test_parts_compare("a.rs", before, fixed);
    g_assert_true(edit.code && !edit.tests);
    edit = test_parts_compare("a.rs", before, ignored);
    g_assert_true(!edit.code && edit.tests);
    edit = test_parts_compare("a.rs", before, NULL);
    g_assert_true(edit.code && edit.tests);
}

static void check_edit(const char *path, const char *before, const char *after, TestEdit expected) {
    g_autoptr(GBytes) old = before ? bytes_of(before) : NULL;
    g_autoptr(GBytes) new = after ? bytes_of(after) : NULL;
    TestEdit edit = test_parts_compare(path, old, new);
    g_assert_cmpint(edit.tests, ==, expected.tests);
    g_assert_cmpint(edit.code, ==, expected.code);
}

static void test_package_json(void) {
    const char *path = "a/package.json";
    const char *first = "{\"main\": \"a.js\", \"jest\": {\"bail\": 1}}";
    check_edit(path, first, "{\"main\": \"b.js\", \"jest\": {\"bail\": 1}}", (TestEdit){.code = 1});
    check_edit(path, first, "{\"main\": \"a.js\"}", (TestEdit){.tests = 1});
    check_edit(path, first, "{\"main\": \"b.js\"}", (TestEdit){1, 1});
    check_edit(path, first, "{\"main\": ", (TestEdit){.tests = 1});
    check_edit(path, first, NULL, (TestEdit){.tests = 1});
    check_edit(path, NULL, "{\"type\": \"module\"}", (TestEdit){.code = 1});
    check_mix(path, "{\n  \"jest\": {},\n  \"main\": \"b.js\"\n}\n", first,
              "{\n  \"jest\": {\n    \"bail\": 1\n  },\n  \"main\": \"b.js\"\n}\n");
}

#define POM(text)                                                                                  \
    "<?xml version='1.0' encoding='ISO-8859-1'?>\n<project><!-- \xe9 -->" text "\n</project>\n"
#define PLUGINS(text) "\n  <build><plugins>" text "</plugins></build>"
#define SUREFIRE                                                                                   \
    "<plugin><artifactId>maven-surefire-plugin</artifactId>"                                       \
    "<configuration><argLine>${flags}</argLine></configuration></plugin>"
#define COMPILER(text) "<plugin><artifactId>maven-compiler-plugin</artifactId>" text "</plugin>"
#define DEPENDENCY(text)                                                                           \
    "<dependencies><dependency><artifactId>a</artifactId>" text "</dependency></dependencies>"

static void test_pom(void) {
    const char *path = "pom.xml";
    check_edit(path, POM("<a/>"), POM("<a/>" PLUGINS(SUREFIRE)), (TestEdit){.tests = 1});
    check_edit(path, POM(PLUGINS(SUREFIRE)), POM(PLUGINS(SUREFIRE COMPILER(""))),
               (TestEdit){.code = 1});
    check_edit(path, POM("<properties><flags>-ea</flags></properties>" PLUGINS(SUREFIRE)),
               POM("<properties><flags>-da</flags></properties>" PLUGINS(SUREFIRE)),
               (TestEdit){.tests = 1});
    check_edit(path, POM("<properties><flags>1</flags></properties>"),
               POM("<properties><flags>2</flags></properties>"), (TestEdit){.code = 1});
    check_edit(path, POM(DEPENDENCY("<scope>test</scope>")), POM(DEPENDENCY("")),
               (TestEdit){.code = 1});
    check_edit(path, POM("<a/>"), POM("<a>"), (TestEdit){.tests = 1});
    check_mix(path, POM("<a>2</a>" PLUGINS(SUREFIRE)), POM("<a>1</a>"), POM("<a>2</a>"));
    check_mix(path, POM("<a>2</a>"), POM(PLUGINS(COMPILER("<b/><testExcludes/>") SUREFIRE)),
              "<?xml version='1.0' encoding='ISO-8859-1'?>\n<project><!-- \xe9 --><a>2</a><!-- "
              "\xe9 -->" PLUGINS(COMPILER("<testExcludes/>") SUREFIRE) "\n</project>\n");
    check_mix(path, POM("<a/><properties/>"), POM("<a/><properties><b/><argLine/></properties>"),
              POM("<a/><properties><argLine/></properties>"));
}

static void test_sources_that_are_cut_off(void) {
    const char *paths[] = {"a.rs", "a.py", "a.rb", "a.cpp", "a.js"};
    const char text[] = "\xff\0#[test] fn a() { \"\\\ndef test_b(\n  '''>>> \n''')\n"
                        "describe c do\n  TEST(\nend\ntest(`\\";
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        for (size_t size = 0; size < sizeof text; size++) {
            g_autoptr(GBytes) source = g_bytes_new(text, size);
            g_autoptr(GBytes) same = test_parts_mix(paths[i], source, source);
            g_assert_true(g_bytes_equal(source, same));
        }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/test-parts/rust", test_rust);
    g_test_add_func("/test-parts/other-languages", test_other_languages);
    g_test_add_func("/test-parts/self-test-in-c", test_self_test_in_c);
    g_test_add_func("/test-parts/mixing", test_mixing);
    g_test_add_func("/test-parts/comparing", test_comparing);
    g_test_add_func("/test-parts/package-json", test_package_json);
    g_test_add_func("/test-parts/pom", test_pom);
    g_test_add_func("/test-parts/sources-that-are-cut-off", test_sources_that_are_cut_off);
    return g_test_run();
}

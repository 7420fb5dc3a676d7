/* Which statement of a test has failed. */
#include "lang/test_site.h"

#include "util/util.h"

static void check(const char *path, const char *text, int64_t line, const char *expected) {
    g_autoptr(GBytes) source = g_bytes_new_static(text, strlen(text));
    g_autofree char *statement = test_site_statement(path, source, line);
    g_assert_cmpstr(statement, ==, expected);
}

static void test_statements(void) {
    check("a.go", "if a {\n\tt.Fatal(\"no (\", b) // why (\n}\n", 2, "t.Fatal(\"no (\",b)");
    check("a.py", "self.assertIn(  # why\n    a, [1,\n 2])\nb()\n", 1, "self.assertIn(a,[1,2])");
    check("a.rs", "\r\nassert_eq!(a /* b */, ')');\r\nc();", 2, "assert_eq!(a,')');");
    check("a.c", "a(\"\xff", 1, "a(\"\xef\xbf\xbd");
    check("a.c", "a();\n", 2, NULL);
    check("a.c", "", 1, NULL);
}

static void test_limits(void) {
    check("a.py", "a(\n1\n2\n3\n4\n5\n6\n7\n8\n9\n0\n)", 1, "a(123456789");
    g_autofree char *letters = g_strnfill(2000, 'b');
    g_autofree char *call = g_strdup_printf("a('%s')", letters);
    check("a.py", call, 1, "a(");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/test-site/statements", test_statements);
    g_test_add_func("/test-site/limits", test_limits);
    return g_test_run();
}

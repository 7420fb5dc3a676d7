/* What afid reads from names and settings. */
#include "paths.h"
#include "settings.h"
#include "text.h"
#include "tools.h"

static void test_tools(void) {
    static const struct {
        const char *path;
        ToolRole role;
    } table[] = {
        {"/usr/bin/x86_64-linux-gnu-gcc-12", TOOL_COMPILER},
        {"/usr/bin/x86_64-w64-mingw32-g++-posix", TOOL_COMPILER},
        {"/usr/bin/x86_64-linux-gnu-ld.bfd", TOOL_COMPILER},
        {"/opt/arm/bin/arm-none-eabi-as", TOOL_COMPILER},
        {"/usr/bin/x86_64-linux-gnu-gcc-ar-12", TOOL_PACKER},
        {"/usr/bin/ccache", TOOL_CACHE},
        {"/usr/bin/clang-format", TOOL_NONE},
        {"/home/me/compiler/cc", TOOL_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        g_assert_cmpint(tool_role(table[i].path), ==, table[i].role);
}

static void test_paths(void) {
    g_assert_true(path_is_system("/usr/local/include/x.h"));
    g_assert_false(path_is_system("/usr/src/app/x.c"));
    g_assert_false(path_is_system("/library/x.c"));
    g_assert_false(path_is_system("/dev/shm/x"));
    g_assert_true(path_is_secret("/p/.env.local"));
    g_assert_false(path_is_secret("/p/token.h"));
    g_assert_null(path_below("/ab/c", "/a"));
}

static void test_sizes(void) {
    int64_t size = 0;
    g_assert_true(settings_parse_size("1.5 KiB", &size));
    g_assert_cmpint(size, ==, 1536);
    g_assert_true(settings_parse_size("256MB", &size));
    g_assert_cmpint(size, ==, 256 << 20);
    const char *bad[] = {"", "-1", "1,5M", "inf", "3 apples", "99999999999TB"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(settings_parse_size(bad[i], &size));
}

static void test_printable(void) {
    g_autofree char *text = text_printable("\033[2J\n\xff\xc3\xa9");
    g_assert_cmpstr(text, ==, "\\x1b[2J\\n\\xff\xc3\xa9");
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/names/tools", test_tools);
    g_test_add_func("/names/paths", test_paths);
    g_test_add_func("/names/sizes", test_sizes);
    g_test_add_func("/names/printable", test_printable);
    return g_test_run();
}

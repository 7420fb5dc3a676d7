/* What afid reads from names and settings. */
#include "base/paths.h"
#include "base/tools.h"
#include "lang/function_names.h"
#include "project/settings/settings_parts.h"
#include "util/text.h"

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
    g_assert_null(path_below("/ab/c", "/a"));
}

static void test_sizes(void) {
    const SettingKey key = {.type = SETTING_SIZE};
    g_auto(Value) size = {0};
    g_assert_true(value_parse(&key, "1.5 KiB", &size, NULL));
    g_assert_cmpint(size.number, ==, 1536);
    g_assert_true(value_parse(&key, "256MB", &size, NULL));
    g_assert_cmpint(size.number, ==, 256 << 20);
    const char *bad[] = {"", "-1", "1,5M", "inf", "3 apples", "99999999999TB"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(value_parse(&key, bad[i], &size, NULL));
}

static void test_printable(void) {
    g_autofree char *text = text_printable("\033[2J\n\xff\xc3\xa9");
    g_assert_cmpstr(text, ==, "\\x1b[2J\\n\\xff\xc3\xa9");
}

static void test_functions(void) {
    static const struct {
        char *file;
        char *function;
        const char *plain;
        const char *steady; /* if it differs */
    } table[] = {
        {"a.c", "parse.part.0.isra.0", "parse", NULL},
        {"a.c", "parse.cold", "parse", NULL},
        {"a.cc", "f(int) [clone .constprop.0]", "f", NULL},
        {"a.cc", "std::vector<int, A<int> > ns::(anonymous namespace)::top<int>(int)", "ns::top",
         NULL},
        {"a.cc", "Row::name[abi:cxx11]() const &", "Row::name", NULL},
        {"a.cc", "Table<((3)>(2)), void (*)(int)>::~Table()", "Table::~Table", NULL},
        {"a.cc", "decltype ({parm#1}+(1)) next<int>(int)", "next", NULL},
        {"a.cc", "Out& operator<< <int>(Out&, Box<int> const&)", "operator<<", NULL},
        {"a.cc", "Box::operator<(Box const&) const", "Box::operator<", NULL},
        {"a.cc", "Box::operator bool() const", "Box::operator bool", NULL},
        {"a.cc", "Box::operator()(int)", "Box::operator()", NULL},
        {"a.cc", "my_operator(int)", "my_operator", NULL},
        {"a.cc", "f(int)::{lambda(int)#2}::operator()(int) const", "f::{lambda}", NULL},
        {"a.cc", "auto f(int)::$_11::operator()<int>(int) const", "f::{lambda}", NULL},
        {"a.cc", "A::f() const::'lambda0'(int)::operator()(int) const", "A::f::{lambda}", NULL},
        {"a.cc", "f::{lambda}::operator()<int>", "f::{lambda}", NULL},
        {"a.rs", "app::util::Box<T>::at", "app::util::Box::at", "Box::at"},
        {"a.rs", "app::run::{{closure}}", "app::run::{{closure}}", "run::{{closure}}"},
        {NULL, "app::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef", "app::run::{{closure}}",
         "run::{{closure}}"},
        {NULL, "_$LT$app..Row$u20$as$u20$core..fmt..Debug$GT$::fmt::h0123456789abcdef",
         "<app::Row as core::fmt::Debug>::fmt", "<Row as Debug>::fmt"},
        {"a.go", "app/text.(*Row).Each.func2.1", "app/text.(*Row).Each.func", NULL},
        {"a.go", "main.At[...]", "main.At", NULL},
        {"A.java", "app.Main$Row.lambda$sum$3", "app.Main$Row.lambda$sum", "Row.lambda$sum"},
        {"A.java", "app.Main$2.<init>", "app.Main.<init>", "Main.<init>"},
        {"A.java", "app.Main.main", "app.Main.main", NULL},
        {"a.js", "Object.share [as split]", "share", NULL},
        {"a.js", "new Row", "new Row", NULL},
        {"a.js", "Object.<anonymous>", "Object.<anonymous>", NULL},
        {"a.py", "<listcomp>", "<listcomp>", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        Frame frame = {.function = table[i].function, .file = table[i].file};
        g_autofree char *plain = function_plain_name(&frame);
        g_autofree char *steady = function_steady_name(&frame);
        g_assert_cmpstr(plain, ==, table[i].plain);
        g_assert_cmpstr(steady, ==, table[i].steady ? table[i].steady : table[i].plain);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/names/tools", test_tools);
    g_test_add_func("/names/paths", test_paths);
    g_test_add_func("/names/sizes", test_sizes);
    g_test_add_func("/names/printable", test_printable);
    g_test_add_func("/names/functions", test_functions);
    return g_test_run();
}

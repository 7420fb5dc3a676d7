/* What a shell script makes of `./prog bad` exiting 2. */
#include "lang/languages/shell_idioms.h"

static void test_idioms(void) {
    static const struct {
        const char *script;
        Intent intent;
    } table[] = {
        {"./prog bad || failed=1", INTENT_FAILS},
        {"./prog bad >/dev/null 2>&1 || { echo no; exit 1; }", INTENT_FAILS},
        {"if ! ./prog bad; then\n  echo FAIL\nfi", INTENT_FAILS},
        {"if ./prog bad; then n=$((n+1)); else m=$((m+1)); fi", INTENT_FAILS},
        {"./prog bad && echo ok || echo FAIL", INTENT_FAILS},
        {"./prog bad\n[ $? -eq 0 ] || exit 1", INTENT_FAILS},
        {"./prog bad\nif [ $? -ne 0 ]; then exit 1; fi", INTENT_FAILS},
        {"./prog bad; test $? = 3 || exit 1", INTENT_FAILS},
        {"for x in good bad; do \"$PROG\" $x || rc=1; done", INTENT_FAILS},
        {"! ./prog good\n./prog \\\n  bad || exit 1", INTENT_FAILS},
        {"! ./prog bad", INTENT_EXPECTED},
        {"! ./prog bad 2> /dev/null || exit 1", INTENT_EXPECTED},
        {"./prog good || exit 1\n./prog bad && exit 1", INTENT_EXPECTED},
        {"./prog bad && { echo it passed; exit 1; }", INTENT_EXPECTED},
        {"if ./prog 'bad'; then echo \"should not pass\"; fi", INTENT_EXPECTED},
        {"if ! ./prog bad; then echo fine; else exit 1; fi", INTENT_EXPECTED},
        {"./prog bad || true", INTENT_EXPECTED},
        {"A=1 ./prog bad\n[ $? -eq 2 ] || exit 1", INTENT_EXPECTED},
        {"./prog bad || s=$?\ntest \"$s\" -ne 2 && exit 1", INTENT_EXPECTED},
        {"./prog bad\n[ $? -ne 0 ] || exit 1", INTENT_EXPECTED},
        {"./prog bad\nif [ $? -eq 0 ]; then fail; fi", INTENT_EXPECTED},
        {"out=$(./prog bad) && exit 1", INTENT_EXPECTED},
        {"(./prog bad) 2>/dev/null && exit 1", INTENT_EXPECTED},
        {"expect_fail ./prog bad", INTENT_EXPECTED},
        {"# ./prog bad || exit 1\necho ./prog bad\n./prog bad\n./other", INTENT_UNCHECKED},
        {"run ./prog bad", INTENT_UNKNOWN},
        {"./prog bad | sort", INTENT_PIPED},
        {"set -o pipefail; ./prog bad | sort", INTENT_UNKNOWN},
        {"./prog bad 2>&1 | grep -q usage || exit 1", INTENT_SEARCHED},
        {"for t in a prog; do ! ./$t bad || f=1; done; for t in b; do ./$t bad || f=1; done",
         INTENT_EXPECTED},
        {"for t in a; do ! ./$t bad || f=1; done; for t in *; do ./$t bad || f=1; done",
         INTENT_FAILS},
        {"run 2 ./prog bad", INTENT_EXPECTED},
        {"run 0 ./prog bad", INTENT_FAILS},
        {"until ./prog bad; do sleep 1; done", INTENT_EXPECTED},
        {"./prog bad || exit 1\n! ./prog bad", INTENT_UNKNOWN},
        {"./other bad || exit 1", INTENT_UNKNOWN},
    };
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    g_ptr_array_add(command, "./prog");
    g_ptr_array_add(command, "bad");
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        Intent intent = shell_intent_in_text(table[i].script, command, 2);
        if (intent != table[i].intent)
            g_test_fail_printf("%s: %d", table[i].script, intent);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/idioms", test_idioms);
    return g_test_run();
}

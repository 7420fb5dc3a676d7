/* What a mask replaces, and what it leaves. */
#include "model/mask/mask.h"
#include "util/files.h"

#define KEY "Zq81xLm02PfW77abQ9tt"
#define STAND_IN CREDENTIAL_STAND_IN

static GPtrArray *words_of(const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    GPtrArray *array = strings_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(array, g_strdup(*word));
    return array;
}

static Mask *mask_of(const char *variables) {
    Mask *mask = mask_new();
    g_autoptr(GPtrArray) entries = words_of(variables);
    mask_learn_variables(mask, entries);
    return mask;
}

static void check(Mask *mask, MaskReach reach, const char *text, const char *wanted) {
    g_autofree char *masked = g_strdup(text);
    mask_text(mask, reach, &masked);
    g_assert_cmpstr(masked, ==, wanted ? wanted : text);
}

static void test_values(void) {
    g_autoptr(Mask) mask =
        mask_of("API_TOKEN=" KEY " DB_PASSWORD=sunshine AUTH_URL=https://id.example.org/x "
                "USE_KEY=1 PASSWORD=p@ss/w0rd EDITOR=some-editor");
    check(mask, MASK_INPUT, "a" KEY KEY "b", "a" STAND_IN STAND_IN "b");
    check(mask, MASK_INPUT, "it is sunshine.", "it is " STAND_IN ".");
    check(mask, MASK_INPUT, "sunshines sunshine.c a/sunshine 1 some-editor", NULL);
    check(mask, MASK_INPUT, "https://id.example.org/x", NULL);
    check(mask, MASK_OUTPUT, "https://id.example.org/x", STAND_IN);
    check(mask, MASK_OUTPUT, "q=p%40ss%2Fw0rd", "q=" STAND_IN);
    check(mask, MASK_OUTPUT, "key Zq81xLm02PfW77...", "key " STAND_IN "...");
    check(mask, MASK_OUTPUT, "/v1/sunshine/x p%40ss/w0rd", "/v1/" STAND_IN "/x " STAND_IN);
    mask_spare_path(mask, "/home/me/sunshine/main.c");
    check(mask, MASK_OUTPUT, "sunshine", NULL);
}

static void test_arguments(void) {
    g_autoptr(Mask) mask = mask_new();
    g_autoptr(GPtrArray) words = words_of("cc -DSECRET=0xBEEF1234 -DPASSWORD=\"abc\" --pass "
                                          "s3cr3t-value -DMAX_TOKEN=100 s3cr3t-value");
    mask_learn_arguments(mask, words);
    g_assert_true(mask_arguments(mask, words));
    g_autofree char **vector = strings_as_vector(words);
    g_autofree char *joined = g_strjoinv(" ", vector);
    g_assert_cmpstr(joined, ==,
                    "cc -DSECRET=0x11111111 -DPASSWORD=\"" STAND_IN "\" --pass " STAND_IN
                    " -DMAX_TOKEN=100 " STAND_IN);
    g_assert_false(mask_arguments(mask, words));
}

static void test_weak_values(void) {
    g_autoptr(Mask) mask = mask_of("DB_PASSWORD=12345678 PIN_PASSWORD=4711");
    check(mask, MASK_INPUT, "0123456789abcdef 4711", NULL);
    check(mask, MASK_OUTPUT, "pin 4711", "pin " STAND_IN);
    g_autoptr(GPtrArray) words = words_of("opt --pass mem2reg -p out123 --token abc123xyz");
    g_autoptr(GBytes) code = g_bytes_new_static("passes: mem2reg", 15);
    mask_learn_arguments(mask, words);
    mask_settle_by_code(mask, code);
    mask_settle_by_path(mask, "/p/out123/a", "/p");
    mask_settle_by_path(mask, "/p/cache/abc123xyz", "/p");
    mask_arguments(mask, words);
    g_autofree char **vector = strings_as_vector(words);
    g_autofree char *joined = g_strjoinv(" ", vector);
    g_assert_cmpstr(joined, ==, "opt --pass mem2reg -p out123 --token " STAND_IN);
}

static void test_files(void) {
    static const char text[] = "# a comment\nexport TOKEN='" KEY "'\nHOST=db7.example.org\n"
                               "MODE=debug\n-----BEGIN CERTIFICATE-----\nMIIDdzCCAl2gAw4BAgIE8x\n";
    g_auto(Fd) fd = file_in_memory(text, strlen(text));
    g_autoptr(Mask) mask = mask_new();
    mask_learn_file(mask, fd, MASK_INPUT);
    check(mask, MASK_SECRET_FILE, text, NULL);
    check(mask, MASK_OUTPUT, "db7.example.org debug MIIDdzCCAl2gAw4BAgIE8x",
          STAND_IN " debug MIIDdzCCAl2gAw4BAgIE8x");
    check(mask, MASK_INPUT, KEY " db7.example.org", STAND_IN " db7.example.org");
    check(mask, MASK_SECRET_FILE, KEY, STAND_IN);
}

/* Wherever it stands in binary data, its fingerprint finds it, and nothing else moves. */
static void test_fingerprints(void) {
    g_autoptr(Mask) first = mask_of("API_TOKEN=" KEY);
    mask_learn_password(first, "typed-password");
    g_autoptr(GPtrArray) fingerprints = strings_new();
    mask_add_fingerprints(first, fingerprints);
    g_assert_cmpuint(fingerprints->len, ==, 1);
    g_autoptr(Mask) mask = mask_new();
    mask_learn_fingerprints(mask, fingerprints);
    for (int round = 0; round < 200; round++) {
        char data[100];
        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (char)g_test_rand_int_range(1, 256);
        size_t at = (size_t)g_test_rand_int_range(1, (int)(sizeof data - strlen(KEY) + 1));
        data[0] = '\0';
        memcpy(data + at, KEY, sizeof KEY - 1);
        g_autoptr(GString) bytes = g_string_new_len(data, sizeof data);
        g_assert_true(mask_string(mask, MASK_INPUT, bytes));
        memcpy(data + at, STAND_IN "----", sizeof KEY - 1);
        g_assert_cmpmem(bytes->str, bytes->len, data, sizeof data);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/mask/values", test_values);
    g_test_add_func("/mask/arguments", test_arguments);
    g_test_add_func("/mask/weak-values", test_weak_values);
    g_test_add_func("/mask/files", test_files);
    g_test_add_func("/mask/fingerprints", test_fingerprints);
    return g_test_run();
}

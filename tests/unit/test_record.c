/* Copying records, and their stored text. */
#include "sample_record.h"

#include "store/rows.h"

/* Between them, these have fields of every type. */
static const Schema *const schemas[] = {&fault_schema, &case_row_schema, &verdict_schema};

static void overwrite(char **slot, void *context G_GNUC_UNUSED) {
    **slot = '!';
}

static void test_copy_is_equal_and_shares_nothing(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++) {
        void *original = sample_record(schemas[i]);
        g_autofree char *before = record_to_text(schemas[i], original);
        void *copy = record_copy(schemas[i], original);
        record_each_text(schemas[i], original, overwrite, NULL);
        record_free(schemas[i], original);
        g_autofree char *after = record_to_text(schemas[i], copy);
        g_assert_cmpstr(after, ==, before);
        record_free(schemas[i], copy);
    }
}

/* Callers copy compound literals, whose arrays are NULL, and drafts that would not pass as JSON. */
static void test_copy_of_an_incomplete_record(void) {
    g_autoptr(Project) copy = record_copy(&project_schema, &(Project){.id = 7, .root = "../x"});
    g_assert_cmpint(copy->id, ==, 7);
    g_assert_cmpstr(copy->root, ==, "../x");
    g_assert_null(copy->identity);
    g_assert_cmpuint(copy->former_roots->len, ==, 0);
    g_assert_null(record_copy(&project_schema, NULL));
}

static void test_text_is_read_back(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++) {
        void *original = sample_record(schemas[i]);
        g_autofree char *text = record_to_text(schemas[i], original);
        void *read = record_from_text(schemas[i], text, NULL);
        assert_same_record(schemas[i], original, read);
        record_free(schemas[i], original);
        record_free(schemas[i], read);
    }
}

static void test_bad_text_names_its_field(void) {
    static const char *const samples[][2] = {{"{}", "\"root\""},
                                             {"{\"root\":\"/a/../b\"}", "\"root\""},
                                             {"{\"root\":\"/a\",\"id\":\"1\"}", "\"id\""},
                                             {"{\"root\":\"/a\",\"identity\":5}", "\"identity\""},
                                             {"[", "JSON object"}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(record_from_text(&project_schema, samples[i][0], &error));
        g_assert_error(error, AFID_ERROR, AFID_ERROR_DAMAGED);
        g_assert_nonnull(strstr(error->message, samples[i][1]));
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/record/copy", test_copy_is_equal_and_shares_nothing);
    g_test_add_func("/record/copy-incomplete", test_copy_of_an_incomplete_record);
    g_test_add_func("/record/text", test_text_is_read_back);
    g_test_add_func("/record/bad-text", test_bad_text_names_its_field);
    return g_test_run();
}

/* Seeded property tests of what is stored and read back. */
#include "case.h"
#include "eventlog.h"

static void test_any_bytes_survive_json(void) {
    for (int round = 0; round < 2000; round++) {
        g_autoptr(Frame) frame = frame_new();
        frame->file = g_malloc0(13);
        for (int i = 0; i < 12; i++)
            frame->file[i] = (char)(g_test_rand_bit() ? '%' : g_test_rand_int_range(1, 256));
        g_autofree char *text = record_to_text(&frame_schema, frame);
        g_autoptr(Frame) back = record_from_text(&frame_schema, text, NULL);
        g_assert_nonnull(back);
        g_assert_cmpstr(back->file, ==, frame->file);
    }
}

static void test_escaping_path_is_refused(void) {
    g_autoptr(GError) error = NULL;
    g_assert_null(record_from_text(&input_schema, "{\"path\": \"/a/../../etc\"}", &error));
    g_assert_error(error, AFID_ERROR, AFID_ERROR_DAMAGED);
}

/* The first start is left whole, and must come through whatever follows it. */
static void test_scribbled_log(void) {
    static EventLog log;
    for (int round = 0; round < 200; round++) {
        g_assert_cmpint(eventlog_create(&log, 1), ==, 0);
        StartFacts facts = {
            .pid = 7, .executable = "/p", .given_path = "p", .arguments = (char *[]){"p", NULL}};
        log.address.process = eventlog_add_start(&log, &facts);
        int first = (int)log.header->end;
        for (facts.pid = 8; facts.pid < 16; facts.pid++) {
            eventlog_add_start(&log, &facts);
            eventlog_add_exit(&log, facts.pid, 0);
        }
        for (int i = 0; i < round; i++)
            ((char *)log.header)[g_test_rand_int_range(first, (int)log.header->end)] =
                (char)g_test_rand_int();
        g_autoptr(Trace) trace = trace_read(log.address.fd, NULL);
        g_assert_nonnull(trace);
        g_assert_cmpint(trace->command->start.pid, ==, 7);
        g_assert_true(round > 0 || trace->processes->len == 9);
        eventlog_destroy(&log);
    }
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/formats/any-bytes", test_any_bytes_survive_json);
    g_test_add_func("/formats/escaping-path", test_escaping_path_is_refused);
    g_test_add_func("/formats/scribbled-log", test_scribbled_log);
    return g_test_run();
}

/* Seeded property tests of what is stored and read back. */
#include "capture/spool/spool.h"
#include "model/case.h"
#include "monitor/eventlog/eventlog.h"
#include "monitor/home/home.h"
#include "util/files.h"

#include <fcntl.h>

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

static char *publish_random_entry(int home, GBytes *bytes) {
    g_autoptr(SpoolWriter) writer = spool_writer_new(home, "1-1", NULL);
    g_autoptr(Entry) entry = entry_new();
    entry->cwd = g_strdup("/");
    entry->commit =
        spool_keep_bytes(writer, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    for (int i = g_test_rand_int_range(0, 9); i > 0; i--)
        g_ptr_array_add(entry->argv, g_strdup_printf("%c%%%c", g_test_rand_int_range(1, 256),
                                                     g_test_rand_int_range(1, 256)));
    g_assert_true(spool_publish(writer, entry, SPOOL_SYNC_LATER, NULL));
    return record_to_text(&entry_schema, entry);
}

/* An entry comes back whole, or is refused as damaged; a kept file that was cut is void. */
static void test_spool_entries(void) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_auto(Fd) home = home_open(folder);
    for (int round = 0; round < 30; round++) {
        g_autoptr(GBytes) bytes = g_bytes_new(&(guint32){g_test_rand_int()}, sizeof(guint32));
        g_autofree char *written = publish_random_entry(home, bytes);
        g_autoptr(GPtrArray) names = spool_list(home);
        g_assert_cmpuint(names->len, ==, 1);
        g_autoptr(SpoolReader) reader = spool_open(home, names->pdata[0], NULL);
        g_autofree char *read = record_to_text(&entry_schema, reader->entry);
        g_autoptr(GBytes) content = spool_content(reader, reader->entry->commit);
        g_assert_cmpstr(read, ==, written);
        g_assert_true(g_bytes_equal(content, bytes));

        g_auto(Fd) kept = openat(reader->folder, reader->entry->commit, O_WRONLY | O_CLOEXEC);
        g_auto(Fd) json = openat(reader->folder, "entry.json", O_WRONLY | O_CLOEXEC);
        g_assert_no_errno(ftruncate(kept, g_test_rand_int_range(0, sizeof(guint32))));
        g_assert_no_errno(ftruncate(json, g_test_rand_int_range(0, (int)strlen(written))));
        g_autoptr(GError) error = NULL;
        g_assert_null(spool_content(reader, reader->entry->commit));
        g_assert_null(spool_open(home, names->pdata[0], &error));
        g_assert_error(error, AFID_ERROR, AFID_ERROR_DAMAGED);
        spool_remove(home, names->pdata[0]);
    }
    tree_remove(AT_FDCWD, folder);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/formats/any-bytes", test_any_bytes_survive_json);
    g_test_add_func("/formats/escaping-path", test_escaping_path_is_refused);
    g_test_add_func("/formats/scribbled-log", test_scribbled_log);
    g_test_add_func("/formats/spool", test_spool_entries);
    return g_test_run();
}

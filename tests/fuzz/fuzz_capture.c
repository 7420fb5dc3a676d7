/* Feeds the readers of the event log and of the spool.
 *
 * The log is a sound one, of a build and a crash, on which the input scribbles: each five bytes are
 * a place, a way of writing, and a value. If the input starts with a brace, it is an entry.json. */
#include "capture/capture.h"
#include "lang/lang.h"
#include "monitor/eventlog/eventlog.h"
#include "monitor/home/home.h"
#include "util/files.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

#define RUN "1-1"

enum {
    SCRIBBLE_SIZE = 5,
    FIRST_PID = 1 << 22, /* no process has it */
};

static char *folder;
static int home;

static char *path_of(const char *name) {
    return g_build_filename(folder, name, NULL);
}

static void clean_up(void) {
    tree_remove(AT_FDCWD, folder);
}

static void set_up(void) {
    static const char *const names[] = {"prog.c", "prog", "in.txt"};
    folder = g_dir_make_tmp(NULL, NULL);
    g_assert(chdir(folder) == 0 && atexit(clean_up) == 0);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert(g_file_set_contents_full(names[i], "\177ELF", -1, 0, 0755, NULL));
    g_autofree char *path = path_of("home");
    home = home_open(path);
}

static void add_path(EventLog *log, EventType type, const char *name) {
    g_autofree char *path = path_of(name);
    LogEvent *event = eventlog_add(log, type, 0, path, strlen(path) + 1);
    event->stamp = stamp_of_path(AT_FDCWD, path, 0);
}

static void start(EventLog *log, int pid, const char *program, unsigned role) {
    StartContext around = {.inherited = {.input = {.mode = S_IFIFO, .inode = 5},
                                         .terminal = {.mode = S_IFCHR, .inode = 6}}};
    g_strlcpy(around.directory, folder, sizeof around.directory);
    log->address.process = eventlog_add_start(
        log, &(StartFacts){pid, program, program, (char *[]){"p", "in.txt", NULL},
                           (char *[]){"A=b", NULL}, role, 0, &around});
}

static void add_streams(EventLog *log) {
    struct {
        LogValues head;
        struct timespec value;
    } time = {{.size = sizeof(struct timespec)}, {1, 2}};
    LogSocket socket = {.peer = {.raw.ss_family = AF_INET, .size = sizeof(struct sockaddr_in)},
                        .has_carried = true};
    eventlog_add(log, EVENT_INPUT, 0, "piped", 5)->stamp = (Stamp){.mode = S_IFIFO, .inode = 5};
    eventlog_add(log, EVENT_TYPED, 2, "? yes\n", 6)->stamp = (Stamp){.mode = S_IFCHR, .inode = 6};
    eventlog_add(log, EVENT_VALUES, CLOCK_REALTIME, &time, sizeof time);
    eventlog_add(log, EVENT_SOCKET, SOCKET_CONNECTED, &socket, sizeof socket)->stamp.inode = 7;
    eventlog_add(log, EVENT_RECEIVED, 0, "reply", 5)->stamp.inode = 7;
    eventlog_add(log, EVENT_LOOKUP, 0, &(LogLookup){.count = 1, .name = "far"}, sizeof(LogLookup));
    eventlog_add(log, EVENT_REPORT, REPORT_ASSERTION, "n > 0", 6);
}

static void write_log(EventLog *log) {
    g_autofree char *program = path_of("prog");
    g_assert(eventlog_create(log, 1) == 0);
    log->header->flags |= LOG_SAW_TOOL;
    log->header->status = SIGABRT;
    log->header->input = (Stamp){.mode = S_IFIFO, .inode = 5};
    log->header->max_size = log->header->max_input = 1 << 20;
    g_snprintf(log->header->home, sizeof log->header->home, "%s/home", folder);
    start(log, FIRST_PID, "/usr/bin/make", TOOL_NONE);
    EventId make = log->address.process;
    start(log, FIRST_PID + 1, "/usr/bin/gcc", TOOL_COMPILER);
    add_path(log, EVENT_READ, "prog.c");
    add_path(log, EVENT_WRITE, "prog");
    log->address.process = make;
    eventlog_add_exit(log, FIRST_PID + 1, 0);
    start(log, FIRST_PID + 2, program, TOOL_NONE);
    add_path(log, EVENT_READ, "in.txt");
    add_path(log, EVENT_LIST, "");
    eventlog_add(log, EVENT_ENTRY, 0, "in.txt", 7);
    add_path(log, EVENT_PROBE, "absent");
    add_streams(log);
    log->address.process = make;
    eventlog_add_exit(log, FIRST_PID + 2, SIGABRT);
}

static void scribble(EventLog *log, const uint8_t *bytes, size_t size) {
    size_t fields = offsetof(LogHeader, home);
    size_t events = log->header->end - sizeof(LogHeader);
    for (; size >= SCRIBBLE_SIZE; bytes += SCRIBBLE_SIZE, size -= SCRIBBLE_SIZE) {
        size_t place = (bytes[0] | (size_t)bytes[1] << CHAR_BIT) % (fields + events);
        char *at =
            (char *)log->header + (place < fields ? place : place - fields + sizeof(LogHeader));
        size_t length = (size_t)1 << bytes[2] % 4;
        memset(at, bytes[4], length);
        at[0] = (char)bytes[3];
    }
}

/* What the daemon does with an entry before it looks at its files. */
static bool read_entry(const char *name) {
    g_autoptr(SpoolReader) reader = spool_open(home, name, NULL);
    if (!reader)
        return false;
    Entry *entry = reader->entry;
    FOR_EACH (const Case, test_case, entry->cases) {
        g_free(case_key(test_case));
        g_free(failure_signature(test_case->failure, case_program(test_case), test_case->argv));
        g_free(failure_summary(test_case->failure, case_program(test_case)));
        g_bytes_unref(spool_content(reader, test_case->stdin_content));
    }
    if (entry->system) {
        SpoolJoin *join = spool_join_new(home, entry->system);
        spool_join_add(join, name, entry);
        g_assert(entry_check(join->reader->entry, NULL));
        spool_join_free(join);
    }
    return true;
}

static void record(int log_fd, bool is_sound) {
    g_autoptr(Trace) trace = trace_read(log_fd, NULL);
    g_autoptr(Settings) settings = settings_load(NULL);
    g_autoptr(SpoolWriter) writer = spool_writer_new(home, RUN, NULL);
    g_autoptr(Entry) entry = trace ? capture_entry(trace, settings, writer, -1) : NULL;
    g_assert(!is_sound || (entry && entry->build && entry->cases->len == 1));
    if (entry && spool_publish(writer, entry, SPOOL_SYNC_LATER, NULL) &&
        g_getenv("AFID_FUZZ_SEED")) {
        g_autofree char *text = record_to_text(&entry_schema, entry);
        g_assert(g_file_set_contents(g_getenv("AFID_FUZZ_SEED"), text, -1, NULL));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!folder)
        set_up();
    if (size > 0 && bytes[0] == '{') {
        g_mkdir_with_parents("home/" HOME_SPOOL "/" RUN, 0700);
        g_file_set_contents_full("home/" HOME_SPOOL "/" RUN "/entry.json", (const char *)bytes,
                                 (gssize)size, 0, 0600, NULL);
    } else {
        static EventLog log;
        write_log(&log);
        scribble(&log, bytes, size);
        record(log.address.fd, size < SCRIBBLE_SIZE);
        eventlog_destroy(&log);
    }
    g_autoptr(GPtrArray) names = spool_list(home);
    FOR_EACH (const char, name, names) {
        bool is_read = read_entry(name);
        g_assert(is_read || size >= SCRIBBLE_SIZE || bytes[0] == '{');
        spool_remove(home, name);
    }
    return 0;
}

/* Takes the stacks of the exceptions and signals that the command catches (CaughtFailure). */
#include "init.h"

#include "lang/languages/cxx.h"

#include <sys/ptrace.h>
#include <sys/uio.h>

enum {
    MAX_CAUGHT = 10000,
    MAX_TYPE_NAME = 1000
};

char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

static int results_fd = -1;

void caught_prepare(const SandboxJob *job) {
    g_autofree char *path = g_strconcat(job->root ? job->root : "", job->results_file, NULL);
    results_fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

void caught_redirect_output(const SandboxJob *job) {
    if (g_strcmp0(job->results_file, SANDBOX_TEST_OUTPUT) == 0)
        dup2(results_fd, STDOUT_FILENO);
}

/* The number of the line that the results have reached. */
static int64_t current_line(void) {
    static int64_t line = 1;
    static off_t offset;
    char bytes[1 << 16];
    for (ssize_t count; (count = pread(results_fd, bytes, sizeof bytes, offset)) > 0;
         offset += count)
        for (ssize_t i = 0; i < count; i++)
            line += bytes[i] == '\n';
    return line;
}

static void take_stack(int thread, CaughtFailure *caught) {
    static StackReader *reader;
    reader = reader ? reader : stack_reader_new();
    stack_reader_take(reader, thread, false, caught->frames);
}

/* Only the last of those at one line can be what the framework goes on to report. */
static CaughtFailure *add_caught(int thread, SandboxReport *report) {
    GPtrArray *all = report->caught;
    int64_t line = current_line();
    if (all->len > 0 && ((CaughtFailure *)all->pdata[all->len - 1])->line == line)
        g_ptr_array_remove_index(all, all->len - 1);
    if (all->len >= MAX_CAUGHT)
        return NULL;
    CaughtFailure *caught = caught_failure_new();
    caught->line = line;
    g_ptr_array_add(all, caught);
    take_stack(thread, caught);
    return caught;
}

void caught_note_signal(int thread, int signal, bool has_overflowed, SandboxReport *report) {
    CaughtFailure *caught = add_caught(thread, report);
    if (!caught)
        return;
    caught->signal = signal;
    caught->overflow = has_overflowed;
}

static char *read_type_name(int thread, void *address) {
    char name[MAX_TYPE_NAME + 1] = "";
    process_vm_readv(thread, &(struct iovec){name, MAX_TYPE_NAME}, 1,
                     &(struct iovec){address, MAX_TYPE_NAME}, 1, 0);
    /* gcc puts a star before the name of a type that is local to its file. */
    return demangle(name + (*name == '*'), NULL, NULL, NULL);
}

/* Returns where the thread has the name of the type that it throws, or NULL if it has stopped at
 * another signal. */
static void *thrown_type(int thread) {
    siginfo_t signal = {0};
    ptrace(PTRACE_GETSIGINFO, thread, NULL, &signal);
    return signal.si_signo == SANDBOX_THROW_SIGNAL && signal.si_code == SI_QUEUE
               ? signal.si_value.sival_ptr
               : breakpoint_thrown_type(thread);
}

static void drop_announcing_frames(GPtrArray *frames) {
    guint count = 0;
    FOR_EACH (const Frame, frame, frames)
        if (frame->module && g_str_has_suffix(frame->module, "/" SANDBOX_THROW_LIBRARY))
            count = frame_index + 1;
    g_ptr_array_remove_range(frames, 0, count);
}

bool caught_note_throw(int thread, SandboxReport *report) {
    void *type = thrown_type(thread);
    CaughtFailure *caught = type ? add_caught(thread, report) : NULL;
    if (caught) {
        caught->type = read_type_name(thread, type);
        drop_announcing_frames(caught->frames);
    }
    return type != NULL;
}

/* The cause of a wrapper is taken to be the last other exception of its thread. */
bool caught_note_cause(int thread, SandboxReport *report) {
    static GHashTable *newest; /* by thread: a CaughtFailure */
    void *type = thrown_type(thread);
    if (!type)
        return false;
    if (!newest)
        newest = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)caught_failure_free);
    g_autoptr(CaughtFailure) thrown = caught_failure_new();
    thrown->type = read_type_name(thread, type);
    g_autofree char *wrapper = cxx_wrapper_type(thrown->type);
    if (wrapper) {
        caught_failure_free(report->cause);
        report->cause = record_copy(&caught_failure_schema,
                                    g_hash_table_lookup(newest, GINT_TO_POINTER(thread)));
        return true;
    }
    take_stack(thread, thrown);
    drop_announcing_frames(thrown->frames);
    g_hash_table_replace(newest, GINT_TO_POINTER(thread), g_steal_pointer(&thrown));
    return true;
}

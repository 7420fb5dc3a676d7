/* Finds the loop in which a command hangs: the innermost function that never returns.
 *
 * A loop calls many functions, so one stack says little. This samples several, and keeps the outer
 * frames that all share. But a callee that takes nearly all the time is in every sample too. So the
 * code that would run after the innermost shared frame is overwritten with traps. If the thread
 * meets one, its stack there is one more sample. The command is killed afterwards in any case. */
#include "init.h"

#include "base/proc.h"

#include <poll.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

enum {
    SAMPLES = 24,
    PAUSE_MS = 5,
    MAX_WAIT_MS = 200, /* for a thread to stop, which it does not in state D */
    MAX_TRAP_ROUNDS = 64,
    PATIENCE_SHARE = 10, /* a function may take this part of the time bound to return */
    MAX_STRETCH = 10,    /* of that time, while the thread waits for a processor */
    MEMORY_SHARE = 4,    /* the command may exceed its memory limit by this part meanwhile */
};

/* An instruction that faults, and so stops the thread at its own address. */
#if defined(__x86_64__)
enum {
    TRAP_BYTE = 0xf4, /* hlt */
    TRAP_SIZE = 1,
    TRAP_SIGNAL = SIGSEGV,
    TRAP_CODE = SI_KERNEL
};
#else
enum {
    TRAP_BYTE = 0, /* udf */
    TRAP_SIZE = 4,
    TRAP_SIGNAL = SIGILL,
    TRAP_CODE = ILL_ILLOPC
};
#endif

typedef struct {
    const SandboxJob *job;
    StackReader *reader;
    int thread;        /* the busiest */
    int64_t ran;       /* its processor time */
    int signal;        /* that it is stopped at, and gets when it goes on */
    GPtrArray *shared; /* the frames that all samples have */
} Search;

static int64_t time_run(int thread) {
    char text[96] = "";
    proc_read(thread, "schedstat", text, sizeof text);
    return g_ascii_strtoll(text, NULL, 10);
}

static void compare_thread(int thread, void *context) {
    Search *search = context;
    int64_t ran = time_run(thread);
    if (ran >= search->ran) {
        search->thread = thread;
        search->ran = ran;
    }
}

/* Returns whether the thread has stopped since it last went on. */
static bool has_stopped(Search *search) {
    int status = 0;
    if (waitpid(search->thread, &status, WNOHANG | __WALL) <= 0 || !WIFSTOPPED(status))
        return false;
    search->signal = status >> 16 ? 0 : WSTOPSIG(status);
    return true;
}

static bool stop(Search *search) {
    bool is_asked = ptrace(PTRACE_INTERRUPT, search->thread, NULL, NULL) == 0;
    for (int waited = 0; is_asked && waited < MAX_WAIT_MS; waited++) {
        if (has_stopped(search))
            return true;
        poll(NULL, 0, 1);
    }
    return false;
}

static void go_on(const Search *search) {
    ptrace(PTRACE_CONT, search->thread, NULL, (long)search->signal);
}

static bool has_memory_left(const Search *search) {
    int64_t limit = search->job->max_memory;
    return usage_measure().memory - limit < limit / MEMORY_SHARE;
}

static const Frame *outer_frame(const GPtrArray *frames, guint depth) {
    return frames->pdata[frames->len - 1 - depth];
}

/* Takes the stack of the stopped thread, and drops the shared frames that it lacks. */
static void add_sample(Search *search) {
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func((GDestroyNotify)frame_free);
    stack_reader_take(search->reader, search->thread, false, taken);
    GPtrArray *frames = search->shared;
    guint count = 0;
    while (count < MIN(frames->len, taken->len) &&
           g_strcmp0(outer_frame(frames, count)->function, outer_frame(taken, count)->function) ==
               0)
        count++;
    if (taken->len > 0)
        g_ptr_array_remove_range(frames, 0, frames->len - count);
}

/* Writes a byte of the thread's code, and returns the one that was there. */
static guint8 exchange_byte(int thread, uint64_t address, guint8 byte) {
    uint64_t start = address - address % sizeof(long);
    union {
        long word;
        guint8 bytes[sizeof(long)];
    } code = {ptrace(PTRACE_PEEKTEXT, thread, start, NULL)};
    guint8 former = code.bytes[address - start];
    code.bytes[address - start] = byte;
    ptrace(PTRACE_POKETEXT, thread, start, code.word);
    return former;
}

static bool is_at_trap(const Search *search) {
    siginfo_t signal = {0};
    return search->signal == TRAP_SIGNAL &&
           ptrace(PTRACE_GETSIGINFO, search->thread, NULL, &signal) == 0 &&
           signal.si_code == TRAP_CODE;
}

/* Lets the stopped thread run. Returns true if it is stopped again, at a trap. */
static bool runs_into_trap(Search *search) {
    int64_t patience = search->job->time_bound / PATIENCE_SHARE;
    int64_t started = clock_now(CLOCK_MONOTONIC);
    int64_t ran = time_run(search->thread);
    go_on(search);
    for (;;) {
        poll(NULL, 0, PAUSE_MS);
        if (has_stopped(search)) {
            if (is_at_trap(search))
                return true;
            go_on(search);
        }
        int64_t elapsed = clock_now(CLOCK_MONOTONIC) - started;
        int64_t used = time_run(search->thread) - ran;
        bool is_ready = proc_stat(search->thread).state == 'R';
        if ((is_ready ? used : elapsed) > patience || elapsed / MAX_STRETCH > patience ||
            (used > 0 && !has_memory_left(search)))
            return false;
    }
}

/* Whether the stopped thread leaves the frame that has `depth` others outside it. If so, it is
 * stopped again where it did, and its code is as before. */
static bool leaves_frame(Search *search, guint depth) {
    g_autoptr(GArray) exits =
        stack_reader_find_exits(search->reader, search->thread, depth, TRAP_SIZE);
    g_autofree guint8 *code = g_new(guint8, exits->len);
    for (guint i = 0; i < exits->len; i++)
        code[i] = exchange_byte(search->thread, g_array_index(exits, uint64_t, i), TRAP_BYTE);
    if (exits->len == 0 || !runs_into_trap(search))
        return false;
    for (guint i = 0; i < exits->len; i++)
        exchange_byte(search->thread, g_array_index(exits, uint64_t, i), code[i]);
    search->signal = 0;
    return true;
}

/* The loop of an interpreter says nothing of the script that it runs. */
static bool has_project_code(const GPtrArray *frames) {
    FOR_EACH (const Frame, frame, frames)
        if (frame->module && !path_is_system(frame->module))
            return true;
    return false;
}

/* In a recursion, a deeper call of the same function meets the trap, and the sample drops nothing.
 * So each round tries a frame further out. */
static void drop_returning_frames(Search *search) {
    guint depth = search->shared->len;
    for (int round = 0; round < MAX_TRAP_ROUNDS && depth > 1 && leaves_frame(search, depth - 1);
         round++) {
        add_sample(search);
        depth = MIN(depth - 1, search->shared->len);
    }
}

void hang_locate(const SandboxJob *job, int command, SandboxReport *report) {
    g_autoptr(StackReader) reader = stack_reader_new();
    Search search = {job, reader, command, .shared = report->frames};
    proc_each_thread(command, compare_thread, &search);
    /* A program with LeakSanitizer is not traced yet. */
    ptrace(PTRACE_SEIZE, search.thread, NULL, NULL);
    if (!stop(&search))
        return;
    g_ptr_array_set_size(report->frames, 0);
    stack_reader_take(reader, search.thread, false, report->frames);
    for (int i = 1; i < SAMPLES && has_memory_left(&search); i++) {
        go_on(&search);
        poll(NULL, 0, PAUSE_MS);
        if (!stop(&search))
            return;
        add_sample(&search);
    }
    if (has_project_code(search.shared))
        drop_returning_frames(&search);
}

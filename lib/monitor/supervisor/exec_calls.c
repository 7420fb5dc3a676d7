/* Notes a program's start at its stopped call to exec. The start is noted beforehand, if the exec
 * looks sure to succeed, because the program may crash before it makes a call of its own. */
#include "monitor/supervisor/internal.h"

#include "base/proc.h"
#include "base/program.h"
#include "base/str.h"
#include "base/sys.h"
#include "monitor/observer/access.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_WORD = 128 << 10, /* the kernel's limit */
    MAX_WORDS = 1 << 20,
    SCRIPT_WORDS = 2, /* an interpreter and its option, which go in front */
};

static void free_words(char **words) {
    for (char **word = words; word && *word; word++)
        free(*word);
    free(words);
}

static char **read_words(const Request *request, uint64_t array) {
    static char text[MAX_WORD];
    size_t count = 0;
    while (array && count < MAX_WORDS && request_word(request, array, count))
        count++;
    char **words = calloc(count + SCRIPT_WORDS + 1, sizeof *words);
    for (size_t i = 0; words && i < count; i++)
        if (!request_string(request, request_word(request, array, i), text, sizeof text) ||
            !(words[i] = strdup(text)))
            break;
    return words;
}

static void read_start_context(const Request *request, const Tracee *tracee,
                               StartContext *context) {
    *context = (StartContext){0};
    request_descriptor_path(request, AT_FDCWD, context->directory);
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        int fd = tracee_copy_fd(tracee, number);
        start_context_add_stream(context, number, fd);
        sys_close(fd);
    }
    context->inherited.umask = (uint32_t)proc_status_field(request->thread, "Umask", 8);
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        sys_call(SYS_prlimit64, tracee->pid, resource, 0, &context->inherited.limits[resource]);
}

static void prepend(char **words, const char *word) {
    memmove(words + 1, words, str_count(words) * sizeof *words);
    words[0] = strdup(word);
}

/* For a script, changes the arguments as the kernel will. Returns the file that is to run. */
static const char *resolve_script(const char *path, const char *given, char **arguments,
                                  ScriptLine *line) {
    if (!program_read_script_line(path, line) || !arguments[0])
        return path;
    free(arguments[0]);
    arguments[0] = strdup(given);
    if (line->option)
        prepend(arguments, line->option);
    prepend(arguments, line->interpreter);
    return line->interpreter;
}

static void start_program(Supervisor *supervisor, Filter *filter, Tracee *tracee,
                          StartFacts facts) {
    tracee_observer(tracee);
    ProgramImage *image = image_new(supervisor, 0, 0);
    if (!image)
        return;
    Observer *observer = &image->observer;
    observer_start(observer, facts);
    image->process = supervisor->log->address.process;
    image->tool = supervisor->log->address.tool;
    image_assign(&tracee->image, image);
    image_assign(&filter->newest, image);
    if (facts.flags & START_WRAPPER)
        eventlog_flag(supervisor->log, LOG_SAW_WRAPPER);
    if (observer_in_tool(observer))
        return;
    access_note_code(observer, facts.executable, NULL);
    access_expect_read(supervisor->log, &observer->input);
}

void exec_calls_note(Supervisor *supervisor, Filter *filter, Tracee *tracee,
                     const Request *request) {
    const SystemCall *call = request->call;
    char path[PATH_MAX];
    char given[PATH_MAX];
    if (!request_path(request, call, path) ||
        !request_string(request, request_argument(request, call->path), given, sizeof given))
        return;
    ProgramKind kind = program_kind(AT_FDCWD, path);
    if (kind == PROGRAM_MISSING)
        return;
    char **arguments = read_words(request, request_argument(request, call->path + 1));
    char **variables = read_words(request, request_argument(request, call->path + 2));
    const char *given_path = request_descriptor(request) == AT_FDCWD ? given : path;
    ScriptLine line;
    char executable[PATH_MAX];
    if (arguments && variables &&
        realpath(resolve_script(path, given_path, arguments, &line), executable)) {
        StartContext context;
        read_start_context(request, tracee, &context);
        start_program(
            supervisor, filter, tracee,
            (StartFacts){.pid = tracee->pid,
                         .executable = executable,
                         .given_path = given_path,
                         .arguments = arguments,
                         .variables = variables,
                         .flags = START_FILTERED | (kind == PROGRAM_WRAPPER ? START_WRAPPER : 0),
                         .context = &context});
    }
    free_words(arguments);
    free_words(variables);
}

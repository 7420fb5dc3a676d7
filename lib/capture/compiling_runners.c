/* Finds the test runners that compile the project themselves (CompilingRunner, lang/framework.h).
 */
#include "capture/recording.h"

#include <sys/wait.h>

static const CompilingRunner *runner_of(const Process *process) {
    FOR_EACH_FRAMEWORK (framework)
        if (framework->compiling_runner && framework->compiling_runner->is_runner(process))
            return framework->compiling_runner;
    return NULL;
}

static void note_output_folder(const Capture *capture, const Event *event, const char *mark) {
    const char *found = strstr(event->data, mark);
    g_autofree char *named = found ? g_strndup(event->data, (gsize)(found - event->data)) : NULL;
    g_autofree char *folder = named && *named ? path_resolve(named) : NULL;
    if (folder && !path_below(event->process->directory, folder))
        strings_add_once(capture->remade_folders, folder);
}

/* A source that is up to date is only checked for its time, and never read. */
static bool looks_at_file(const Capture *capture, const Event *event) {
    return (event->type == EVENT_READ || event->type == EVENT_PROBE) &&
           S_ISREG(event->stamp.mode) && !capture_is_environment(capture, event->data);
}

/* A process that has looked at no source runs what an earlier command has built. */
void capture_find_compiling_runners(const Capture *capture) {
    g_autoptr(GHashTable) candidates = g_hash_table_new(NULL, NULL);
    FOR_EACH (Process, process, capture->trace->processes)
        if (process->interpreter && runner_of(process))
            g_hash_table_insert(candidates, process, (void *)runner_of(process));
    if (g_hash_table_size(candidates) == 0)
        return;
    FOR_EACH (const Event, event, capture->trace->events) {
        const CompilingRunner *runner = g_hash_table_lookup(candidates, event->process);
        if (!runner || event->type < EVENT_PROBE)
            continue;
        note_output_folder(capture, event, runner->output_mark);
        if (looks_at_file(capture, event) &&
            path_has_extension(event->data, runner->source_extensions))
            g_hash_table_insert(capture->runners, event->process, (void *)runner);
    }
}

const CompilingRunner *capture_compiling_runner(const Capture *capture, const Process *process) {
    const CompilingRunner *runner = NULL;
    for (; process && !runner && g_hash_table_size(capture->runners) > 0; process = process->parent)
        runner = g_hash_table_lookup(capture->runners, process);
    return runner;
}

bool capture_runner_loads(const Capture *capture, const Event *event) {
    const CompilingRunner *runner = g_hash_table_lookup(capture->runners, event->process);
    return runner && looks_at_file(capture, event) &&
           path_has_extension(event->data, runner->source_extensions);
}

bool capture_runner_failed_to_build(const Capture *capture, const Process *process) {
    const CompilingRunner *runner = g_hash_table_lookup(capture->runners, process);
    if (!runner || process->status != W_EXITCODE(1, 0))
        return false;
    /* A forked runtime that dies leaves no report. */
    FOR_EACH (const Process, other, capture->trace->processes)
        if (other != process && other->interpreter == process->interpreter && !other->call &&
            other->status != 0 && process_within(other, process))
            return false;
    FOR_EACH (const Event, event, capture->trace->events)
        if (event->process == process && event->type == EVENT_WRITE &&
            runner->tells_of_failed_test(event->data))
            return false;
    return true;
}

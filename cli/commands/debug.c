/* `afid debug`: runs gdb on a case, in its sandbox. */
#include "command.h"

#include "fault_argument.h"
#include "share/foreign_bundle.h"
#include "slow_command.h"
#include "terminal_relay.h"

static const GOptionEntry options[] = {
    CLI_NO_SANDBOX,
    {0},
};

static Exit run_gdb(const DebugReplay *replay, GError **error) {
    g_autoptr(ReplayOutcome) outcome = terminal_relay_run(&replay->request, error);
    if (outcome && (outcome->unsupported || outcome->report->detail))
        error_set(error, AFID_ERROR_FAILED, 0, "the sandbox could not go on: %s",
                  outcome->unsupported ? outcome->unsupported : outcome->report->detail);
    return !outcome || *error ? EXIT_TROUBLE : outcome->report->status == 0 ? EXIT_DONE : EXIT_NO;
}

static Exit debug_fault(const char *id, DebuggerOptions gdb, GError **error) {
    g_autoptr(Faults) faults = faults_open(NULL, error);
    g_autoptr(Fault) fault = faults ? faults_find(faults, id, error) : NULL;
    g_autoptr(DebugReplay) replay = fault ? debugger_prepare(faults, fault, gdb, error) : NULL;
    return replay ? run_gdb(replay, error) : EXIT_TROUBLE;
}

static Exit debug_bundle(const BundleArgument *argument, DebuggerOptions gdb, GError **error) {
    Effort effort;
    g_auto(AfidHome) home = {0};
    if (!slow_command_start_foreign(&effort, &home, error))
        return EXIT_TROUBLE;
    g_autoptr(ForeignBundle) bundle =
        foreign_bundle_open(home.path, argument->file, effort, TOOLCHAINS_ALL, error);
    g_autoptr(DebugReplay) replay =
        bundle ? foreign_bundle_debug(bundle, argument->name, gdb, error) : NULL;
    if (!replay)
        return EXIT_TROUBLE;
    progress_release_signals();
    return run_gdb(replay, error);
}

static Exit run(char **arguments, GError **error) {
    const char *word = g_strcmp0(*arguments, "--") == 0 ? NULL : *arguments;
    char **rest = arguments + (word != NULL);
    DebuggerOptions gdb = {*rest ? rest + 1 : rest, terminal_relay_is_interactive()};
    g_auto(BundleArgument) bundle = bundle_argument(word);
    return bundle.file ? debug_bundle(&bundle, gdb, error) : debug_fault(word, gdb, error);
}

const Command debug_command = {
    .name = "debug",
    .usage = "[ID|BUNDLE] [-- GDB-ARG...]",
    .summary = "run gdb up to the failure, in the case's sandbox",
    .example = "afid debug 3 -- -batch -ex bt",
    .options = options,
    .option_place = OPTIONS_BEFORE_DASHES,
    .max_arguments = 1,
    .run = run,
};

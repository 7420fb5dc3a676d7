#include "options.h"

#include "base/paths.h"
#include "base/str.h"
#include "monitor/home/opt_in.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Returns the value of `--name VALUE` or `--name=VALUE`, or NULL. Moves *word to the last word
 * used. */
static const char *take_value(char ***word, const char *name) {
    const char *rest = str_after(**word, name);
    if (rest && !*rest && (*word)[1])
        return *++*word;
    return rest && *rest == '=' ? rest + 1 : NULL;
}

static bool choose_monitor(Options *options, const char *name) {
    static const char *const names[] = {"auto", "preload", "seccomp"};
    for (MonitorChoice choice = MONITOR_AUTO; name && choice <= MONITOR_SECCOMP; choice++)
        if (strcmp(name, names[choice]) == 0) {
            options->monitor = choice;
            return true;
        }
    return false;
}

/* Whether the current folder or an argument lies in a listed project. An IDE may build outside the
 * project, but then gives the paths of its sources. */
static bool is_opted_in(char **arguments) {
    bool is_in = opt_in_covers(".");
    for (char **word = arguments + 1; *word && !is_in; word++)
        is_in = **word != '-' && strchr(*word, '/') && opt_in_covers(*word);
    return is_in;
}

Options options_parse(char **arguments) {
    const char *disable = getenv("AFID_DISABLE");
    const char *own_path = (const char *)getauxval(AT_EXECFN);
    Options options = {.is_disabled = disable && *disable && strcmp(disable, "0") != 0};
    if (own_path && arguments[0] && opt_in_is_shim(own_path)) {
        arguments[0] = (char *)path_name(own_path);
        options.command = arguments;
        options.is_disabled |= !is_opted_in(arguments);
        return options;
    }
    char **word = arguments[0] ? arguments + 1 : arguments;
    for (; *word && (*word)[0] == '-'; word++) {
        if (strcmp(*word, "--") == 0) {
            options.command = word[1] ? word + 1 : NULL;
            return options;
        }
        const char *expect = take_value(&word, "--expect");
        const char *program = expect ? NULL : take_value(&word, "--program");
        if (expect)
            options.expect = expect;
        else if (program)
            options.program = program;
        else if (strcmp(*word, "--quiet") == 0)
            options.quiet = true;
        else if (!choose_monitor(&options, take_value(&word, "--monitor")))
            return options;
    }
    if (*word && !word_list_has(AFID_COMMANDS, *word, strlen(*word)))
        options.command = word;
    return options;
}

const char *options_meant_command(const char *word) {
    static char commands[] = AFID_COMMANDS;
    const char *meant = NULL;
    int best = 0;
    char *rest = commands;
    for (const char *command; (command = strsep(&rest, " ")) && *command;) {
        /* An abbreviation scores a little higher than a word with one typo. */
        int likeness =
            strlen(word) > 2 && str_after(command, word) ? 5 : 2 * str_likeness(word, command);
        meant = likeness > best ? command : meant;
        best = likeness > best ? likeness : best;
    }
    return meant;
}

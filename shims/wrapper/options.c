#include "options.h"

#include "words.h"

#include <string.h>

/* The value of `--name VALUE` or `--name=VALUE`, or NULL. Moves *word to the last word used. */
static const char *take_value(char ***word, const char *name) {
    const char *rest = words_after(**word, name);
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

Options options_parse(char **arguments) {
    Options options = {0};
    char **word = arguments[0] ? arguments + 1 : arguments;
    for (; *word && (*word)[0] == '-'; word++) {
        if (strcmp(*word, "--") == 0) {
            options.command = word[1] ? word + 1 : NULL;
            return options;
        }
        const char *expect = take_value(&word, "--expect");
        if (expect)
            options.expect = expect;
        else if (strcmp(*word, "--quiet") == 0)
            options.quiet = true;
        else if (!choose_monitor(&options, take_value(&word, "--monitor")))
            return options;
    }
    if (*word && !words_contain(AFID_COMMANDS, *word, strlen(*word)))
        options.command = word;
    return options;
}

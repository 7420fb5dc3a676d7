#include "options.h"

#include "words.h"

#include <string.h>

static bool is_monitor(const char *name) {
    return name && words_contain("auto preload ", name, strlen(name));
}

Options options_parse(char **arguments) {
    Options options = {0};
    char **word = arguments[0] ? arguments + 1 : arguments;
    for (; *word && (*word)[0] == '-'; word++) {
        if (strcmp(*word, "--") == 0) {
            options.command = word[1] ? word + 1 : NULL;
            return options;
        }
        if (strcmp(*word, "--quiet") == 0)
            options.quiet = true;
        else if (strcmp(*word, "--monitor") == 0 && is_monitor(word[1]))
            word++;
        else if (!is_monitor(words_after(*word, "--monitor=")))
            return options;
    }
    if (*word && !words_contain(AFID_COMMANDS, *word, strlen(*word)))
        options.command = word;
    return options;
}

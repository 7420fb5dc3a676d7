#include "full.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>

static void offer(const char *typed, const char *word, const char *description) {
    g_autofree char *printable = text_printable(description);
    if (g_str_has_prefix(word, typed))
        printf("%s\t%s\n", word, printable);
}

static void offer_option(const GOptionEntry *option, void *typed) {
    g_autofree char *word = g_strconcat("--", option->long_name, NULL);
    offer(typed, word, option->description);
}

static void offer_faults(const char *typed) {
    g_auto(Context) context = {0};
    if (!context_open(&context, OPEN_PROJECT, NULL))
        return;
    g_autoptr(GPtrArray) faults =
        store_faults(context.store, context_project(&context), store_pending(context.store));
    FOR_EACH (const Fault, fault, faults) {
        g_autofree char *id = g_strdup_printf("%" PRId64, fault->number);
        offer(typed, id, fault->summary);
    }
}

/* `kind` is a word of a usage. */
static void offer_kind(const char *typed, const char *kind) {
    if (strcmp(kind, "ID") == 0)
        offer_faults(typed);
    for (const SettingKey *key = setting_keys; strcmp(kind, "KEY") == 0 && key->name; key++)
        offer(typed, key->name, key->summary);
    if (g_ascii_islower(*kind))
        offer(typed, kind, "");
    if (g_strv_contains((const char *[]){"BUNDLE", "DIR", "FILE", "CMD", NULL}, kind))
        puts(":files");
}

static void offer_argument(const Command *command, guint place, const char *typed) {
    g_auto(GStrv) places = g_strsplit(command->usage, " ", -1);
    place = strstr(command->usage, "ID...") ? 0 : place;
    g_auto(GStrv) kinds =
        g_strsplit_set(place < g_strv_length(places) ? places[place] : "FILE", "[]|.", -1);
    for (char **kind = kinds; *kind; kind++)
        offer_kind(typed, *kind);
}

typedef struct {
    const char *word;
    bool takes_value;
} OptionSearch;

static void match_option(const GOptionEntry *option, void *context) {
    OptionSearch *lookup = context;
    const char *name = lookup->word + strspn(lookup->word, "-");
    lookup->takes_value |= option->arg != G_OPTION_ARG_NONE && name > lookup->word &&
                           (strcmp(name, option->long_name) == 0 ||
                            (strlen(name) == 1 && *name == option->short_name));
}

static void complete_command(const Command *command, char **words) {
    guint place = 0;
    OptionSearch lookup = {0};
    for (; words[1]; words++) {
        place += !lookup.takes_value && **words != '-';
        lookup = (OptionSearch){*words, false};
        cli_each_option(command, match_option, &lookup);
    }
    if (lookup.takes_value) {
        puts(":files");
    } else if (**words == '-') {
        cli_each_option(command, offer_option, *words);
        offer(*words, "--help", "Show help");
    } else {
        offer_argument(command, place, *words);
    }
}

static void offer_wrapper_options(const char *typed) {
    for (const WrapperOption *option = wrapper_options; option->name; option++)
        offer(typed, option->name, option->summary);
}

static void offer_commands(const Command *const *commands, const char *typed) {
    for (; *commands; commands++)
        offer(typed, (*commands)->name, (*commands)->summary);
}

static void complete_wrapping(char **words) {
    guint at = 0;
    for (bool is_over = false; !is_over && words[at + 1] && words[at][0] == '-'; at++) {
        is_over = strcmp(words[at], "--") == 0;
        bool is_monitor = strcmp(words[at], "--monitor") == 0;
        if ((is_monitor || strcmp(words[at], "--expect") == 0) && !words[++at + 1]) {
            offer_argument(&(Command){.usage = is_monitor ? "auto|preload|seccomp" : "FILE"}, 0,
                           words[at]);
            return;
        }
    }
    if (words[at][0] == '-' && !words[at + 1])
        offer_wrapper_options(words[at]);
    else
        printf(":command %u\n", at + 1);
}

void complete_print(const Command *const *commands, char **words) {
    if (!words[0])
        return;
    const Command *command = words[1] ? cli_find(commands, words[0]) : NULL;
    bool asks_help = words[1] && strcmp(words[0], "help") == 0;
    if (asks_help || !words[1])
        offer_commands(commands, words[asks_help]);
    if (command)
        complete_command(command, words + 1);
    else if (!asks_help)
        complete_wrapping(words);
}

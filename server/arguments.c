/* Reads the arguments and options that all commands of afid-server share. */
#include "commands.h"

enum {
    MAX_NAME = 100
};

static bool parse_options(Invocation *invocation, const GOptionEntry *options) {
    Location *location = &invocation->location;
    const GOptionEntry common[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &location->data, "The server's folder", "DIR"},
        {"database", 0, 0, G_OPTION_ARG_FILENAME, &location->database,
         "PostgreSQL in place of SQLite", "URL"},
        {"blobs", 0, 0, G_OPTION_ARG_FILENAME, &location->blobs,
         "s3://BUCKET/PREFIX or a folder, for the bundles", "URL"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(invocation->command->operand);
    g_option_context_set_summary(context, invocation->command->summary);
    g_option_context_add_main_entries(context, common, NULL);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    int count = (int)g_strv_length(invocation->arguments);
    g_autoptr(GError) mistake = NULL;
    if (!g_option_context_parse(context, &count, &invocation->arguments, &mistake))
        return FAIL(&invocation->error, "%s; see `%s --help`", mistake->message, g_get_prgname());
    invocation->arguments[count] = NULL;
    return true;
}

bool invocation_parse(Invocation *invocation, const GOptionEntry *options) {
    const char *operand = invocation->command->operand;
    g_autofree char *name = g_strconcat("afid-server ", invocation->command->name, NULL);
    g_set_prgname(name);
    if (!parse_options(invocation, options))
        return false;
    return (invocation->location.data && *invocation->location.data &&
            g_strv_length(invocation->arguments) == (operand ? 2 : 1)) ||
           FAIL(&invocation->error, "usage: %s%s%s --data DIR [OPTION...]", name,
                operand ? " " : "", operand ? operand : "");
}

const char *invocation_name(Invocation *invocation) {
    const char *name = invocation->arguments[1];
    g_autofree char *printable = text_printable(name);
    if (strcmp(printable, name) == 0 && g_utf8_strlen(name, -1) <= MAX_NAME && *name &&
        !strchr("=+-@ ", *name) && !strchr(name, '/'))
        return name;
    return FAIL_WITH(
        NULL, &invocation->error,
        "a name has 1 to %d printable characters, no slash, and none of \"=+-@ \" first", MAX_NAME);
}

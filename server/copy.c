/* `migrate` and `backup`, which both copy one repository into another. */
#include "commands.h"

static Exit copy(const Location *source, const Location *target, GError **error) {
    g_autoptr(Repository) from = repository_open_existing(source, error);
    g_autoptr(Repository) to = from ? repository_open(target, error) : NULL;
    int64_t count = to ? repository_copy(from, to, error) : -1;
    if (count < 0)
        return EXIT_TROUBLE;
    printf("copied %" PRId64 " fault%s\n", count, text_plural(count));
    return EXIT_DONE;
}

static Exit migrate(Invocation *invocation) {
    g_autofree char *blobs = NULL;
    const GOptionEntry options[] = {
        {"from-blobs", 0, 0, G_OPTION_ARG_FILENAME, &blobs,
         "Where the bundles are now, if not in DIR", "URL"},
        {0},
    };
    if (!invocation_parse(invocation, options))
        return EXIT_TROUBLE;
    if (!invocation->location.database)
        return FAIL_WITH(EXIT_TROUBLE, &invocation->error,
                         "migrate needs --database postgresql://...");
    return copy(&(Location){invocation->location.data, NULL, blobs}, &invocation->location,
                &invocation->error);
}

static Exit backup(Invocation *invocation) {
    if (!invocation_parse(invocation, NULL))
        return EXIT_TROUBLE;
    char *folder = invocation->arguments[1];
    g_autoptr(GPtrArray) names = folder_names(AT_FDCWD, folder);
    if (names->len > 0 || !*folder)
        return FAIL_WITH(EXIT_TROUBLE, &invocation->error,
                         "a backup goes into a new or empty folder, and \"%s\" is neither", folder);
    return copy(&invocation->location, &(Location){.data = folder}, &invocation->error);
}

const Command migrate_command = {
    "migrate", NULL, "Copies the SQLite repository in DIR to --database and --blobs", migrate};
const Command backup_command = {"backup", "FOLDER",
                                "Copies a repository, even a live one, into a new folder", backup};

/* `erase`: removes all that the repository has of one participant. */
#include "commands.h"

static Exit run(Invocation *invocation) {
    const char *who = invocation_parse(invocation, NULL) ? invocation_name(invocation) : NULL;
    g_autoptr(Repository) repository =
        who ? repository_open_existing(&invocation->location, &invocation->error) : NULL;
    int64_t count = repository ? repository_erase(repository, who, &invocation->error) : -1;
    if (invocation->error)
        return EXIT_TROUBLE;
    if (count < 0)
        return FAIL_WITH(EXIT_NO, &invocation->error, "there is no participant %s", who);
    printf("erased %s, with %" PRId64 " fault%s\n", who, count, text_plural(count));
    return EXIT_DONE;
}

const Command erase_command = {"erase", "NAME",
                               "Erases a participant: faults, reports, tokens and name", run};

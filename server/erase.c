#include "commands.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>

static Exit run(Call *call) {
    const char *who = call_parse(call, NULL) ? call_name(call) : NULL;
    g_autoptr(Repository) repository =
        who ? repository_open_existing(&call->location, &call->error) : NULL;
    int64_t count = repository ? repository_erase(repository, who, &call->error) : -1;
    if (call->error)
        return EXIT_TROUBLE;
    if (count < 0) {
        error_set(&call->error, AFID_ERROR_FAILED, 0, "there is no participant %s", who);
        return EXIT_NO;
    }
    printf("erased %s, with %" PRId64 " fault%s\n", who, count, text_plural(count));
    return EXIT_DONE;
}

const Command erase_command = {"erase", "NAME",
                               "Erases a participant: faults, reports, tokens and name", run};

/* What the commands that talk to a server have in common. */
#pragma once

#include "command.h"
#include "share/remote/transfer.h"

/* The options that fill a SearchQuery. */
#define CLI_QUERY_OPTIONS(query)                                                                   \
    CLI_TEXT("project", 0, &(query).project, "Only those of that project", "NAME"),                \
        CLI_TEXT("kind", 0, &(query).kind, "Only those of that kind, such as signal", "KIND"),     \
        CLI_TEXT("language", 0, &(query).language, "Only those in that language", "NAME"), {       \
        "limit", 0, 0, G_OPTION_ARG_INT, &(query).limit, "At most N", "N"                          \
    }

/* Returns the user's server. From now on, a signal cancels the request that is under way. */
Remote *server_connect(GError **error);

/* Withdraws the uploads that have turned out to be no fix, and prints a line for each. One that
 * cannot be withdrawn now is no error, since it is tried again. */
bool server_withdraw_due(const Faults *faults, GError **error);

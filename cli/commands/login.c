/* `afid login`: checks a token with its server, and saves both. */
#include "command.h"

#include "print/output.h"
#include "share/remote/remote.h"
#include "util/access_token.h"
#include "util/fields.h"

static char *read_token(const Remote *remote, GError **error) {
    if (isatty(STDIN_FILENO)) {
        g_autofree char *prompt = g_strdup_printf("Token for %s: ", remote->url);
        const char *typed = getpass(prompt);
        return g_strdup(typed ? typed : "");
    }
    char content[TOKEN_MAX_TEXT + sizeof BYTE_ORDER_MARK];
    g_autoptr(GBytes) bytes = g_bytes_new(content, fread(content, 1, sizeof content, stdin));
    char *text = text_from_file(bytes, error);
    g_prefix_error(error, "stdin: ");
    return text;
}

static Exit run(char **arguments, GError **error) {
    if (!arguments[0])
        return cli_usage_error(error);
    g_autoptr(Remote) remote = remote_new(arguments[0], error);
    g_autofree char *text = remote ? read_token(remote, error) : NULL;
    if (!text || !remote_set_token(remote, text, "stdin", error))
        return EXIT_TROUBLE;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) account = remote_ask(remote, "GET", "/api/v1/whoami", NULL, &failure);
    if (remote->status == 401 || remote->status == 403)
        error_set(error, AFID_ERROR_FAILED, 0, "the token is not saved: %s", failure->message);
    if (*error || !remote_save(remote, error))
        return EXIT_TROUBLE;
    const char *role = field_text(account, "role");
    if (role)
        output_line("logged in to %s as %s", remote->url, role);
    else
        text_complain("the token is saved, but could not be checked: %s",
                      failure ? failure->message : "that is no fault repository");
    return EXIT_DONE;
}

const Command login_command = {
    .name = "login",
    .usage = "URL",
    .summary = "choose a server, and save the token that is on stdin",
    .example = "afid login https://faults.example.org <token",
    .max_arguments = 1,
    .run = run,
};

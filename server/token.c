/* `token add`, `token list` and `token revoke`. */
#include "commands.h"

#include "util/shown.h"

enum {
    MAX_BATCH = 10000,
    NO_BATCH = G_MININT,
};

/* Returns NAME alone, or for a count of 30 the names NAME-01 to NAME-30. */
static GPtrArray *names_of(const char *name, int count) {
    GPtrArray *names = strings_new();
    int width = snprintf(NULL, 0, "%d", count);
    if (count == NO_BATCH)
        g_ptr_array_add(names, g_strdup(name));
    for (int i = 1; i <= count; i++)
        g_ptr_array_add(names, g_strdup_printf("%s-%0*d", name, width, i));
    return names;
}

static Exit add_tokens(Invocation *invocation, Role role, int count) {
    g_autoptr(GPtrArray) names = names_of(invocation->arguments[1], count);
    g_autoptr(Repository) repository = repository_open(&invocation->location, &invocation->error);
    g_autoptr(GPtrArray) tokens =
        repository ? repository_add_tokens(repository, names, role, &invocation->error) : NULL;
    if (!tokens)
        return EXIT_TROUBLE;
    FOR_EACH (const char, token, tokens) {
        if (count != NO_BATCH)
            printf("%s\t", (const char *)names->pdata[token_index]);
        puts(token);
    }
    return EXIT_DONE;
}

static Exit add(Invocation *invocation) {
    g_autofree char *role_name = NULL;
    int count = NO_BATCH;
    const GOptionEntry options[] = {
        {"role", 0, 0, G_OPTION_ARG_FILENAME, &role_name,
         "reader, uploader (the default), verifier or admin", "ROLE"},
        {"count", 0, 0, G_OPTION_ARG_INT, &count,
         "Make NAME-1 to NAME-N, and print each name with its token", "N"},
        {0},
    };
    if (!invocation_parse(invocation, options) || !invocation_name(invocation))
        return EXIT_TROUBLE;
    int role = role_name ? choice_find(role_names, role_name) : ROLE_UPLOADER;
    if (role < 0)
        error_set(&invocation->error, AFID_ERROR_FAILED, 0,
                  "--role takes reader, uploader, verifier or admin");
    if (count != NO_BATCH && (count < 1 || count > MAX_BATCH))
        error_set(&invocation->error, AFID_ERROR_FAILED, 0, "--count takes a number from 1 to %d",
                  MAX_BATCH);
    return invocation->error ? EXIT_TROUBLE : add_tokens(invocation, (Role)role, count);
}

static json_t *shown_token(const json_t *row) {
    int64_t revoked = field_number(row, "revoked");
    return json_pack("{ss# ss ss ss sI sI so so}", "id", field_text(row, "hash"), TOKEN_ID_LENGTH,
                     "name", field_text(row, "name"), "pseudonym", field_text(row, "owner"), "role",
                     field_text(row, "role"), "faults", field_number(row, "faults"), "bytes",
                     field_number(row, "bytes"), "created_at",
                     shown_time(field_number(row, "created") * NS_PER_S), "revoked_at",
                     revoked ? shown_time(revoked * NS_PER_S) : json_null());
}

static void print_table(const json_t *tokens) {
    puts("ID            PSEUDONYM        ROLE      FAULTS  CREATED     STATE    NAME");
    FOR_EACH_JSON (token, tokens)
        printf("%s  %s  %-8s  %6" JSON_INTEGER_FORMAT "  %.10s  %-7s  %s\n",
               field_text(token, "id"), field_text(token, "pseudonym"), field_text(token, "role"),
               field_number(token, "faults"), field_text(token, "created_at"),
               field_text(token, "revoked_at") ? "revoked" : "valid", field_text(token, "name"));
}

static Exit list(Invocation *invocation) {
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON", NULL},
        {0},
    };
    g_autoptr(Repository) repository =
        invocation_parse(invocation, options)
            ? repository_open_existing(&invocation->location, &invocation->error)
            : NULL;
    g_autoptr(json_t) rows = repository ? repository_tokens(repository, &invocation->error) : NULL;
    if (!rows)
        return EXIT_TROUBLE;
    g_autoptr(json_t) tokens = json_array();
    FOR_EACH_JSON (row, rows)
        json_array_append_new(tokens, shown_token(row));
    g_autofree char *json = as_json ? json_dumps(tokens, SHOWN_FORMAT(SHOWN_DIGITS)) : NULL;
    if (json)
        puts(json);
    else
        print_table(tokens);
    return EXIT_DONE;
}

static Exit revoke_tokens(Invocation *invocation) {
    const char *who = invocation_parse(invocation, NULL) ? invocation_name(invocation) : NULL;
    g_autoptr(Repository) repository =
        who ? repository_open_existing(&invocation->location, &invocation->error) : NULL;
    int64_t count = repository ? repository_revoke(repository, who, &invocation->error) : -1;
    if (count == 0)
        error_set(&invocation->error, AFID_ERROR_FAILED, 0, "no valid token has the name or id %s",
                  who);
    if (count > 0)
        printf("revoked %" PRId64 " token%s\n", count, text_plural(count));
    return count > 0 ? EXIT_DONE : count == 0 ? EXIT_NO : EXIT_TROUBLE;
}

const Command token_add_command = {"token add", "NAME", "Makes a token and prints it", add};
const Command token_list_command = {"token list", NULL, "Lists tokens, names and pseudonyms", list};
const Command token_revoke_command = {
    "token revoke", "NAME", "Revokes all tokens of a name, or one by its id", revoke_tokens};

/* Participants, their tokens and their sessions. Of a secret only the hash is stored: it is 256
 * random bits, which no slower hash would make harder to guess. */
#include "repository/repository_parts.h"

#include "util/access_token.h"

const char *const role_names[] = {"reader", "uploader", "verifier", "admin", NULL};

enum {
    SECRET_BYTES = TOKEN_DIGITS / 2,
    PSEUDONYM_BYTES = 5,
    MAX_SESSIONS = 100, /* of one token; the oldest ends */
};

void caller_free(Caller *caller) {
    g_free(caller->name);
    g_free(caller->pseudonym);
    g_free(caller->hash);
    g_free(caller);
}

static json_t *hash_of(const char *secret) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return json_string(hash);
}

/* A pseudonym is random, so nobody can try names against it. */
static json_t *find_or_add_participant(Sql *sql, const char *name) {
    json_t *participant = NULL;
    while (!sql_has_failed(sql) &&
           !(participant = sql_first(sql, "find_participant", json_pack("{ss}", "name", name)))) {
        g_autofree char *random = random_hex(PSEUDONYM_BYTES);
        sql_run(sql, "add_participant",
                json_pack("{ssss+}", "name", name, "pseudonym", "anon-", random));
    }
    return participant;
}

GPtrArray *repository_add_tokens(Repository *repository, const GPtrArray *names, Role role,
                                 GError **error) {
    g_auto(ReserveUse) use G_GNUC_UNUSED = reserve_begin_use(repository);
    g_autoptr(GPtrArray) tokens = strings_new();
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    FOR_EACH (const char, name, names) {
        g_autoptr(json_t) participant = find_or_add_participant(sql, name);
        g_autofree char *secret = random_hex(SECRET_BYTES);
        char *token = g_strconcat(TOKEN_PREFIX, secret, NULL);
        g_ptr_array_add(tokens, token);
        sql_run(sql, "add_token",
                json_pack("{so ss? ss sI si}", "hash", hash_of(token), "owner",
                          field_text(participant, "pseudonym"), "role", role_names[role], "created",
                          (json_int_t)seconds_now(), "revoked", 0));
    }
    return sql_end(sql, error) ? g_steal_pointer(&tokens) : NULL;
}

json_t *repository_tokens(Repository *repository, GError **error) {
    return database_ask(repository->database, SQL_READ, "all_tokens", NULL, error);
}

int64_t repository_revoke(Repository *repository, const char *who, GError **error) {
    g_auto(ReserveUse) use G_GNUC_UNUSED = reserve_begin_use(repository);
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    g_autoptr(json_t) participant =
        sql_first(sql, "find_participant", json_pack("{ss}", "name", who));
    g_autoptr(json_t) revoked =
        sql_all(sql, "revoke_tokens",
                json_pack("{ss? ss sI}", "owner", field_text(participant, "pseudonym"), "id", who,
                          "now", (json_int_t)seconds_now()));
    return sql_end(sql, error) ? (int64_t)json_array_size(revoked) : -1;
}

static Caller *find_caller(Repository *repository, const char *statement, const char *secret,
                           GError **error) {
    g_autoptr(json_t) row = repository_find(
        repository, statement,
        json_pack("{sosI}", "hash", hash_of(secret), "now", (json_int_t)seconds_now()), error);
    int role = choice_find(role_names, field_text(row, "role"));
    if (role < 0)
        return NULL;
    Caller *caller = g_new(Caller, 1);
    *caller = (Caller){g_strdup(field_text(row, "name")), g_strdup(field_text(row, "pseudonym")),
                       (Role)role, g_strdup(field_text(row, "hash"))};
    return caller;
}

Caller *repository_token_caller(Repository *repository, const char *token, GError **error) {
    return find_caller(repository, "token_caller", token, error);
}

Caller *repository_session_caller(Repository *repository, const char *session, GError **error) {
    return find_caller(repository, "session_caller", session, error);
}

char *repository_add_session(Repository *repository, const Caller *caller, GError **error) {
    g_autofree char *session = random_hex(SECRET_BYTES);
    Sql *sql = sql_begin(repository->database, SQL_WRITE);
    sql_run(sql, "trim_sessions",
            json_pack("{sssi}", "token", caller->hash, "kept", MAX_SESSIONS - 1));
    sql_run(sql, "add_session",
            json_pack("{sosssI}", "hash", hash_of(session), "token", caller->hash, "expires",
                      (json_int_t)seconds_now() + SESSION_SECONDS));
    return sql_end(sql, error) ? g_steal_pointer(&session) : NULL;
}

bool repository_end_session(Repository *repository, const char *session, GError **error) {
    g_autoptr(json_t) rows = database_ask(repository->database, SQL_WRITE, "remove_session",
                                          json_pack("{so}", "hash", hash_of(session)), error);
    return rows != NULL;
}

/* Keys are put together from parts, so that this file has none. */
#include "secrets.h"

static const char *kind_in(const char *first, const char *second) {
    g_autofree char *text = g_strconcat("\xff before\n", first, second, "\nafter", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(GArray) secrets = secrets_find(bytes);
    g_assert_cmpuint(secrets->len, <=, 1);
    return secrets->len ? g_array_index(secrets, Secret, 0).what : NULL;
}

static void test_found(void) {
    static const char *const table[][3] = {
        {"-----BEGIN ", "RSA PRIVATE KEY-----", "a private key"},
        {"id=AKIA", "Q7Z2M4X9W1P5R8T3", "an AWS key"},
        {"token = \"ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8\"", "a GitHub token"},
        {"xoxb-", "1234567890-abcdefghij", "a Slack token"},
        {"sk-", "proj-Zx81Lm2Qw9Er4Ty7Ui0Op3As6Df5Gh8Jk", "an API key"},
        {"eyJhbGciOiJIUzI1NiJ9.", "eyJzdWIiOiIxMjM0In0.c2lnbmF0dXJl", "a JSON web token"},
        {"postgres://app:", "hunter22@db/main", "a password in a URL"},
        {"Authorization: Bearer ", "9f8e7d6c5b4a39281706f5e4", "a token"},
        {"#define API_KEY ", "\"k3J9x7Qm2Zp5Lw8R\"", "a key or password"},
        {"static const char password[] = ", "\"Tr0ub4dor&3horse\";", "a key or password"},
        {"aws_secret_access_key = ", "wJ4lrXUtnF9MI/K7MDENG/bPxRfiCY2zQ8mK", "a key or password"},
        {"{\\\"token\\\": ", "\\\"5f2b8c1d9e7a4036b1c2\\\"}", "a key or password"},
        {"\"--token\",\n     ", "\"5f2b8c1d9e7a4036b1c2\"", "a key or password"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        g_assert_cmpstr(kind_in(table[i][0], table[i][1]), ==, table[i][2]);
}

static void test_harmless(void) {
    static const char *const table[] = {
        "Token *token = read_next_token_utf8(lexer);",
        "token = self.tokens_by_line2.first",
        "TOKEN_MASK = 0x0000000000000001",
        "case TOKEN_INT: return \"integer_literal\";",
        "password = \"your-password-here\"",
        "enum TokenKind TOKEN_FLOAT64_LITERAL",
        "error(token, \"UnexpectedEndOfFile\");",
        "-----BEGIN PUBLIC KEY-----",
        "postgres://user:${PASSWORD}@db http://localhost:8080/a@b",
        "sha256 724290005e9716f0d110034f4cf848d2d73de388712491dbd46a425e7d9db24a",
        "the task-scheduler-and-dispatcher-of-all-the-work",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (kind_in(table[i], ""))
            g_test_fail_printf("%s", table[i]);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/secrets/found", test_found);
    g_test_add_func("/secrets/harmless", test_harmless);
    return g_test_run();
}

/* Which files, arguments and variables count as secret. */
#include "base/credentials.h"
#include "base/paths.h"
#include "util/util.h"

static void assert_each(const char *list, bool (*holds)(const char *), bool expected) {
    g_auto(GStrv) items = g_strsplit(list, "|", -1);
    for (char **item = items; *item; item++)
        if (holds(*item) != expected)
            g_test_fail_printf("%s: expected %d", *item, expected);
}

static bool is_secret_in_project(const char *name) {
    g_autofree char *path = g_build_filename("/home/me/secrets/app", name, NULL);
    return path_is_secret_below(path, "/home/me/secrets/app");
}

static void test_secret_files(void) {
    assert_each(
        ".env|.ENV|.env.local|.env-production|.env_test|.env~|.env.~2~|#.env#|.env.swp|"
        ".env (copy)|prod.env|prod.env.bak|SERVER.PEM|server.pem.old|.server.key.swp|"
        "server.key.20240131|id_rsa|ID_RSA.orig|id_ed25519_work|.netrc~|.SSH/config|"
        "Credentials.json|secrets.yaml.bak|secrets/db.txt|.env.d/db|.config/afid/tokens.json",
        is_secret_in_project, true);
    assert_each("token.h|tokens.json|key.c|keys.txt|.env.example|.env-sample|id_rsa.pub|env|"
                "environment.py|secrets.py|secrets/vault.c|.env/lib/python3/site-packages/x.txt|"
                "data.txt|monkey|pem|id_rsa.c",
                is_secret_in_project, false);
}

static void collect(const Credential *found, void *text) {
    g_autofree char *value = g_strndup(found->start, found->length);
    if (!g_str_has_suffix(((GString *)text)->str, value))
        g_string_append(text, value);
}

static void test_arguments(void) {
    static const char *const table[][3] = {
        /* the argument before, the argument, and its credential */
        {"prog", "--password=hunter2", "hunter2"},
        {"--password", "correct horse", "correct horse"},
        {"--db-pass", "s3cr3t-value", "s3cr3t-value"},
        {"--token", "Zq81xLm02PfW", "Zq81xLm02PfW"},
        {"-u", "ann:open-sesame", "open-sesame"},
        {"gcc", "-DDB_PASSWORD=\"hunter2\"", "hunter2"},
        {"-D", "API_KEY=\\\"k3y-0f-mine\\\"", "k3y-0f-mine"},
        {"cmake", "-DapiToken:STRING=Zq81xLm02PfW", "Zq81xLm02PfW"},
        {"-c", "prog --secret 'two words' -v", "two words"},
        {"prog", "host=db password=hunter2 user=ann", "hunter2"},
        {"prog", "postgres://ann:p@ss-word@db/x", "p@ss-word"},
        {"-H", "Authorization: Bearer Zq81xLm02PfW77abQ", "Zq81xLm02PfW77abQ"},
        {"prog", "{\"password\": \"hunter2\"}", "hunter2"},
        {"mysql", "-pSummer2024", "Summer2024"},
        {"prog", "--token=opensesame", "opensesame"},
        {"mysql", "-phunter2", "hunter2"},
        {"curl", "--user=ann:open-sesame", "open-sesame"},
        {"prog", "ann:open-sesame@tcp(db:3306)/x", "open-sesame"},
        {"git", "https://Zq81xLm02PfW77abQ9tt@example.org/x", "Zq81xLm02PfW77abQ9tt"},
        {"curl", "--header=X-Api-Key: open-sesame", "open-sesame"},
        {"--bearer", "open-sesame", "open-sesame"},
        {"configure", "--with-password=open-sesame", "open-sesame"},
        {"gcc", "-DPASSWORD_ADMIN=\"letmein\"", "letmein"},
        {"prog", "--key=correct-horse-battery", "correct-horse-battery"},
        {"--pass", "three word phrase", "three word phrase"},
        {"gcc", "-DKEY_T=uint64_t", ""},
        {"--sort-key", "address2", ""},
        {"--keys", "data/keys1.tsv", ""},
        {"-p", "no:cacheprovider", ""},
        {"prog", "mailto:ann@example.org", ""},
        {"gcc", "-pedantic", ""},
        {"prog", "--password-file=pw", ""},
        {"--password", "--verbose", ""},
        {"--key", "name", ""},
        {"--token", "IDENTIFIER", ""},
        {"gcc", "-DMAX_TOKEN=4096", ""},
        {"gcc", "-DHAVE_GETPASS=1", ""},
        {"gcc", "-DUSE_PASSWORD=ON", ""},
        {"-p", "8080", ""},
        {"token.c", "parser-main.c", ""},
        {"-k", "test_password", ""},
        {"prog", "--secret=$SECRET", ""},
        {"prog", "--password=" CREDENTIAL_STAND_IN, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_autoptr(GString) found = g_string_new(NULL);
        credentials_in_argument(table[i][0], table[i][1], collect, found);
        if (strcmp(found->str, table[i][2]) != 0)
            g_test_fail_printf("%s %s: found \"%s\"", table[i][0], table[i][1], found->str);
    }
}

static void test_variables(void) {
    assert_each("API_TOKEN=x|db_password=x|AWS_SECRET_ACCESS_KEY=x|MYSQL_PWD=x|apiKey=x|"
                "DB=postgres://ann:pw@db/x",
                credential_withholds_variable, true);
    assert_each("PWD=/x|OLDPWD=/x|MONKEY=x|AUTHOR=x|TOKENIZER=x|URL=http://db:80/a@b",
                credential_withholds_variable, false);
}

int main(int count, char **arguments) {
    g_test_init(&count, &arguments, NULL);
    g_test_add_func("/secrets/files", test_secret_files);
    g_test_add_func("/secrets/arguments", test_arguments);
    g_test_add_func("/secrets/variables", test_variables);
    return g_test_run();
}
